"""Decides which memories a selection means, for the caller who gave it."""

from collections.abc import AsyncIterator, Collection, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from memwarden import InvalidObjectError, PolicyDeniedError
from memwarden.protocol import AccessDecision, Json
from memwarden.protocol._finding import FoundMemory, Selection

from ....clock import format_time, parse_optional_time
from ....contract.problems import invalid
from ....ledger.memories import listing, marks, recalls
from ....ledger.memories.catalog import Entry
from ....ledger.memories.marks import UNMARKED, Marks
from ....ledger.memories.recalls import Recalls
from ....policy.cedar import MEMORY_LABELS
from ...content.stored_form import wire_form
from ...core import reach
from ...core.operation import Operation
from ...core.views import render
from .field_tests import passes, require_well_formed, tests_of

MOST_PARTITIONS = 10_000
_FIRST_READ, _LARGEST_READ = 128, 2048
_ROWS_A_STEP, _BYTES_A_STEP = 256, 2_000_000
_LIGHT_ROWS = 20
_FIELDS = frozenset(FoundMemory.model_fields)
_RECALL_FIELDS = ("recall_count", "last_recalled_at")
_labels_of = attrgetter(*MEMORY_LABELS)


class Selected(NamedTuple):
    entry: Entry
    decision: AccessDecision
    marks: Marks


def selected(op: Operation, selection: Selection, after: tuple[int, str] | None = None) -> AsyncIterator[Selected]:
    """Oldest first, from after a `created_at` and id. The commit does not depend on what this reads."""
    return Selector(op, selection).listed(after)


class Selector:
    def __init__(self, op: Operation, selection: Selection, *, tests_withdrawn: bool = False) -> None:
        """With `tests_withdrawn`, the outcome of a test is a secret that may be spent only on a purge."""
        _require_reach(op, selection)
        require_well_formed(selection, _FIELDS)
        self.selection = selection
        self.since, self.until = parse_optional_time(selection.since), parse_optional_time(selection.until)
        if self.since is not None and self.until is not None and self.until < self.since:
            raise invalid("until", "is before since")
        self.lost: list[Entry] = []
        """Those that could not be read, and so may or may not pass the tests."""
        self._op = op
        self._tests_withdrawn = tests_withdrawn or op.caller.is_privileged
        self._ids = None if selection.memory_ids is None else frozenset(selection.memory_ids)
        self._is_short_term = None if selection.tier is None else selection.tier == "short_term"
        self._idle_since = parse_optional_time(selection.not_recalled_after)
        self._tested = {test.path[0] for test in tests_of(selection)}
        self._decisions: dict[object, AccessDecision] = {}

    def without_tests(self) -> Selection:
        return self.selection.model_copy(update={"where": None, "where_any": None})

    async def partitions(self) -> list[str]:
        op, selection = self._op, self.selection
        if subject := selection.subject:
            private = reach.private_partition(op.hasher, op.tenant, subject.kind, subject.id)
            may_look = selection.across or reach.acts_for(op.caller, subject.kind, subject.id)
            return [*([private] if may_look else []), reach.shared_partition(op.hasher, op.tenant)]
        own = reach.partitions_of(op.hasher, op.caller)
        if not selection.across:
            return own
        creator = op.caller.context.actor_agent if selection.across == "own_writes" else selection.creator
        read = partial(listing.partitions, tenant=op.tenant, creator=creator, limit=MOST_PARTITIONS + 1)
        if len(found := await op.read(read, heavy=True)) > MOST_PARTITIONS:
            message = f"One call can span at most {MOST_PARTITIONS:,} subjects. Name a subject."
            raise InvalidObjectError(message, {"reason": "too_many_subjects", "limit": MOST_PARTITIONS})
        return sorted({*own, *found})

    async def listed(
        self, after: tuple[int, str] | None = None, *, newest_first: bool = False
    ) -> AsyncIterator[Selected]:
        op, size = self._op, _FIRST_READ
        page = partial(listing.page, tenant=op.tenant, narrowing=await self._narrowing(), now=op.now)
        while True:
            entries = await op.read(partial(page, after=after, limit=size, newest_first=newest_first), heavy=True)
            async for each in self.among(entries):
                yield each
            if len(entries) < size:
                return
            after, size = (entries[-1].created_at, entries[-1].memory_id), min(4 * size, _LARGEST_READ)

    async def among(self, entries: Sequence[Entry]) -> AsyncIterator[Selected]:
        """Those that the selection means, in their order. Content is read a step at a time, and only for tests."""
        step: list[tuple[Entry, AccessDecision]] = []
        size = 0
        for place, entry in enumerate(entries, 1):
            if decision := self._judge(entry):
                step.append((entry, decision))
                size += entry.size
            if step and (len(step) == _ROWS_A_STEP or size >= _BYTES_A_STEP or place == len(entries)):
                for each in await self._sift(step):
                    yield each
                if place < len(entries):
                    await self._op.services.ledger.give_way()
                step, size = [], 0

    async def recalls_of(self, entries: Collection[Entry], most: int = recalls.MOST_COUNTED) -> dict[str, Recalls]:
        count = partial(recalls.of, hasher=self._op.hasher, entries=entries, most=most)
        return await self._op.read(count, heavy=len(entries) > _LIGHT_ROWS)

    def facts(self, found: Selected, recalled: Recalls) -> Json:
        """What a result has beside its view."""
        entry = found.entry
        return {
            "creator": entry.creator,
            "state": entry.state_at(self._op.now),
            "version": entry.version,
            "tier": "short_term" if found.marks.is_short_term else "long_term",
            "is_pinned": found.marks.is_pinned,
            "recall_count": recalled.times,
            **({} if recalled.last_at is None else {"last_recalled_at": format_time(recalled.last_at)}),
        }

    async def _narrowing(self) -> listing.Narrowing:
        op, selection, subject = self._op, self.selection, self.selection.subject
        is_unbounded = self._ids is not None or (selection.across == "tenant" and not subject)
        return listing.Narrowing(
            partitions=None if is_unbounded else await self.partitions(),
            ids=self._ids,
            types=selection.types,
            sensitivities=selection.sensitivities,
            states=selection.states or ["active"],
            scope=selection.scope,
            creator=selection.creator,
            subject_hash=reach.subject_hash(op.hasher, op.tenant, subject.kind, subject.id) if subject else None,
            since=self.since,
            until=self.until,
            confidence_below=selection.confidence_below,
            is_short_term=self._is_short_term,
            is_pinned=selection.is_pinned,
        )

    def _judge(self, entry: Entry) -> AccessDecision | None:
        op = self._op
        if not (reach.can_find(op.caller, entry, self.selection.across == "own_writes") and self._has_labels(entry)):
            return None
        if not reach.is_in_scope_as_agent(op.caller, entry):
            op.event.is_for_subject = False
        labels = _labels_of(entry)
        decision = self._decisions.get(labels) or self._decisions.setdefault(labels, op.decide("view", entry))
        return None if decision.decision == "deny" else decision

    def _has_labels(self, entry: Entry) -> bool:
        wanted, now = self.selection, self._op.now
        state, subject, below = entry.state_at(now), wanted.subject, wanted.confidence_below
        return (
            (state in wanted.states if wanted.states else state == "active" and entry.is_valid_at(now))
            and (self._ids is None or entry.memory_id in self._ids)
            and (subject is None or (subject.kind, subject.id) == (entry.subject_kind, entry.subject_id))
            and wanted.scope in (None, entry.scope)
            and wanted.creator in (None, entry.creator)
            and (wanted.types is None or entry.type in wanted.types)
            and (wanted.sensitivities is None or entry.sensitivity in wanted.sensitivities)
            and (self.since is None or entry.created_at >= self.since)
            and (self.until is None or entry.created_at <= self.until)
            and (below is None or (entry.confidence is not None and entry.confidence < below))
        )

    async def _sift(self, judged: Sequence[tuple[Entry, AccessDecision]]) -> list[Selected]:
        op = self._op
        marked = await op.read(partial(marks.get_many, tenant=op.tenant, ids=[entry.memory_id for entry, _ in judged]))
        found = [Selected(entry, decision, marked.get(entry.memory_id, UNMARKED)) for entry, decision in judged]
        found = [
            each
            for each in found
            if self._is_short_term in (None, each.marks.is_short_term)
            and self.selection.is_pinned in (None, each.marks.is_pinned)
        ]
        if self._idle_since is not None:
            latest = await self.recalls_of([each.entry for each in found], most=1)
            lasts = (latest[each.entry.memory_id].last_at for each in found)
            found = [each for each, last in zip(found, lasts, strict=True) if last is None or last <= self._idle_since]
        return await self._passing_tests(found) if self._tested and found else found

    async def _passing_tests(self, found: Sequence[Selected]) -> list[Selected]:
        op, entries = self._op, [each.entry for each in found]
        memories = await op.load_intact_as(wire_form, entries)
        self.lost += [entry for entry in entries if entry.memory_id not in memories]
        recalled = {} if self._tested.isdisjoint(_RECALL_FIELDS) else await self.recalls_of(entries)
        view = partial(
            render,
            now=op.now,
            adapter=op.services.router.serving,
            if_expired=True,
            if_withdrawn=self._tests_withdrawn,
        )

        def is_passing(each: Selected) -> bool:
            if (memory := memories.get(name := each.entry.memory_id)) is None:
                return False
            result = view(memory, each.entry, each.decision) | self.facts(each, recalled.get(name, Recalls()))
            return passes(self.selection, result)

        return list(filter(is_passing, found))


def _require_reach(op: Operation, selection: Selection) -> None:
    if selection.across and op.caller.identity.subject:
        message = "A credential that is bound to one subject cannot work across subjects."
        raise PolicyDeniedError(message, {"reason": "bound_to_subject"})
    if selection.across == "tenant" and not op.caller.is_privileged:
        raise PolicyDeniedError("Only admins and reviewers can work across a tenant.", {"reason": "role_required"})
