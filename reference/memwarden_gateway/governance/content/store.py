"""Moves content in and out of backends, in step with the ledger's commits."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeAlias, TypeVar

from pydantic import ValidationError

from memwarden import BackendError, InvalidObjectError
from memwarden.protocol import Memory
from memwarden_adapters import Record
from memwarden_adapters.calling import DEADLINE_SECONDS, backend_error
from memwarden_adapters.interface import Labels
from memwarden_adapters.router import HOLDING, Router
from memwarden_adapters.sql.adapter import SqlAdapter
from memwarden_adapters.sql.session import Session

from ...clock import SECOND, Clock
from ...ids import new_key
from ...ledger.commits import Change
from ...ledger.memories import catalog, vectors
from ...ledger.memories.catalog import Entry
from ...ledger.store import Ledger
from ...ledger.work import owed
from ...ledger.work.owed import Debt
from .adopted import whole_body
from .debts import REMOVAL_RETRY, Debts
from .edges import with_edges
from .pending import Addition, Pending, home_of
from .stored_form import decode
from .texts import searchable_text
from .zones import zone_of

T = TypeVar("T")

# Longer than any call to a backend, so that an intent is overdue only when its writer has gone.
_INTENT_LEASE = int(2 * DEADLINE_SECONDS * SECOND)
_RECORDS_A_CALL = 500


def damaged(router: Router, entry: Entry) -> BackendError:
    message = f"The stored content of {entry.memory_id!r} is missing or damaged."
    error = backend_error(router.origin(entry.backend, entry.handle), "damaged_record", message, retryable=False)
    error.details["memory_id"] = entry.memory_id
    return error


_StageVectors: TypeAlias = Callable[[Change, list[Addition]], Awaitable[Callable[[Session], None] | None]]


class ContentStore:
    def __init__(self, ledger: Ledger, router: Router, clock: Clock) -> None:
        self._ledger = ledger
        self._router = router
        self._clock = clock
        self.debts = Debts(ledger, router, clock)
        self.reconcile = self.debts.reconcile
        self.is_joined = self._joined(router.serving) is not None
        self.stage_vectors: _StageVectors | None = None
        """Set where there is an embedding model."""

    @property
    def holding(self) -> SqlAdapter:
        """The holding store, for steps that join a ledger transaction."""
        holding = self._joined(HOLDING)
        assert holding is not None
        return holding

    def hash_of(self, body: str) -> bytes:
        return self._ledger.hasher.digest("body", body)

    def is_ranked(self, entry: Entry) -> bool:
        """Whether the gateway's own ranking covers it."""
        return self._router.is_ranked_by_gateway(entry.backend, entry.handle)

    async def load(self, entries: Iterable[Entry]) -> dict[str, Memory]:
        return await self.load_as(decode, entries)

    async def load_as(
        self, read: Callable[[str], T], entries: Iterable[Entry], *, partly: bool = False
    ) -> dict[str, T]:
        """Leaves out any memory whose content is not exactly what the ledger recorded.

        `partly` also leaves out, with no error, what only failing members of a router hold.
        """
        by_place: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            by_place[entry.backend, entry.partition].append(entry)
        memories = {}
        for (backend, partition), group in by_place.items():
            bodies = await self._fetch(backend, home_of(backend, partition), group, partly=partly)
            for entry in group:
                body = bodies.get(entry.handle)
                if body is not None and self.hash_of(body := whole_body(entry, body)) == entry.body_hash:
                    try:
                        memories[entry.memory_id] = read(body)
                    except ValidationError:
                        continue
        return memories

    def add(self, pending: Pending, entry: Entry, backend: str, memory: Memory, body: str) -> Entry:
        """Notes a version to store, and returns the entry pointing at it."""
        key = new_key()
        entry = entry._replace(backend=backend, handle=key, body_hash=self.hash_of(body), size=len(body))
        pending.additions[key] = Addition(backend, home_of(backend, entry.partition), memory, body, entry)
        pending.change.content_bytes += len(body)
        return entry

    async def place(self, pending: Pending) -> None:
        """Stores the additions, unseen until the change commits, and has the commit remove the discards."""
        by_backend: dict[str, list[Record]] = defaultdict(list)
        for key, addition in pending.additions.items():
            by_backend[addition.backend].append(self._record(key, addition))
        for backend, records in by_backend.items():
            for record in records:
                if refusal := self._router.adapter(backend).refusal(record):
                    details = {"reason": "over_backend_limit", "backend": backend, "memory_id": record.memory_id}
                    raise InvalidObjectError(refusal, details)
        work: list[Callable[[Session], object]] = []
        # With a model or not, since another gateway may have one.
        if unserved := [memory_id for memory_id, copy in pending.discards if copy.backend != HOLDING]:
            work.append(partial(vectors.drop, tenant=pending.change.tenant, ids=unserved))
        # Before any intent, whose lease allows for the backend alone.
        if self.stage_vectors and (put_vectors := await self.stage_vectors(pending.change, self._ranked(pending))):
            work.append(put_vectors)
        for backend, records in by_backend.items():
            if joined := self._joined(backend):
                work.append(joined.stage_add(records))
            else:
                work.append(await self._add_outside(pending, backend, records))
        work += self._stage_discards(pending)

        def move_content(session: Session, _: int) -> None:
            for part in work:
                part(session)

        # First, since a purge in the same change claims whatever is owed for its memory.
        pending.change.steps.insert(0, move_content)

    async def abandon(self, pending: Pending) -> None:
        """Takes back what a failed change had already added. Whatever fails here is left to the reconciler."""

        def claim(session: Session) -> list[Debt]:
            claimed = []
            for intent in pending.intents.values():
                # A commit can succeed and still be reported as failed.
                entry = catalog.get(session, intent.tenant, intent.memory_id)
                if entry is None or entry.handle != intent.handle:
                    claimed.append(intent._replace(is_removal=True))
            owed.put(session, claimed)
            return claimed

        if not pending.intents:
            return
        try:
            await self.debts.pay(await self._ledger.keep_books(claim))
        except BackendError:
            # The reconciler may have given up on a record that came late. If no commit can name it, it is safe to go.
            if pending.change.last_appended is None:
                await self.debts.pay([intent._replace(is_removal=True) for intent in pending.intents.values()])

    async def _fetch(self, backend: str, home: str, entries: list[Entry], *, partly: bool) -> Mapping[str, str]:
        if backend == HOLDING or not (routing := self._router.routing):
            return await self._router.fetch(backend, home, [entry.handle for entry in entries])
        by_handle = {entry.handle: entry for entry in entries}

        def is_intact(handle: str, body: str) -> bool:
            return self.hash_of(whole_body(by_handle[handle], body)) == by_handle[handle].body_hash

        bodies, unreachable = await routing.copies.read(home, by_handle, is_intact)
        if unreachable and not partly:
            raise unreachable
        return bodies

    def _ranked(self, pending: Pending) -> list[Addition]:
        served = [each for each in pending.additions.values() if each.backend != HOLDING]
        if not (routing := self._router.routing):
            return served
        ranked = set(routing.unsearching)
        return [each for each in served if ranked.intersection(routing.destinations(_labels(each)))]

    def _intended_handle(self, record: Record) -> str | None:
        return self._router.routing.intended_handle(record) if self._router.routing else None

    def _record(self, key: str, addition: Addition) -> Record:
        backend, home, memory, body, _ = addition
        text = "" if self._joined(backend) else searchable_text(memory.content)
        record = Record(partition=home, key=key, memory_id=memory.memory_id, text=text, body=body)
        if backend != HOLDING and self._router.routing:
            return replace(record, _labels=_labels(addition))
        return with_edges(record, memory) if backend != HOLDING and self._router.description.has_graph else record

    async def _add_outside(self, pending: Pending, backend: str, records: list[Record]) -> Callable[[Session], None]:
        calls = [records[start : start + _RECORDS_A_CALL] for start in range(0, len(records), _RECORDS_A_CALL)]
        tenant, due_at = pending.change.tenant, self._clock() + _INTENT_LEASE * len(calls)
        for batch in calls:
            intents = [
                Debt(tenant, record.key, record.memory_id, backend, record.partition, intended, None, False, due_at)
                for record, intended in zip(batch, map(self._intended_handle, batch), strict=True)
            ]
            await self._ledger.keep_books(partial(owed.put, debts=intents), scope=tenant)
            pending.intents |= {intent.key: intent for intent in intents}
            handles = await self._router.add(backend, batch)
            if len(handles) != len(batch):
                raise backend_error(
                    backend, "bad_reply", "The backend did not give each record a handle.", retryable=False
                )
            pending.intents |= {
                each.key: each._replace(handle=handle) for each, handle in zip(intents, handles, strict=True)
            }
        placed = list(pending.intents.values())
        pending.change.checks.append(lambda session: all(owed.is_unclaimed(session, intent) for intent in placed))
        return partial(owed.clear, debts=placed)

    def _stage_discards(self, pending: Pending) -> Iterator[Callable[[Session], None]]:
        in_ledger: dict[tuple[SqlAdapter, str], list[str]] = defaultdict(list)
        for memory_id, (backend, home, handle) in pending.discards:
            if joined := self._joined(backend):
                in_ledger[joined, home].append(handle)
            else:
                due_at = self._clock() + REMOVAL_RETRY
                debt = Debt(pending.change.tenant, new_key(), memory_id, backend, home, handle, None, True, due_at)
                pending.removals.append(debt)
        for (adapter, home), handles in in_ledger.items():
            yield adapter.stage_remove(home, handles)
        if pending.removals:
            yield partial(owed.put, debts=pending.removals)

    def _joined(self, backend: str) -> SqlAdapter | None:
        adapter = self._router.adapter(backend)
        return adapter if isinstance(adapter, SqlAdapter) and adapter.database is self._ledger.database else None


def _labels(addition: Addition) -> Labels:
    entry = addition.entry
    return Labels(entry.tenant, entry.type, entry.sensitivity, zone_of(addition.memory))
