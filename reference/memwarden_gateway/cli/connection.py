"""How client commands reach the gateway, and as whom."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from memwarden._requests import fits_a_header

from ..admin_key import read_admin_key
from ..calling.headers import AS_AGENT_HEADER
from ..settings import Settings, SettingsError, is_loopback, load_settings
from .options import DEFAULT_AGENT, DEFAULT_SUBJECT, ApiKey, AsJson, DataDir, Tenant, Url
from .output import fail, print_json, warn

if TYPE_CHECKING:
    import ssl

    from memwarden import MGPClient
    from memwarden.protocol import Action, PolicyContext

T = TypeVar("T")


def local_settings(data_dir: Path | None) -> Settings:
    try:
        return load_settings({"data_dir": data_dir}, os.environ)
    except SettingsError as error:
        fail(str(error), 2)


def with_scheme(url: str) -> str:
    return url if "://" in url else f"http://{url}"


def http_address(flag: str, url: str) -> str:
    from httpx import URL, InvalidURL

    try:
        parts = URL(url := with_scheme(url))
    except InvalidURL as error:
        fail(f"{flag}: {error}", 2)
    if parts.scheme not in ("http", "https") or not parts.host or (parts.port or 0) > 65535:
        fail(f"{flag} must be an http or https address.", 2)
    return url


def context_for(
    action: "Action", tenant: str | None, agent: str = DEFAULT_AGENT, subject: str = DEFAULT_SUBJECT
) -> "PolicyContext":
    from memwarden import PolicyContextBuilder

    return PolicyContextBuilder(agent, subject_id=subject, tenant_id=tenant).build(action)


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


@dataclass(frozen=True, kw_only=True)
class Connection:
    """Its fields are the options that `connected` gives a command."""

    tenant: Tenant = None
    url: Url = None
    api_key: ApiKey = None
    data_dir: DataDir = None
    as_json: AsJson = False

    def context(self, action: "Action", agent: str = DEFAULT_AGENT, subject: str = DEFAULT_SUBJECT) -> "PolicyContext":
        return context_for(action, self.tenant, agent, subject)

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


def connected(*, without: str = "") -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds `Connection`'s options to a command, which gets them as its first argument. `without` leaves one out."""
    shared = [each for each in inspect.signature(Connection).parameters.values() if each.name != without]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**given: Any) -> None:
            connection = Connection(**{each.name: given.pop(each.name) for each in shared})
            command(connection, **given)

        _, *own = inspect.signature(command).parameters.values()
        run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        return run

    return decorate
