"""Runs the bridge, sends it one call at a time, and starts it again if it dies."""

import asyncio
import json
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from memwarden import BackendError

_BRIDGE = Path(__file__).with_name("bridge.py")
# The bridge calls more of Cognee than its public API.
SUPPORTED = "1.6."
# Far past the gateway's deadline, since starting and scrubbing have none. It only frees a bridge that is stuck.
_STUCK_SECONDS = 600.0
_REST_AFTER_FAILED_START_SECONDS = 10.0
_EXIT_SECONDS = 10.0
# A write costs Cognee far more than a record does, so those that are waiting for one partition go as one.
_JOINED = {"add": "records", "remove": "keys"}
_MOST_JOINED = 100


class _Call(NamedTuple):
    name: str
    arguments: dict[str, Any]
    reply: Future[Any]


def _unavailable(message: str, reason: str = "unavailable", *, retryable: bool = True) -> BackendError:
    return BackendError(message, {"reason": reason, "retryable": retryable})


class Bridge:
    """One thread does all the talking, so a caller that gives up cannot leave a reply for the next to read."""

    def __init__(self, python: Path, folder: Path, environment: Mapping[str, str]) -> None:
        self._command = [str(python), "-I", str(_BRIDGE)]
        self._folder = folder
        self._environment = environment
        self._thread = ThreadPoolExecutor(1, "memwarden-cognee")
        self._waiting: deque[_Call] = deque()
        self._failure = ""
        self._next_start = 0.0
        self._start()

    async def call(self, name: str, **arguments: object) -> Any:
        self._require_running()
        self._waiting.append(call := _Call(name, arguments, Future()))
        self._thread.submit(self._send_next, self._process)
        reply = await asyncio.wrap_future(call.reply)
        if reply is None:
            raise _unavailable("Cognee's process ended, and will be started again.")
        if "error" in reply:
            raise _unavailable(f"Cognee failed: {reply['error']}.", reply["error"])
        return reply["result"]

    async def close(self) -> None:
        self._next_start = float("inf")
        await asyncio.to_thread(self._stop)

    def _require_running(self) -> None:
        if self._greeting.done() and self._process.poll() is not None and time.monotonic() >= self._next_start:
            self._thread.submit(_release, self._process)
            self._start()
        if self._failure:
            raise _unavailable(self._failure, "misconfigured", retryable=False)
        if not self._greeting.done():
            raise _unavailable("Cognee is starting.", "starting")
        if self._process.poll() is not None:
            raise _unavailable("Cognee's process ended, and will be started again.")

    def _start(self) -> None:
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Its tracebacks may quote a memory.
            stderr=subprocess.DEVNULL,
            cwd=self._folder,
            env=self._environment,
            umask=0o077,
            # Ctrl-C must not end it before the gateway's last scrub. It ends by itself when its input does.
            start_new_session=True,
        )
        self._greeting = self._thread.submit(self._greet, self._process)

    def _greet(self, process: subprocess.Popen[bytes]) -> None:
        reply = self._exchange(process, None)
        if reply and reply["result"].startswith(SUPPORTED):
            self._failure = ""
            return
        process.kill()
        # A signal, such as one for want of memory, says nothing of the set-up.
        if process.wait() >= 0 or reply:
            self._failure = f"Cognee did not start. The option python must name a Python that has cognee {SUPPORTED}x."
        self._next_start = max(self._next_start, time.monotonic() + _REST_AFTER_FAILED_START_SECONDS)

    def _send_next(self, process: subprocess.Popen[bytes]) -> None:
        # A write whose caller has given up is not sent.
        if calls := [call for call in self._take_joinable() if call.reply.set_running_or_notify_cancel()]:
            name, arguments, _ = calls[0]
            if listed := _JOINED.get(name):
                arguments = {**arguments, listed: [each for call in calls for each in call.arguments[listed]]}
            reply = self._exchange(process, [name, arguments])
            for call in calls:
                call.reply.set_result(reply)

    def _take_joinable(self) -> list[_Call]:
        # Callers append meanwhile, so the queue is changed only at its ends.
        waiting = [self._waiting.popleft() for _ in range(len(self._waiting))]
        taken = waiting[:1]
        left: list[_Call] = []
        for call in waiting[1:]:
            (taken if _can_join(taken, call) else left).append(call)
        self._waiting.extendleft(reversed(left))
        return taken

    @staticmethod
    def _exchange(process: subprocess.Popen[bytes], request: object) -> Any:
        """None if the process has ended."""
        assert process.stdin and process.stdout
        with _killing_if_stuck(process), suppress(OSError, ValueError):
            if request:
                process.stdin.write(json.dumps(request).encode() + b"\n")
                process.stdin.flush()
            return json.loads(process.stdout.readline())
        _release(process)
        return None

    def _stop(self) -> None:
        if self._greeting.done() and self._process.poll() is None:
            with suppress(TimeoutError):
                self._thread.submit(_release, self._process).result(_EXIT_SECONDS)
        self._process.kill()
        self._thread.shutdown()
        _release(self._process)


def _can_join(calls: list[_Call], call: _Call) -> bool:
    first, listed = calls[0], _JOINED.get(call.name)
    if not listed or call.name != first.name or call.arguments["partition"] != first.arguments["partition"]:
        return False
    return sum(len(each.arguments[listed]) for each in (*calls, call)) <= _MOST_JOINED


@contextmanager
def _killing_if_stuck(process: subprocess.Popen[bytes]) -> Iterator[None]:
    timer = threading.Timer(_STUCK_SECONDS, process.kill)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _release(process: subprocess.Popen[bytes]) -> None:
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_EXIT_SECONDS)
    process.kill()
    process.wait()
