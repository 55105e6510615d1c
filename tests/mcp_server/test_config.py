"""`memwarden mcp config`, and bad options."""

import json
import os
import shlex
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from typer.testing import CliRunner

from memwarden_gateway.cli import app
from memwarden_gateway.settings.mcp import TOOL_SETS

from .clients import message, post, recalled

AWKWARD = 'Zoë O\'Neil "$HOME"'


@pytest.fixture(autouse=True)
def _alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("MGP_")]:
        monkeypatch.delenv(name)


def run(*arguments, **env):
    return CliRunner().invoke(app, ["mcp", *map(str, arguments)], env=env)


def entry(client, *arguments):
    return json.loads(run("config", client, *arguments).stdout)["servers" if client == "vscode" else "mcpServers"][
        "memwarden"
    ]


@pytest.mark.anyio
async def test_the_snippet_starts_a_server_from_any_folder_and_with_no_path(gateway, tmp_path):
    gateway.agent(AWKWARD).write("Zoë likes tea")
    Path("memwarden.toml").write_text('mcp_tenant = "acme"')
    options = ("--subject", AWKWARD, "--data-dir", gateway.data_dir.relative_to(tmp_path))
    desktop = entry("claude-desktop", *options)
    assert entry("cursor", *options) == desktop and entry("vscode", *options) == {"type": "stdio", **desktop}
    words = shlex.split(run("config", "claude-code", *options).stdout)
    assert " ".join(words[:7]) == "claude mcp add --transport stdio memwarden --"
    assert words[7:] == [desktop["command"], *desktop["args"]]
    assert str(tmp_path / "memwarden.toml") in desktop["args"]
    (elsewhere := tmp_path / "elsewhere").mkdir()
    async with Client(StdioServerParameters(**desktop, cwd=elsewhere, env={"PATH": ""})) as client:
        assert await recalled(client, "tea") == ["Zoë likes tea"]


def test_the_http_snippet_reaches_the_gateway(gateway):
    gateway.agent().write("Ana likes tea")
    key = gateway.key("agent", agent="helper")
    server = entry("vscode", "--http", "--url", f"{gateway.url}/", "--subject", "ana", "--api-key", key, "--with-key")
    assert (server["type"], server["url"]) == ("http", f"{gateway.url}/mcp")
    reply = post(gateway, message("tools/call", name="recall", arguments={"query": "tea"}), **server["headers"])
    assert "Ana likes tea" in reply.text


@pytest.mark.parametrize("transport", [(), ("--http",)])
def test_a_key_is_printed_only_when_asked_for(transport):
    options = ("config", "--subject", "ana", "--url", "127.0.0.1:8080", *transport)
    plain, asked = run(*options, MGP_API_KEY="s3cret"), run(*options, "--with-key", MGP_API_KEY="s3cret")
    assert "s3cret" not in plain.output and plain.stdout.count("YOUR_KEY") == asked.stdout.count("s3cret") == 4


def test_it_warns_of_variables_that_the_client_will_not_pass_on():
    assert "will not see MGP_POLICY" in run("config", "--subject", "ana", MGP_POLICY="strict").stderr


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("", "say whose memory this is"),
        ("config", "say whose memory this is"),
        ("--subject ana --tools other", "--tools: must be one of memwarden"),
        ("--subject ana --url 127.0.0.1 --data-dir data", "not both"),
        ("--subject ana --url ftp://127.0.0.1", "http or https"),
        ("--subject ana --api-key k", "--api-key needs --url"),
        ("--subject ana config", "options go after `config`"),
        ("config --subject ana --url http://ana:s3cret@127.0.0.1", "only --with-key prints"),
        ("config --subject ana --with-key", "needs --url and --api-key"),
        ("config --subject Zoë --http", "must be printable ASCII"),
    ],
)
def test_bad_options_get_one_line(arguments, problem):
    done = run(*arguments.split())
    assert (done.exit_code, done.stdout) == (2, "") and problem in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize("tools", sorted(TOOL_SETS.keys() - {"memwarden"}))
def test_a_dialects_snippet_needs_no_subject_and_says_what_claude_desktop_lacks(tools):
    printed = run("config", "claude-desktop", "--tools", tools.upper())
    assert json.loads(printed.stdout)["mcpServers"][f"memwarden-{tools}"]["args"][-2:] == ["--tools", tools]
    assert ("amp-underscore" in printed.stderr, "--project" in printed.stderr) == (tools == "amp", tools == "ai-memory")


def test_a_project_goes_in_a_flag_or_a_header():
    assert entry("cursor", "--subject", "ana", "--project", "shop")["args"][-2:] == ["--project", "shop"]
    assert entry("cursor", "--http", "--url", "127.0.0.1:1", "--project", "shop")["headers"] == {"MGP-Project": "shop"}
