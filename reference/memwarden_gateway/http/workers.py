"""`--workers`: keeps several processes serving one socket."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import TypeAlias

import structlog

from ..settings import SettingsError

# Serves until SIGTERM, and calls its argument once it is ready. It is pickled.
Work: TypeAlias = Callable[[Callable[[], None]], None]

_LOOK_EVERY_SECONDS = 0.1
_REST_AFTER_FAILED_START_SECONDS = 2.0
_STOP_WITHIN_SECONDS = 60.0

log = structlog.get_logger()


class _Worker:
    def __init__(self, work: Work) -> None:
        context = multiprocessing.get_context("spawn")
        self.reports, reporting = context.Pipe(duplex=False)
        self.process = context.Process(target=_run, args=(work, reporting), name="memwarden-worker")
        self.process.start()
        reporting.close()
        self.is_ready = False

    def hear(self) -> str | None:
        """Call when there is a report, or the pipe has closed. Returns why the worker ended, if it has."""
        try:
            problem: str | None = self.reports.recv()
        except EOFError:
            problem = ""
        if problem is None:
            self.is_ready = True
            return None
        self.wait_for_exit(time.monotonic() + _STOP_WITHIN_SECONDS)
        return problem or f"A worker exited with status {self.process.exitcode}"

    def wait_for_exit(self, deadline: float) -> None:
        self.process.join(max(0, deadline - time.monotonic()))
        self.process.kill()
        self.process.join()
        self.reports.close()


def supervise(count: int, work: Work, on_ready: Callable[[], None]) -> None:
    """Returns once told to stop. A failure before all are ready is raised; after that, workers are replaced."""
    signals: list[int] = []
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: signals.append(number))
    workers: list[_Worker] = []
    is_serving, no_start_until = False, 0.0
    try:
        while not signals:
            while len(workers) < count and time.monotonic() >= no_start_until:
                workers.append(_Worker(work))
            reporting = wait([worker.reports for worker in workers], _LOOK_EVERY_SECONDS)
            for worker in [worker for worker in workers if worker.reports in reporting]:
                if (problem := worker.hear()) is None or signals:
                    continue
                workers.remove(worker)
                if not is_serving:
                    raise SettingsError(problem)
                log.warning("a worker will be replaced", pid=worker.process.pid, cause=problem)
                if not worker.is_ready:
                    no_start_until = time.monotonic() + _REST_AFTER_FAILED_START_SECONDS
            if not is_serving and all(worker.is_ready for worker in workers):
                is_serving = True
                on_ready()
    finally:
        for worker in workers:
            worker.process.terminate()
        deadline = time.monotonic() + _STOP_WITHIN_SECONDS
        for worker in workers:
            worker.wait_for_exit(deadline)


def _run(work: Work, reporting: Connection) -> None:
    def report(problem: str | None = None) -> None:
        with suppress(BrokenPipeError):
            reporting.send(problem)

    # Ctrl-C reaches the supervisor too, which then stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    try:
        work(report)
    except SettingsError as error:
        report(str(error))


def _stop_with_supervisor() -> None:
    supervisor = multiprocessing.parent_process()
    assert supervisor is not None
    supervisor.join()
    os.kill(os.getpid(), signal.SIGTERM)
