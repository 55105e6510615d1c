"""`memwarden demo`."""

import asyncio
import signal
import socket
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..admin_key import FILE_NAME, read_admin_key
from ..clock import system_clock
from ..demo.seeding import seed
from ..governance.access.sign_in_links import LIFETIME_MINUTES, make_link
from ..http import server
from ..http.logs import configure_logging
from ..settings import Settings, SettingsError
from .output import fail

_LOOPBACK = "127.0.0.1"
_USUAL_PORT = Settings.model_fields["port"].default


def demo(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help=f"Default: {_USUAL_PORT}, or a free one if that is taken.")
    ] = None,
) -> None:
    """Try the console on a throwaway gateway with invented data."""
    # By default these end the process at once, which would leave the folder behind.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: signal.raise_signal(signal.SIGINT))
    with tempfile.TemporaryDirectory(prefix="memwarden-demo-") as folder:
        port = _free(_USUAL_PORT) if port is None else port
        settings = Settings(data_dir=Path(folder), host=_LOOPBACK, port=port, log_level="warning")
        print("Inventing an airship line and its passengers...", file=sys.stderr)
        try:
            configure_logging(settings)
            asyncio.run(seed(settings))
            server.serve(settings, partial(_greet, settings.data_dir))
        except SettingsError as error:
            fail(str(error), 2)


def _greet(data_dir: Path, url: str) -> None:
    link = make_link(url, read_admin_key(data_dir) or "", system_clock())
    print(f"\nOpen the console. This link works once, within {LIFETIME_MINUTES} minutes:\n\n  {link}\n")
    print(f"After that, sign in with the key in {data_dir / FILE_NAME}")
    print("Ctrl+C stops the demo and deletes its data.", flush=True)


def _free(port: int) -> int:
    """0, which leaves the choice to the system, if the port is taken."""
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError:
        return 0
    return port
