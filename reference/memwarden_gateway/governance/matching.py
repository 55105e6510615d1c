"""Gets a search's matches from the backend, and believes only those that the catalog confirms."""

from collections.abc import Callable
from typing import NamedTuple

from memwarden.protocol import AccessDecision, RetrievalMode
from memwarden_adapters import SearchRequest

from ..ledger import catalog
from ..ledger.catalog import Entry
from . import reach
from .criteria import Criteria
from .operation import Operation

_RACE_RETRIES = 2


class Match(NamedTuple):
    entry: Entry
    score: float
    decision: AccessDecision
    mode: RetrievalMode


async def find_matches(op: Operation, criteria: Criteria, skipped: int, skip: Callable[[Entry], bool]) -> list[Match]:
    """Returns one more than the limit if there are more, best first. About `skipped` hits are known to be skipped."""

    def judge(entry: Entry, score: float, mode: RetrievalMode) -> Match | None:
        if not (reach.can_find(op.caller, entry) and criteria.admits(entry, op.now)) or skip(entry):
            return None
        decision = op.decide("view", entry)
        return None if decision.decision == "deny" else Match(entry, score, decision, mode)

    if criteria.intent_type == "direct_lookup":
        named = await op.read(lambda session: catalog.get(session, op.tenant, criteria.text))
        if named and (match := judge(named, 1.0, "direct_lookup")):
            return [match]

    router, partitions = op.services.router, _partitions(op, criteria)
    mode, hidden = router.description.retrieval_mode, await _hidden_handles(op, criteria, partitions)
    wanted, race_retries = criteria.limit + 1, _RACE_RETRIES
    depth = wanted + skipped
    while True:
        request = SearchRequest(partitions=partitions, query=criteria.text, limit=depth, hidden=hidden)
        hits = await router.search(request, criteria.deadline_seconds)
        entries = await op.entries([hit.memory_id for hit in hits])
        current = {
            hit.memory_id: (entry, hit.score)
            for hit in hits
            if (entry := entries.get(hit.memory_id)) and entry.handle == hit.handle and entry.partition in partitions
        }
        # A hit on another version means that the memory was changing. Its new version may match too.
        if race_retries and any(e.backend == router.serving for key, e in entries.items() if key not in current):
            race_retries -= 1
            continue
        judged = (judge(entry, score * criteria.weight_of(entry), mode) for entry, score in current.values())
        matches = sorted(filter(None, judged), key=lambda match: -match.score)[:wanted]
        if len(hits) < depth:
            return matches
        if len(matches) == wanted and matches[-1].score >= hits[-1].score * criteria.greatest_weight:
            return matches
        depth *= 4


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
