"""Each MCP client's way of naming a server."""

import json
import shlex
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from memwarden._requests import fits_a_header

from ..calling.headers import AGENT_HEADER, PROJECT_HEADER, SUBJECT_HEADER
from ..settings import Settings

_NAME = "memwarden"


class Client(StrEnum):
    CLAUDE_DESKTOP = "claude-desktop"
    CLAUDE_CODE = "claude-code"
    CURSOR = "cursor"
    VSCODE = "vscode"


PLACES = {
    Client.CLAUDE_DESKTOP: "Claude Desktop: add this to claude_desktop_config.json (Settings, Developer, Edit Config).",
    Client.CLAUDE_CODE: "Claude Code: run this command.",
    Client.CURSOR: "Cursor: add this to ~/.cursor/mcp.json, or to a project's .cursor/mcp.json.",
    Client.VSCODE: "VS Code: add this to .vscode/mcp.json.",
}


@dataclass(frozen=True)
class Setup:
    settings: Settings
    file: Path | None
    url: str | None
    key: str | None
    is_http: bool

    def given(self, name: str) -> str | None:
        """A default is left out, so that it contradicts no key's binding."""
        return getattr(self.settings, name) if name in self.settings.model_fields_set else None


def snippet(client: Client, setup: Setup) -> str:
    entry = _http_entry(setup) if setup.is_http and client is not Client.CLAUDE_DESKTOP else _stdio_entry(setup)
    # Each tool set has its own name, so that a client can have several.
    name = _NAME if (tools := setup.settings.mcp_tools) == _NAME or "url" in entry else f"{_NAME}-{tools}"
    if client is Client.CLAUDE_CODE:
        return _claude_command(name, entry)
    if client is Client.VSCODE:
        return json.dumps({"servers": {name: {"type": "http" if "url" in entry else "stdio", **entry}}}, indent=2)
    return json.dumps({"mcpServers": {name: entry}}, indent=2)


def _stdio_entry(setup: Setup) -> dict[str, Any]:
    """A client starts it with its own PATH, in a folder of its own choosing, so every path is absolute."""
    script = shutil.which("memwarden", path=sysconfig.get_path("scripts"))
    command, *arguments = [script] if script else [sys.executable, "-P", "-m", "memwarden_gateway"]
    options = {
        **({"--url": setup.url} if setup.url else {"--data-dir": setup.settings.data_dir.absolute()}),
        "--config": setup.file and setup.file.absolute(),
        **{f"--{name}": setup.given(f"mcp_{name}") for name in ("subject", "tenant", "agent", "tools", "project")},
    }
    arguments += ["mcp", *(word for flag, value in options.items() if value for word in (flag, str(value)))]
    return {"command": command, "args": arguments, **({"env": {"MGP_API_KEY": setup.key}} if setup.key else {})}


def _http_entry(setup: Setup) -> dict[str, Any]:
    named = {
        "Authorization": setup.key and f"Bearer {setup.key}",
        SUBJECT_HEADER: setup.given("mcp_subject"),
        setup.settings.tenant_header: setup.given("mcp_tenant"),
        AGENT_HEADER: setup.given("mcp_agent"),
        PROJECT_HEADER: setup.given("mcp_project"),
    }
    headers = {name: value for name, value in named.items() if value}
    for name, value in headers.items():
        if not fits_a_header(value):
            raise ValueError(f"{name} must be printable ASCII. Use a key that is bound to the id, or leave out --http.")
    return {"url": f"{setup.url}/mcp", "headers": headers}


def _claude_command(server: str, entry: dict[str, Any]) -> str:
    words = ["claude", "mcp", "add", "--transport"]
    if "url" in entry:
        words += ["http", server, entry["url"]]
        words += [word for name, value in entry["headers"].items() for word in ("--header", f"{name}: {value}")]
    else:
        words += ["stdio", server]
        words += [word for name, value in entry.get("env", {}).items() for word in ("--env", f"{name}={value}")]
        words += ["--", entry["command"], *entry["args"]]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
