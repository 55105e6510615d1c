"""What the manual names exists, in blocks that cannot be run and in prose too, and its files load."""

import ast
import re
import tomllib
from itertools import takewhile

import pytest
import yaml
from typer.testing import CliRunner

from docgen import reference
from memwarden_gateway.cli import app
from memwarden_gateway.settings import Settings, load_settings, variable_of

from ..support.published import ROOT
from .blocks import PAGES, blocks_of, text_of

BLOCKS = [(page, block) for page in PAGES for block in blocks_of(page)]


@pytest.fixture(scope="module")
def flags():
    """Of each command."""
    return {
        name: {"--help", *(flag for each in command.params for flag in (*each.opts, *each.secondary_opts))}
        for name, command in reference.every_command().items()
    }


def mistakes_in(line, flags):
    for found in re.finditer(r"(?:^|[ (/])(?<!tag )(memwarden|make|pip install) ([^|&>)#]+)", line):
        words = [word.strip("'\"") for word in found[2].split()]
        if found[1] == "make":
            targets = re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
            yield from (word for word in words[:1] if word not in targets)
        elif found[1] == "pip install":
            yield from (word for word in words if not is_installable(word))
        elif words != ["--version"] and words != ["--help"]:
            names = list(takewhile(lambda word: not word.startswith("-"), words))
            known = flags.get(" ".join(names[:2])) or flags.get(" ".join(names[:1]))
            is_a_group = words == names[:1] and any(name.startswith(f"{words[0]} ") for name in flags)
            if known:
                yield from (word for word in words if re.match("--?[a-z]", word) and word not in known)
            elif not is_a_group:
                yield found[2]


def is_installable(requirement):
    path, _, extras = requirement.removesuffix("]").partition("[")
    if not path.startswith("."):
        # We are on no package index.
        return not path.startswith("memwarden")
    file = ROOT / path / "pyproject.toml"
    offered = tomllib.loads(file.read_text())["project"].get("optional-dependencies", {}) if file.exists() else None
    return offered is not None and all(extra in offered for extra in extras.split(",") if extra)


def test_every_command_flag_target_and_extra_exists(flags):
    lines = [(page, line) for page, block in BLOCKS for line in block.commands.replace("\\\n", "").splitlines()]
    lines += [
        (page, span) for page in PAGES for span in re.findall(r"`((?:memwarden|make|pip) [^`\n]+)`", text_of(page))
    ]
    assert len(lines) > 200
    assert [(page, mistake) for page, line in lines for mistake in mistakes_in(line, flags)] == []


@pytest.mark.parametrize(
    "line",
    [
        "KEY=$(memwarden keys create --tennant acme)",
        "docker compose exec gateway memwarden keys rotate",
        "A=b memwarden remind",
        "make manual",
        "pip install '.[oracle]'",
        "pip install 'memwarden[zep]'",
    ],
)
def test_a_mistake_would_be_found(line, flags):
    assert list(mistakes_in(line, flags))


def test_python_and_yaml_parse():
    for page, block in BLOCKS:
        if block.language == "python":
            ast.parse(block.code, page)
        elif block.language == "yaml":
            assert yaml.safe_load(block.code)


@pytest.mark.parametrize("page", sorted({page for page, block in BLOCKS if block.language == "toml"}))
def test_settings_files_load(page, tmp_path):
    blocks = [block for block in blocks_of(page) if block.language == "toml"]
    for block in blocks:
        if project := tomllib.loads(block.code).get("project"):
            ours = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
            assert project["entry-points"].keys() == ours["entry-points"].keys()
            continue
        (file := tmp_path / "memwarden.toml").write_text(
            block.code + (blocks[0].code if block.marked("above the first block") else "")
        )
        assert load_settings({}, {}, file).model_fields_set


@pytest.mark.parametrize("page", sorted({page for page, block in BLOCKS if block.language == "cedar"}))
def test_rules_load_beside_the_default_policy(page, tmp_path):
    rules = "".join(block.code for block in blocks_of(page) if block.language == "cedar")
    (file := tmp_path / "policy.cedar").write_text(rules + CliRunner().invoke(app, ["policy", "show"]).stdout)
    checked = CliRunner().invoke(app, ["policy", "check", str(file)])
    assert checked.exit_code == 0, checked.output


def test_the_reference_is_the_generated_one():
    drifted = [path.name for path, text in reference.pages().items() if path.read_text(encoding="utf-8") != text]
    assert not drifted, "run `make docs`"


def test_the_containers_settings_load_and_require_a_key():
    image = dict(re.findall(r"(MGP_\w+)=(\S+)", (ROOT / "Dockerfile").read_text()))
    composed = image | yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["gateway"]["environment"]
    assert {name for name in composed if name.startswith("MGP_")} <= set(map(variable_of, Settings.model_fields))
    for variables, adapter in ((image, "sqlite"), (composed, "postgres")):
        settings = load_settings({}, variables)
        assert (settings.adapter, settings.auth_mode) == (adapter, "api_key")
