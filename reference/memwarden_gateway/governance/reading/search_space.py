"""The memories that one search may find: its partitions, less what is hidden, filtered or denied."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple, Self

from memwarden.protocol import AccessDecision, RetrievalMode
from memwarden_adapters import SearchRequest

from ...ledger.memories import catalog
from ...ledger.memories.catalog import Entry
from ...policy.cedar import MEMORY_LABELS
from ..core import reach
from ..core.operation import Operation
from .adopted_places import adopted_places
from .criteria import Criteria

_labels_of = attrgetter(*MEMORY_LABELS)


class Route(NamedTuple):
    """How the graph led to a memory."""

    passed: tuple[Entry, ...]
    """The memories on the way, from the one that matched the query."""
    entity: str | None
    """The entity of the last hop, unless that followed a link."""


class Match(NamedTuple):
    entry: Entry
    score: float
    decision: AccessDecision
    mode: RetrievalMode
    route: Route | None = None
    parts: Mapping[str, float] = {}
    """Named shares of the score, where the gateway worked it out."""
    tokens: bytes | None = None
    member: str | None = None
    """Behind a router, the one that ranked it highest."""


@dataclass(slots=True)
class SearchSpace:
    op: Operation
    criteria: Criteria
    partitions: list[str]
    hidden: frozenset[str]
    """For the backend, if it will be asked."""
    places: list[str] = field(default_factory=list)
    _decisions: dict[object, AccessDecision] = field(default_factory=dict)

    @classmethod
    async def of(cls, op: Operation, criteria: Criteria, *more_partitions: str) -> Self:
        partitions = list(dict.fromkeys([*(criteria.partitions or _partitions(op, criteria)), *more_partitions]))
        backend = op.services.router.description
        if not (backend.has_search or backend.has_graph):
            return cls(op, criteria, partitions, frozenset())
        hidden = await _hidden_handles(op, criteria, partitions)
        return cls(op, criteria, partitions, hidden, await adopted_places(op, partitions))

    def request(self, limit: int) -> SearchRequest:
        text, places = self.criteria.text, self.places
        return SearchRequest(
            partitions=self.partitions, query=text, limit=limit, hidden=self.hidden, adopted_places=places
        )

    def admit(self, entry: Entry) -> AccessDecision | None:
        return admit(self.op, self.criteria, entry, self._decisions) if entry.partition in self.partitions else None


def admit(
    op: Operation, criteria: Criteria, entry: Entry, known: dict[object, AccessDecision] | None = None
) -> AccessDecision | None:
    """How policy shows the memory, if the caller may find it at all. `known` remembers decisions by labels."""
    if not (reach.can_find(op.caller, entry, criteria.with_own_writes) and criteria.admits(entry, op.now)):
        return None
    known, labels = {} if known is None else known, _labels_of(entry)
    decision = known.get(labels) or known.setdefault(labels, op.decide("view", entry))
    return None if decision.decision == "deny" else decision


def _partitions(op: Operation, criteria: Criteria) -> list[str]:
    subjects = op.caller.subjects
    if subject := criteria.subject:
        subjects = [(subject.kind, subject.id)] if reach.acts_for(op.caller, subject.kind, subject.id) else []
    private = [reach.private_partition(op.hasher, op.tenant, kind, name) for kind, name in subjects]
    shared = [reach.shared_partition(op.hasher, op.tenant)]
    if criteria.scope is None:
        return private + shared
    if criteria.scope in reach.SHARED_SCOPES:
        return shared
    if not private:
        raise reach.other_subject()
    return private


async def _hidden_handles(op: Operation, criteria: Criteria, partitions: list[str]) -> frozenset[str]:
    rows = await op.read(lambda session: catalog.conditional(session, op.tenant, partitions, op.now))
    hidden = {
        row.handle
        for row in rows
        if (row.is_out_of_date and not criteria.include_expired) or not reach.is_within_binding(op.caller, row.bound_to)
    }
    if restricted := [row.memory_id for row in rows if row.sensitivity == "restricted" and row.handle not in hidden]:
        entries = await op.entries(restricted)
        hidden.update(entry.handle for entry in entries.values() if op.decide("view", entry).decision == "deny")
    return frozenset(hidden)
