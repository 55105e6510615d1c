"""Writes the tables of docs/settings.md and docs/cli.md from the settings model and the commands."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from memwarden_gateway.cli.commands import COMMANDS, load
from memwarden_gateway.settings import Settings, flag_of, variable_of
from memwarden_gateway.settings.backends import FILE_ONLY

from . import ROOT

MARK = "<!-- `make docs` writes the rest of this page from the code. -->"

# Each heading, what the names of its settings match, and the page that explains them. The first match wins.
_TOPICS = (
    ("JWTs", "^oidc_", "[Security](security.md#jwts)"),
    ("Callers", "auth|^api_key|^bearer|tenant_header|^rate_", "[Security](security.md)"),
    ("Policy and writing", "^policy|^credentials|^conflict", "[Policy](policy.md) and [Writing](../spec/writing.md)"),
    ("Search", "^embedding|^language|cache", "[Search](../spec/search.md) and [Search by meaning](semantic.md)"),
    ("Storage", "adapter|_dir$|_path$|_dsn$|^backend|fusion|^search", "[Adapters](adapters.md), [Routing](routing.md)"),
    ("Audit and retention", "^audit|^checkpoint|^retention", "[Audit and retention](audit.md)"),
    ("Consolidation", "^consolidate", "[Tending](../spec/tending.md#consolidation)"),
    ("MCP", "^mcp_", "[MCP](mcp.md#whose-memory)"),
    ("Limits", "^max_", "[Known limits](limits.md)"),
    ("Serving", "", "[Operating](operating.md)"),
)
# An option that this many commands take, with the same help, is described once.
_SHARED_FROM = 8

_Row = tuple[str, ...]


def pages() -> dict[Path, str]:
    generated = {ROOT / "docs/settings.md": _settings(), ROOT / "docs/cli.md": _commands()}
    return {
        path: "\n\n".join([path.read_text(encoding="utf-8").partition(MARK)[0] + MARK, *parts]) + "\n"
        for path, parts in generated.items()
    }


def every_command() -> dict[str, Any]:
    """By its words, as in `keys create`. A group is there only if it can be run by itself."""
    found = {}
    for name in COMMANDS:
        command = load(name)
        if getattr(command, "invoke_without_command", True):
            found[name] = command
        found |= {f"{name} {word}": inner for word, inner in getattr(command, "commands", {}).items()}
    return found


def _settings() -> Iterator[str]:
    rows: dict[str, list[_Row]] = {heading: [] for heading, _, _ in _TOPICS}
    for name, field in Settings.model_fields.items():
        if name not in FILE_ONLY:
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            default = None if field.default_factory else field.default
            topic = next(heading for heading, pattern, _ in _TOPICS if re.search(pattern, name))
            meaning = _text(field.description) + _one_of(choices)
            rows[topic].append((_code(flag_of(name)), _code(variable_of(name)), _code(default), meaning))
    for heading, _, page in sorted(_TOPICS, key=lambda topic: (topic[0] != "Serving", topic[0])):
        yield f"## {heading}\n\nSee {page}."
        yield _table(("Flag", "Variable", "Default", "Meaning"), rows[heading])


def _commands() -> Iterator[str]:
    commands = every_command()
    rows = {name: [_option(each) for each in command.params if not each.hidden] for name, command in commands.items()}
    uses = Counter(row for each in rows.values() for row in each)
    shared = [row for row, count in uses.items() if count >= _SHARED_FROM]
    heading = ("Option", "Default", "Meaning")
    yield "## Shared options"
    yield _table(heading, shared)
    for name, command in commands.items():
        arguments = [_argument(each) for each in command.params if each.param_type_name == "argument"]
        yield f"## {name}"
        yield " ".join([_code(" ".join(["memwarden", name, *arguments])) + ":", _text(command.help)])
        if name == "serve":
            yield "It takes `--config FILE`, and a flag for each of the [settings](settings.md)."
            continue
        if own := [row for row in rows[name] if row not in shared]:
            yield _table(heading, own)
        if others := [row[0] for row in rows[name] if row in shared]:
            yield f"[Shared](#shared-options): {', '.join(others)}."


def _argument(parameter: Any) -> str:
    name = (parameter.metavar or parameter.name).upper() + ("..." if parameter.nargs == -1 else "")
    return str(name if parameter.required else f"[{name}]")


def _option(parameter: Any) -> _Row:
    is_argument = parameter.param_type_name == "argument"
    names = [_argument(parameter).strip("[]")] if is_argument else [*parameter.opts, *parameter.secondary_opts]
    annotation = parameter.type_descriptor.annotation
    meaning = _text(parameter.help) + _one_of(get_args(annotation) if get_origin(annotation) is Literal else ())
    if parameter.envvar:
        meaning += f" Variable: {_code(parameter.envvar)}."
    return ", ".join(map(_code, names)), "Required" if parameter.required else _code(parameter.default), meaning.strip()


def _one_of(choices: Sequence[object]) -> str:
    return f" One of {', '.join(map(_code, choices))}." if choices else ""


def _code(value: object) -> str:
    return "" if value is None or value is False or value in ("", []) else f"`{value}`"


def _text(help_text: str | None) -> str:
    # Outside code, Markdown would take these for markup.
    return re.sub(
        r"(`[^`]*`)|\w*[*<]\S*", lambda found: found[1] or f"`{found[0]}`", " ".join((help_text or "").split())
    )


def _table(heading: _Row, rows: Iterable[_Row]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (heading, *rows)]
    return "\n".join([f"| {lines[0]} |", "|---" * len(heading) + "|", *(f"| {line} |" for line in lines[1:])])


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
