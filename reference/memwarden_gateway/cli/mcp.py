"""`memwarden mcp` and `memwarden mcp config`."""

import os
from pathlib import Path
from typing import Annotated, TypeAlias
from urllib.parse import urlencode, urlsplit

import typer

from memwarden._requests import fits_a_header

from ..calling.headers import AS_AGENT_HEADER
from ..settings import SETTINGS_FILE, Settings, SettingsError, load_settings, variable_of
from ..settings.mcp import TOOL_SETS
from .connection import Connection, http_address
from .mcp_snippets import PLACES, Client, Setup, snippet
from .options import Tenant
from .output import fail, warn

app = typer.Typer()

Url: TypeAlias = Annotated[str | None, typer.Option(help="Use this running gateway. (MGP_URL)")]
DataDir: TypeAlias = Annotated[
    Path | None, typer.Option(help="Open this data folder, with no gateway. Default: the one that `serve` would.")
]
Config: TypeAlias = Annotated[Path | None, typer.Option(help="A settings file. Default: ./memwarden.toml, if there.")]
ApiKey: TypeAlias = Annotated[str | None, typer.Option(envvar="MGP_API_KEY", help="The key for --url.")]
Subject: TypeAlias = Annotated[str | None, typer.Option(envvar="MGP_SUBJECT", help="The user whose memory it is.")]
Agent: TypeAlias = Annotated[
    str | None, typer.Option(envvar="MGP_AGENT", help="The agent to act as. Default: memwarden-mcp.")
]
Project: TypeAlias = Annotated[
    str | None, typer.Option(help="The project of the ai-memory tools. Default: the working folder's.")
]
Tools: TypeAlias = Annotated[
    str | None, typer.Option(help=f"The tool set. One of {', '.join(TOOL_SETS)}. Default: memwarden.")
]

_KEY_PLACEHOLDER = "YOUR_KEY"
_IN_A_SNIPPET = ("data_dir", "mcp_tools", "mcp_subject", "mcp_agent", "mcp_tenant", "mcp_project")


@app.callback(invoke_without_command=True)
def mcp(
    context: typer.Context,
    subject: Subject = None,
    tenant: Tenant = None,
    agent: Agent = None,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    config: Config = None,
    tools: Tools = None,
    project: Project = None,
) -> None:
    """Serve memory to an MCP client on standard input and output."""
    if context.invoked_subcommand:
        if any(_was_typed(context, name) for name in context.params):
            fail(f"options go after `{context.invoked_subcommand}`.", 2)
        return
    url = _gateway_url(url, data_dir)
    settings = _settings(config, data_dir, subject, tenant, agent, tools, project)
    if not url and _was_typed(context, "api_key"):
        fail("--api-key needs --url. A process that opens the data folder takes no key.", 2)
    if url and api_key and not fits_a_header(api_key):
        fail("--api-key must be printable ASCII.", 2)

    from memwarden import AsyncMGPClient

    from ..calling.naming import Named
    from ..http.logs import configure_logging
    from ..mcp_server import stdio
    from ..mcp_server.server import load_tool_set

    chosen = load_tool_set(settings.mcp_tools)
    if chosen.whose == "user":
        _require_subject(settings)
    named = Named.by(settings)
    if chosen.whose == "project":
        named = named.over(Named(project=named.project or _project_here(), folder=Path.cwd()))
    bounds = {"user": settings.mcp_subject, "agent": named.agent} if chosen.whose == "agent" else {}
    headers = {AS_AGENT_HEADER: urlencode({name: value for name, value in bounds.items() if value}) or "true"}
    if settings.mcp_tenant and fits_a_header(settings.mcp_tenant):
        headers[settings.tenant_header] = settings.mcp_tenant
    if api_key:
        headers["X-MGP-API-Key"] = api_key
    configure_logging(settings)
    try:
        stdio.serve(settings, chosen, named, AsyncMGPClient(url, api_key=api_key, headers=headers) if url else None)
    except SettingsError as error:
        fail(str(error), 2)


@app.command("config")
def print_config(
    client: Annotated[Client | None, typer.Argument(help="Default: all four, under headings.")] = None,
    subject: Subject = None,
    tenant: Tenant = None,
    agent: Agent = None,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    config: Config = None,
    tools: Tools = None,
    project: Project = None,
    http: Annotated[bool, typer.Option("--http", help="Connect to the gateway's /mcp, starting no process.")] = False,
    with_key: Annotated[bool, typer.Option("--with-key", help="Print --api-key, not a placeholder for it.")] = False,
) -> None:
    """Print what to put in the configuration of Claude Desktop, Claude Code, Cursor or VS Code."""
    url = _gateway_url(url, data_dir)
    if http and (data_dir or tools):
        fail("with --http, the gateway's own settings choose the data folder and the tools.", 2)
    if http and not url:
        url = Connection().address()
    if url and "@" in urlsplit(url).netloc and not with_key:
        fail("--url holds a credential, which only --with-key prints.", 2)
    if with_key and not (url and (api_key or "@" in url)):
        fail("--with-key needs --url and --api-key.", 2)
    settings = _settings(config, data_dir, subject, tenant, agent, tools, project)
    clients = [client] if client else list(Client)
    from ..mcp_server.server import load_tool_set

    chosen = load_tool_set(settings.mcp_tools)
    needs_subject = chosen.whose == "user" and not settings.mcp_subject
    # Over HTTP the key or the gateway may name the subject. Claude Desktop's file can only start a process.
    if needs_subject and (not http or client is Client.CLAUDE_DESKTOP):
        _require_subject(settings)
    elif needs_subject and not client:
        clients.remove(Client.CLAUDE_DESKTOP)
        warn("Claude Desktop is left out, since it needs --subject.")
    key = (api_key if with_key else _KEY_PLACEHOLDER) if url and api_key else None
    file = config or (SETTINGS_FILE if SETTINGS_FILE.exists() else None)
    try:
        snippets = {each: snippet(each, Setup(settings, file, url, key, http)) for each in clients}
    except ValueError as error:
        fail(str(error), 2)
    if client:
        warn(PLACES[client])
    print("\n\n".join(text if client else f"# {PLACES[each]}\n{text}" for each, text in snippets.items()))
    if Client.CLAUDE_DESKTOP in clients and any("." in tool.name for tool in chosen.tools):
        warn(f"Claude Desktop refuses tool names with dots. Give it --tools {settings.mcp_tools}-underscore.")
    if Client.CLAUDE_DESKTOP in clients and chosen.whose == "project" and not settings.mcp_project:
        warn("Claude Desktop starts a server in no project's folder. Give it --project.")
    if key == _KEY_PLACEHOLDER:
        warn(f"Put the key in place of {_KEY_PLACEHOLDER}, or add --with-key.")
    variables = [variable_of(name) for name in Settings.model_fields if name not in _IN_A_SNIPPET]
    if not url and (unseen := list(filter(os.environ.get, variables))):
        warn(f"The client will not see {', '.join(unseen)}. Put those settings in the file that --config names.")


def _project_here() -> str:
    from ..dialects.ai_memory.config import read_manifest
    from ..dialects.ai_memory.folder import Folder

    try:
        return read_manifest(Folder(Path.cwd())).project
    except (ValueError, OSError) as error:
        fail(str(error), 2)


def _was_typed(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"


def _gateway_url(url: str | None, data_dir: Path | None) -> str | None:
    if url and data_dir:
        fail("give --url or --data-dir, not both.", 2)
    if data_dir or not (url := url or os.environ.get("MGP_URL")):
        return None
    return http_address("--url", url).rstrip("/")


def _settings(
    file: Path | None,
    data_dir: Path | None,
    subject: str | None,
    tenant: str | None,
    agent: str | None,
    tools: str | None,
    project: str | None,
) -> Settings:
    named = {"subject": subject, "tenant": tenant, "agent": agent, "tools": tools, "project": project}
    flags = {f"mcp_{name}": value for name, value in named.items()}
    try:
        return load_settings({"data_dir": data_dir, **flags}, os.environ, file)
    except SettingsError as error:
        fail(str(error).replace("--mcp-", "--"), 2)


def _require_subject(settings: Settings) -> None:
    if not settings.mcp_subject:
        fail("say whose memory this is, with --subject or MGP_SUBJECT.", 2)
