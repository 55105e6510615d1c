"""Makes one call to the ledger or a backend fail, in a gateway that runs in this process."""

import re
import sqlite3
import threading
from collections import Counter
from contextlib import asynccontextmanager
from typing import NamedTuple

from memwarden_adapters.sql.session import Session

from .scenarios import HER_TEXT

BEFORE, AFTER = "fails", "takes effect and fails"
# As at a crash: nothing later gets through, so the gateway can take nothing back.
BEFORE_FOR_GOOD, AFTER_FOR_GOOD = "fails, as does all that follows", "takes effect, and all that follows fails"
MANNERS = (BEFORE, AFTER, BEFORE_FOR_GOOD, AFTER_FOR_GOOD)

# A library's message may quote the content.
_MESSAGE = f"injected near {HER_TEXT}"
_BACKEND_CALLS = ("add", "fetch", "remove", "find_handle", "scan", "check", "scrub")
_LASTING = ("commit", "ledger scrub", "backend add", "backend remove", "backend scrub")


class Call(NamedTuple):
    """Named and not just counted, so that background work which gets in between shifts no other call."""

    name: str
    number: int

    @property
    def has_lasting_effect(self):
        return self.name in _LASTING


class Injector:
    """With no `target` it only lists the calls."""

    def __init__(self, gateway, patch, target=None, manner=None):
        self.calls, self.has_struck, self.is_armed = [], False, True
        self._target, self._manner = target, manner
        self._seen, self._lock = Counter(), threading.Lock()
        services = gateway.gateway.services
        database = services.ledger.database
        self._ledger_error = sqlite3.OperationalError if database.Error is sqlite3.Error else database.Error
        self._wrap(patch, database, "read", lambda work, **_: f"read {_name_of(work)}", self._ledger_error)
        self._wrap(patch, database, "scrub", lambda: "ledger scrub", self._ledger_error)
        self._wrap_transactions(patch, database)
        self._wrap_statements(patch)
        if not services.content.is_joined:
            backend = services.router.adapter(services.router.serving)
            for method in _BACKEND_CALLS:
                self._wrap(patch, backend, method, lambda *_, method=method: f"backend {method}", OSError)

    def _enter(self, name, error):
        """Returns what to call once the call has taken effect."""
        with self._lock:
            if not self.is_armed:
                return lambda: None
            self._seen[name] += 1
            self.calls.append(call := Call(name, self._seen[name]))
            is_down = self.has_struck and self._manner in (BEFORE_FOR_GOOD, AFTER_FOR_GOOD)
            if is_down or (call == self._target and self._manner in (BEFORE, BEFORE_FOR_GOOD)):
                self.has_struck = True
                raise error(_MESSAGE)

        def leave():
            if call == self._target:
                self.has_struck = True
                raise error(_MESSAGE)

        return leave

    def _wrap(self, patch, owner, method, name, error):
        real = getattr(owner, method)

        async def wrapped(*arguments, **options):
            leave = self._enter(name(*arguments, **options), error)
            result = await real(*arguments, **options)
            leave()
            return result

        patch.setattr(owner, method, wrapped)

    def _wrap_transactions(self, patch, database):
        real = database.transaction

        @asynccontextmanager
        async def transaction(scopes=None):
            self._enter("begin", self._ledger_error)
            async with real(scopes):
                yield
                leave = self._enter("commit", self._ledger_error)
            leave()

        patch.setattr(database, "transaction", transaction)

    def _wrap_statements(self, patch):
        """Each statement that changes a row, in the ledger or in a backend's own database."""

        def wrapping(real):
            def wrapped(session, statement, *arguments, **parameters):
                sql = statement.compiled(session._dialect).sql
                self._enter(re.match(r"UPDATE \S+|\S+ \S+ \S+", sql)[0], self._ledger_error)
                return real(session, statement, *arguments, **parameters)

            return wrapped

        for kind in (Session, *Session.__subclasses__()):
            for method in {"run", "run_many"} & vars(kind).keys():
                patch.setattr(kind, method, wrapping(getattr(kind, method)))


def _name_of(work):
    work = getattr(work, "func", work)
    return f"{work.__module__.rpartition('.')[2]}.{work.__qualname__.partition('.<locals>')[0]}"
