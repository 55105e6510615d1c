"""Moves content in and out of backends, in step with the ledger's commits."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from pydantic import ValidationError

from memwarden import BackendError
from memwarden.protocol import Memory, WireModel
from memwarden_adapters import Record
from memwarden_adapters.router import DEADLINE_SECONDS, HOLDING, Router, backend_error
from memwarden_adapters.sql.adapter import SqlAdapter
from memwarden_adapters.sql.session import Session

from ..clock import SECOND, Clock
from ..ids import new_key
from ..ledger import catalog, owed
from ..ledger.catalog import Copy, Entry
from ..ledger.commits import Change
from ..ledger.owed import Debt
from ..ledger.store import Ledger

# Longer than any call to a backend, so that an intent is overdue only when its writer has gone.
_INTENT_LEASE = int(2 * DEADLINE_SECONDS * SECOND)
_REMOVAL_RETRY = 2 * SECOND
# More characters than this are analysed off the event loop.
LIGHT_TEXT = 50_000


class _StoredVersion(WireModel):
    format: Literal[1]
    memory: Memory


def encode(memory: Memory) -> str:
    return f'{{"format":1,"memory":{memory.__pydantic_serializer__.to_json(memory, exclude_unset=True).decode()}}}'


def damaged(entry: Entry) -> BackendError:
    message = f"The stored content of {entry.memory_id!r} is missing or damaged."
    error = backend_error(entry.backend, "damaged_record", message, retryable=False)
    error.details["memory_id"] = entry.memory_id
    return error


@dataclass(slots=True)
class Pending:
    """A change, and the work outside its transaction that depends on how it ends."""

    change: Change
    intents: list[Debt] = field(default_factory=list)
    removals: list[Debt] = field(default_factory=list)


class ContentStore:
    def __init__(self, ledger: Ledger, router: Router, clock: Clock) -> None:
        self._ledger = ledger
        self._router = router
        self._clock = clock
        self.is_joined = self._joined(router.serving) is not None

    def hash_of(self, body: str) -> bytes:
        return self._ledger.hasher.digest("body", body)

    async def load(self, entries: Iterable[Entry]) -> dict[str, Memory]:
        """Leaves out any memory whose content is not exactly what the ledger recorded."""
        by_place: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            by_place[entry.backend, _home(entry.backend, entry.partition)].append(entry)
        memories = {}
        for (backend, home), group in by_place.items():
            bodies = await self._router.fetch(backend, home, [entry.handle for entry in group])
            for entry in group:
                body = bodies.get(entry.handle)
                if body is not None and self.hash_of(body) == entry.body_hash:
                    try:
                        memories[entry.memory_id] = _StoredVersion.model_validate_json(body).memory
                    except ValidationError:
                        continue
        return memories

    async def add(self, pending: Pending, entry: Entry, backend: str, body: str, text: str = "") -> Entry:
        """Stores a version, unseen until the change commits, and returns the entry pointing at it."""
        home, change = _home(backend, entry.partition), pending.change
        record = Record(partition=home, key=new_key(), memory_id=entry.memory_id, text=text, body=body)
        change.content_bytes += len(body)
        if joined := self._joined(backend):
            is_light = len(text) <= LIGHT_TEXT
            add = joined.stage_add(record) if is_light else await asyncio.to_thread(joined.stage_add, record)
            handle = record.key
            change.steps.append(lambda session, _: add(session))
        else:
            due_at = self._clock() + _INTENT_LEASE
            intent = Debt(entry.tenant, record.key, entry.memory_id, backend, home, None, None, False, due_at)
            await self._ledger.keep_books(lambda session: owed.put(session, intent))
            pending.intents.append(intent)
            (handle,) = await self._router.add(backend, [record])
            pending.intents[-1] = intent._replace(handle=handle)
            change.checks.append(lambda session: owed.is_unclaimed(session, intent))
            change.steps.append(lambda session, _: owed.clear(session, intent))
        return entry._replace(backend=backend, handle=handle, body_hash=self.hash_of(body), size=len(body))

    def discard(self, pending: Pending, entry: Entry, copy: Copy | None = None) -> None:
        """Removes the entry's content, or another copy of it, if the change commits."""
        backend, partition, handle = copy or Copy(entry.backend, entry.partition, entry.handle)
        home = _home(backend, partition)
        pending.change.content_bytes += entry.size
        if joined := self._joined(backend):
            remove = joined.stage_remove(home, [handle])
            pending.change.steps.append(lambda session, _: remove(session))
            return
        due_at = self._clock() + _REMOVAL_RETRY
        removal = Debt(entry.tenant, new_key(), entry.memory_id, backend, home, handle, None, True, due_at)
        pending.removals.append(removal)
        pending.change.steps.append(lambda session, _: owed.put(session, removal))

    async def abandon(self, pending: Pending) -> None:
        """Takes back what a failed change had already added. Whatever fails here is left to the reconciler."""

        def claim(session: Session) -> list[Debt]:
            claimed = []
            for intent in pending.intents:
                # A commit can succeed and still be reported as failed.
                entry = catalog.get(session, intent.tenant, intent.memory_id)
                if entry is None or entry.handle != intent.handle:
                    claimed.append(intent._replace(is_removal=True))
                    owed.put(session, claimed[-1])
            return claimed

        if pending.intents:
            with suppress(BackendError):
                await self.pay(await self._ledger.keep_books(claim))

    async def pay(self, removals: Sequence[Debt]) -> list[Debt]:
        """Carries out removals, and returns those that are not confirmed. They stay owed."""
        unpaid = []
        for removal in removals:
            try:
                await self._pay(removal)
            except BackendError:
                unpaid.append(removal)
        return unpaid

    async def reconcile(self) -> None:
        now = self._clock()
        for debt in await self._ledger.read(lambda session: owed.overdue(session, now, 200)):
            if await self._ledger.keep_books(partial(owed.claim, debt=debt)) and await self.pay([debt]):
                # Sent to the back, so that one stubborn record does not hold up the rest.
                later = debt._replace(is_removal=True, due_at=self._clock() + _REMOVAL_RETRY)
                await self._ledger.keep_books(partial(owed.put, debt=later))

    async def _pay(self, removal: Debt) -> None:
        backend, home = removal.backend, removal.partition
        handle = removal.handle or await self._router.find_handle(backend, home, removal.key)
        if handle:
            await self._router.remove(backend, home, [handle])
            if await self._router.fetch(backend, home, [handle]):
                raise backend_error(backend, "still_served", "The backend still has the record.", retryable=True)
        elif self._clock() < removal.due_at:
            return  # The record may yet arrive, so the debt stays until its lease is over.
        await self._ledger.keep_books(lambda session: owed.clear(session, removal))

    def _joined(self, backend: str) -> SqlAdapter | None:
        adapter = self._router.adapter(backend)
        return adapter if isinstance(adapter, SqlAdapter) and adapter.database is self._ledger.database else None


def _home(backend: str, partition: str) -> str:
    """The holding store may share tables with the serving backend, so its partitions have names of their own."""
    return f"held-{partition}" if backend == HOLDING else partition
