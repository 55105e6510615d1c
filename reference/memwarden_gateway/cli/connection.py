"""The options that client commands share, and how they reach the gateway."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias, TypeVar
from urllib.parse import urlsplit

import typer

from ..admin_key import read_admin_key
from ..settings import Settings, SettingsError, is_loopback, load_settings
from .output import fail, print_json, warn

if TYPE_CHECKING:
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


@dataclass
class Connection:
    url: str | None
    api_key: str | None
    data_dir: Path | None
    tenant: str | None
    as_json: bool

    def run(self, work: "Callable[[MGPClient], T]") -> T:
        """Turns every failure into one line and an exit code."""
        from httpx import InvalidURL
        from pydantic import ValidationError

        from memwarden import GatewayUnreachableError, MGPError

        settings = local_settings(self.data_dir)
        host = "127.0.0.1" if settings.host in ("0.0.0.0", "::") else settings.host
        url = self.url or f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
        url = url if "://" in url else f"http://{url}"
        try:
            return self._run_with_best_key(work, url, settings)
        except GatewayUnreachableError as error:
            fail(f"no gateway answers at {url}. Start one with `memwarden serve`, or give --url. ({error.message})")
        except MGPError as error:
            if self.as_json:
                print_json({"error": error.to_object().to_wire()})
            fail(f"{error.message} ({error.code})")
        except ValidationError as error:
            fail(f"{error.title}.{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}", 2)
        except (InvalidURL, ValueError, OSError) as error:
            fail(str(error), 2)

    def _run_with_best_key(self, work: "Callable[[MGPClient], T]", url: str, settings: Settings) -> T:
        from memwarden import MGPClient, PolicyDeniedError

        headers = {settings.tenant_header: self.tenant} if self.tenant and self.tenant.isascii() else {}
        # The admin key is found, not given, so it must never leave this machine.
        if (
            not self.api_key
            and is_loopback(urlsplit(url).hostname or "")
            and (key := read_admin_key(settings.data_dir))
        ):
            try:
                with MGPClient(url, api_key=key, headers=headers) as client:
                    return work(client)
            except PolicyDeniedError as error:
                if error.status != 401:
                    raise
            warn(f"The admin.key in {settings.data_dir} is not this gateway's. Acting as an agent; see --data-dir.")
        with MGPClient(url, api_key=self.api_key, headers=headers) as client:
            return work(client)
