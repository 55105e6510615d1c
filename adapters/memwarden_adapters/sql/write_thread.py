"""The thread in which SQLite commits. An executor would do, at several times the cost of each hand-over."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

_HANDOVER_SECONDS = 0.002


class _Job(NamedTuple):
    work: Callable[[], Any]
    has_started: threading.Lock
    finished: asyncio.Future[Any]


class WriteThread:
    """Runs jobs in order. A job runs to its end even if nobody awaits it any more."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._given = self._done = 0
        self._thread = threading.Thread(target=self._work, name="memwarden-write", daemon=True)

    @property
    def is_busy(self) -> bool:
        return self._done < self._given

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        if not self._given:
            self._thread.start()
        elif not self._thread.is_alive():
            raise RuntimeError("The database has been closed.")
        job = _Job(work, threading.Lock(), asyncio.get_running_loop().create_future())
        job.has_started.acquire()
        self._given += 1
        self._jobs.put(job)
        # A busy loop would keep the interpreter lock from the thread, and the sync would not overlap with its work.
        job.has_started.acquire(timeout=_HANDOVER_SECONDS)
        return job.finished

    def shutdown(self) -> None:
        if self._thread.is_alive():
            self._jobs.put(None)
            self._thread.join()

    def _work(self) -> None:
        while job := self._jobs.get():
            self._perform(job)
            # Or it would keep its content in memory until the next one came.
            del job

    def _perform(self, job: _Job) -> None:
        job.has_started.release()
        result, failure = None, None
        try:
            result = job.work()
        except BaseException as error:
            failure = error
        self._done += 1
        # The loop may have closed.
        with suppress(RuntimeError):
            job.finished.get_loop().call_soon_threadsafe(_settle, job.finished, result, failure)


def _settle(finished: asyncio.Future[T], result: T, failure: BaseException | None) -> None:
    if not finished.cancelled():
        finished.set_exception(failure) if failure else finished.set_result(result)
