"""`memwarden sidecar`."""

import socket
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..settings import is_loopback
from .connection import http_address
from .options import Tenant
from .output import fail, warn


def sidecar(
    gateway: Annotated[str, typer.Option(envvar="MGP_URL", help="The gateway.")] = "http://127.0.0.1:8080",
    api_key: Annotated[str | None, typer.Option(envvar="MGP_API_KEY", help="The key for the gateway.")] = None,
    subject: Annotated[str | None, typer.Option(envvar="MGP_SUBJECT", help="Serve this user alone.")] = None,
    tenant: Tenant = None,
    agent: Annotated[str | None, typer.Option(envvar="MGP_AGENT", help="Default: memwarden-sidecar.")] = None,
    mode: Annotated[
        Literal["off", "shadow", "primary"], typer.Option(help="In shadow, nothing reaches the prompt.")
    ] = "primary",
    deadline_ms: Annotated[int, typer.Option(min=1, max=600_000, help="The longest that a recall takes.")] = 500,
    budget_tokens: Annotated[int, typer.Option(min=1, help="The default size limit of a recalled block.")] = 1000,
    spool: Annotated[Path, typer.Option(help="The file in which commits wait.")] = Path("memwarden-spool.db"),
    max_spool_bytes: Annotated[int, typer.Option(min=1, help="Past this, commits are refused.")] = 64 * 1024 * 1024,
    redirect_spool: Annotated[
        bool, typer.Option("--redirect-spool", help="Send this gateway the commits that wait for another address.")
    ] = False,
    upstream: Annotated[
        str | None, typer.Option(help="The base URL of an OpenAI-compatible server, to proxy at /v1.")
    ] = None,
    trust_user_field: Annotated[
        bool, typer.Option("--trust-user-field", help="Let a chat's user or safety_identifier name the subject.")
    ] = False,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8090,
    allow_unauthenticated_network: Annotated[
        bool, typer.Option("--allow-unauthenticated-network", help="Allow a --host beyond loopback.")
    ] = False,
) -> None:
    """Give a runtime recall and commit over local HTTP."""
    import httpx
    import uvicorn

    from memwarden.bridge import Bridge, SpoolError

    from ..http.connection import Connection
    from ..sidecar.app import Identity, create_app
    from ..sidecar.proxy.app import Proxy
    from ..sidecar.proxy.upstream import base_url

    if not (is_loopback(host) or allow_unauthenticated_network):
        fail("the sidecar takes no credential, so a --host beyond loopback needs --allow-unauthenticated-network.", 2)
    if trust_user_field and upstream is None:
        fail("--trust-user-field needs --upstream.", 2)
    try:
        upstream = None if upstream is None else base_url(upstream)
        address = httpx.URL(http_address("--gateway", gateway))
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        # Connections inherit it. Without it a reply's body waits for the acknowledgement of its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        bridge = Bridge(
            str(address),
            spool=spool,
            api_key=api_key,
            mode=mode,
            deadline_seconds=deadline_ms / 1000,
            budget_tokens=budget_tokens,
            max_spool_bytes=max_spool_bytes,
            redirect_spool=redirect_spool,
        )
    except (OSError, SpoolError, ValueError) as error:
        fail(str(error), 2)
    with bridge:
        fixed = Identity(subject, tenant, agent)
        proxy = Proxy(bridge, fixed, upstream, trust_user_field=trust_user_field) if upstream else None
        routes, lifespan = ([proxy.route], proxy.lifespan) if proxy else ([], None)
        app = create_app(bridge, fixed, routes=routes, lifespan=lifespan, allow_network=allow_unauthenticated_network)
        warn(f"The sidecar is listening on {httpx.URL(scheme='http', host=host, port=listener.getsockname()[1])}")
        config = uvicorn.Config(
            app,
            http=Connection,
            ws="none",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
        )
        uvicorn.Server(config).run([listener])
