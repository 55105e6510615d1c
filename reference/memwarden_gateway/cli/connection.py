"""The options that client commands share, and how they reach the gateway."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias, TypeVar
from urllib.parse import urlsplit

import typer

from memwarden._requests import fits_a_header

from ..admin_key import read_admin_key
from ..mcp_server.headers import AS_AGENT_HEADER
from ..settings import Settings, SettingsError, is_loopback, load_settings
from .output import fail, print_json, warn

if TYPE_CHECKING:
    import ssl

    from memwarden import MGPClient

T = TypeVar("T")

DEFAULT_SUBJECT = "me"
DEFAULT_AGENT = "memwarden-cli"

Url: TypeAlias = Annotated[
    str | None, typer.Option(envvar="MGP_URL", help="The gateway. Default: where `serve` would listen.")
]
ApiKey: TypeAlias = Annotated[
    str | None, typer.Option(envvar="MGP_API_KEY", help="Default: admin.key, for a gateway on this machine.")
]
DataDir: TypeAlias = Annotated[Path | None, typer.Option(help="The gateway's data folder, which holds admin.key.")]
Tenant: TypeAlias = Annotated[str | None, typer.Option(envvar="MGP_TENANT", help="Default: the tenant `default`.")]
SubjectId: TypeAlias = Annotated[str, typer.Option(envvar="MGP_SUBJECT", help="The user to act for.")]
Agent: TypeAlias = Annotated[str, typer.Option(envvar="MGP_AGENT", help="The agent to act as.")]
AsJson: TypeAlias = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]


def local_settings(data_dir: Path | None) -> Settings:
    try:
        return load_settings({"data_dir": data_dir}, os.environ)
    except SettingsError as error:
        fail(str(error), 2)


def with_scheme(url: str) -> str:
    return url if "://" in url else f"http://{url}"


@cache
def _tls_context() -> "ssl.SSLContext":
    """Shared, because loading the certificates costs more than moving a small tenant."""
    import httpx

    return httpx.create_ssl_context()


@dataclass(frozen=True)
class Remote:
    """A gateway, and the key to show it."""

    url: str
    key: str | None
    tenant_header: str

    def client(
        self, tenant: str | None, timeout: float = 30.0, *, keep_alive: bool = True, as_agent: bool = False
    ) -> "MGPClient":
        from memwarden import MGPClient

        headers = {self.tenant_header: tenant} if tenant and fits_a_header(tenant) else {}
        if not keep_alive:
            headers["Connection"] = "close"
        if as_agent:
            headers[AS_AGENT_HEADER] = "true"
        if self.key:
            # In its api_key mode, mgp-gateway takes no bearer token.
            headers["X-MGP-API-Key"] = self.key
        return MGPClient(self.url, api_key=self.key, headers=headers, timeout=timeout, verify=_tls_context())


@dataclass
class Connection:
    url: str | None
    api_key: str | None
    data_dir: Path | None
    tenant: str | None
    as_json: bool

    def address(self) -> str:
        settings = local_settings(self.data_dir)
        host = "127.0.0.1" if settings.host in ("0.0.0.0", "::") else settings.host
        return with_scheme(self.url or f"http://{f'[{host}]' if ':' in host else host}:{settings.port}")

    def run(self, work: "Callable[[MGPClient], T]") -> T:
        def in_the_tenant(remote: Remote) -> T:
            with remote.client(self.tenant) as client:
                return work(client)

        return self.run_across_tenants(in_the_tenant)

    def run_across_tenants(self, work: Callable[[Remote], T]) -> T:
        """Turns every failure into one line and an exit code."""
        from httpx import InvalidURL
        from pydantic import ValidationError

        from memwarden import GatewayUnreachableError, MGPError

        url = self.address()
        try:
            return self._run_with_best_key(work, url, local_settings(self.data_dir))
        except GatewayUnreachableError as error:
            fail(f"no gateway answers at {url}. Start one with `memwarden serve`, or give --url. ({error.message})")
        except MGPError as error:
            if self.as_json:
                print_json({"error": error.to_object().to_wire()})
            fail(f"{error.message} ({error.code})")
        except ValidationError as error:
            fail(f"{error.title}.{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}", 2)
        except BrokenPipeError:
            raise  # The reader has had enough, and Typer ends quietly.
        except (InvalidURL, ValueError, OSError, SettingsError) as error:
            fail(str(error), 2)

    def _run_with_best_key(self, work: Callable[[Remote], T], url: str, settings: Settings) -> T:
        from memwarden import PolicyDeniedError

        # The admin key is found, not given, so it must never leave this machine.
        if (
            not self.api_key
            and is_loopback(urlsplit(url).hostname or "")
            and (key := read_admin_key(settings.data_dir))
        ):
            try:
                return work(Remote(url, key, settings.tenant_header))
            except PolicyDeniedError as error:
                if error.status != 401:
                    raise
            warn(f"The admin.key in {settings.data_dir} is not this gateway's. Acting as an agent; see --data-dir.")
        return work(Remote(url, self.api_key, settings.tenant_header))
