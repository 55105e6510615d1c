"""Keeps a connection for each thread, replaces those that break, and gives up on a server that has gone quiet."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psycopg

from .connecting import SILENCE_SECONDS, Connected, connect
from .session import PostgresSession

T = TypeVar("T")

_SUSPICIOUS_SECONDS = 2.0
_WATCH_EVERY_SECONDS = 1.0
# A plan that was made for a nearly empty table is wrong once it has filled, and nothing else would replace it.
_PLAN_LIFE_SECONDS = 1.0
# The server's own timeout misses a client that froze in the middle of a batch of statements.
_EVICT_FROZEN = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND wait_event_type = 'Client'
        AND state_change < now() - make_interval(secs => %s)
        AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted AND classid = %s)
"""


class Link:
    def __init__(self, connected: Connected) -> None:
        self.connection = connected.connection
        self.lock_class = connected.lock_class
        self.session = PostgresSession(self.connection)
        self.busy_since: float | None = None
        self._planned_at = time.monotonic()
        self._socket = socket.fromfd(self.connection.fileno(), socket.AF_INET, socket.SOCK_STREAM)

    def run(self, work: Callable[["Link"], T]) -> T:
        self.busy_since = time.monotonic()
        try:
            return work(self)
        finally:
            self.busy_since = None

    def refresh_plans(self) -> None:
        if time.monotonic() - self._planned_at > _PLAN_LIFE_SECONDS:
            self.connection.execute("DISCARD PLANS", prepare=False)
            self._planned_at = time.monotonic()

    def sever(self) -> None:
        """Safe from any thread. The one that is waiting on the connection gets an error."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.connection.close()
        self._socket.close()


class Links:
    def __init__(self, parameters: dict[str, Any]) -> None:
        self._parameters = parameters
        self._by_thread: dict[int, Link] = {}
        self._no_attempt_until = 0.0
        self._is_closed = threading.Event()
        threading.Thread(target=self._watch, name="memwarden-watch", daemon=True).start()

    def start(self, work: Callable[[Link], T]) -> T:
        """Runs work that can be repeated: it is, if this thread's connection turns out to have died."""

        def with_fresh_plans(link: Link) -> T:
            link.refresh_plans()
            return work(link)

        thread = threading.get_ident()
        if link := self._by_thread.get(thread):
            try:
                return link.run(with_fresh_plans)
            except psycopg.Error:
                if not link.connection.closed:
                    raise
            self._by_thread.pop(thread).close()
        link = self._by_thread[thread] = Link(self._connect())
        return link.run(work)

    def go_on(self, work: Callable[[Link], T]) -> T:
        """Runs work on the connection that `start` last used in this thread, whatever has become of it."""
        if link := self._by_thread.get(threading.get_ident()):
            return link.run(work)
        raise psycopg.OperationalError("there is no connection")

    def close(self) -> None:
        self._is_closed.set()
        for link in self._by_thread.values():
            link.close()

    def _connect(self) -> Connected:
        started = time.monotonic()
        if started < self._no_attempt_until:
            raise psycopg.OperationalError("the server was unreachable a moment ago")
        try:
            return connect(self._parameters)
        except psycopg.Error:
            # The requests that queued behind a slow failure must not each wait for one of their own.
            self._no_attempt_until = time.monotonic() + (time.monotonic() - started) / 3
            raise

    def _watch(self) -> None:
        """Slow work may be large, or behind a lock, or lost. A new connection tells which."""
        while not self._is_closed.wait(_WATCH_EVERY_SECONDS):
            long_ago = time.monotonic() - _SUSPICIOUS_SECONDS
            if not any((link.busy_since or long_ago) < long_ago for link in self._by_thread.copy().values()):
                continue
            try:
                probe = self._connect()
                with probe.connection:
                    probe.connection.execute(_EVICT_FROZEN, [SILENCE_SECONDS, probe.lock_class])
            except psycopg.errors.ConnectionTimeout:
                for link in self._by_thread.copy().values():
                    link.sever()
            except psycopg.Error:
                continue
