"""Runs the gateway under uvicorn until it is told to stop."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import cast

import structlog
import uvicorn

from memwarden.protocol._endpoints import ENDPOINTS

from ..admin_key import read_admin_key
from ..assembly import open_gateway
from ..clock import system_clock
from ..contract.json_schemas import request_model
from ..contract.validation import validator_of
from ..governance.access.sign_in_links import LIFETIME_MINUTES, make_link
from ..metrics import SHARED_FOLDER_VARIABLE
from ..settings import Settings, SettingsError
from .app import Application
from .connection import Connection
from .logs import configure_logging
from .request_log import RequestLog
from .workers import supervise

_SHUTDOWN_GRACE_SECONDS = 10
# By default the objects of a few requests in flight are enough to set off a collection.
_ALLOCATIONS_PER_COLLECTION = 100_000

log = structlog.get_logger()


def serve(settings: Settings, greet: Callable[[str], None] | None = None) -> None:
    """`greet` is given the address once the gateway is ready, in place of the usual announcement."""
    configure_logging(settings)
    with _listen(settings) as listener:
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        url = f"http://{host}:{listener.getsockname()[1]}"

        def announce() -> None:
            if greet:
                greet(url)
                return
            log.info("Memwarden is listening", url=url, adapter=settings.adapter, data_dir=str(settings.data_dir))
            _invite_to_console(settings, url)

        if settings.workers == 1:
            _work(settings, listener, announce)
            return
        # Each worker counts into a file there, so that any of them can report for all.
        with tempfile.TemporaryDirectory(prefix="memwarden-metrics-") as os.environ[SHARED_FOLDER_VARIABLE]:
            supervise(settings.workers, partial(_work, settings, listener), announce)


def _invite_to_console(settings: Settings, url: str) -> None:
    """The link is a credential, so it is no log line, and is left out where the output is evidently collected."""
    is_collected = settings.log_format == "json" or "-" in map(str, (settings.audit_log, settings.checkpoint_file))
    if is_collected or (admin_key := read_admin_key(settings.data_dir)) is None:
        return
    reachable = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
    link = make_link(reachable, admin_key, system_clock())
    with suppress(BrokenPipeError):
        print(f"Console: {link}")
        print(f"It works once, within {LIFETIME_MINUTES} minutes. `memwarden console` prints another.", flush=True)


def _work(settings: Settings, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    # A worker is a new interpreter.
    configure_logging(settings)
    with asyncio.Runner(loop_factory=uvicorn.Config("").get_loop_factory()) as runner:
        runner.run(_serve(settings, listener, on_ready))


async def _serve(settings: Settings, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    async with open_gateway(settings) as gateway:
        request_log = RequestLog(sys.stderr, settings)
        config = uvicorn.Config(
            Application(gateway, request_log, is_stopping=lambda: server.should_exit),
            http=cast(type[Connection], partial(Connection, settings=settings)),
            lifespan="off",
            ws="none",
            log_config=None,
            log_level=max(logging.WARNING, logging.getLogger().level),
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_lame_duck=settings.drain_seconds,
            timeout_graceful_shutdown=_SHUTDOWN_GRACE_SECONDS,
        )
        server: uvicorn.Server = uvicorn.Server(config)
        # Once stopped, uvicorn raises the signal again. The default handlers would then skip closing the store.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, server.handle_exit)
        # The others take a few milliseconds each when first used.
        for endpoint in ENDPOINTS:
            if not endpoint.name.startswith("ext/"):
                validator_of(request_model(endpoint))
        # What was loaded at start-up lives for good, and need not be walked by every collection.
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        on_ready()
        await server.serve([listener])


def _listen(settings: Settings) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise SettingsError(f"Cannot listen on {settings.host}:{settings.port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
