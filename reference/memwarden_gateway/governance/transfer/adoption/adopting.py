"""The adopt operation: one page of a backend's foreign records, in one commit that writes nothing to the backend.

It makes no intent and owes no removal, so however it fails, the reconciler has nothing to clean away.
"""

from collections import defaultdict
from functools import partial

from memwarden import UnsupportedCapabilityError
from memwarden.protocol._backends import AdoptionItem, AdoptionPage, AdoptionQuery
from memwarden_adapters import Adapter
from memwarden_adapters.adoption import Adoptable, foreign_body, place_in
from memwarden_adapters.calling import call_backend
from memwarden_adapters.sql.session import Session

from ....contract.problems import invalid
from ....ledger.memories import adoptions
from ...core import tokens
from ...core.operation import Operation
from ...core.replay import canonical_json
from .judging import Candidate, Judge

_DEFAULT_LIMIT = 100
# A hosted backend may fetch one record a request, and each call has a deadline.
_FETCHED_A_CALL = 25


async def adopt(op: Operation, query: AdoptionQuery) -> AdoptionPage:
    op.event.is_for_subject = False
    decision = op.require("export")
    if query.dry_run:
        op.event.action, op.event.decision = "read", decision.model_copy(update={"reason_code": "dry_run"})
    name, member = _chosen_member(op, query.backend)
    assert isinstance(member, Adoptable)
    op.event.backend = name
    asked = canonical_json({**query.to_wire(), "backend": name, "limit": None, "pagination_token": None})
    token = query.pagination_token
    cursor = tokens.place_in(op, token, asked) if token else None
    page = await call_backend(name, member.foreign(cursor, op.page_size(query.limit or _DEFAULT_LIMIT)))

    items, candidates = await Judge(op, query, name).judge(page.records)
    if not query.dry_run:
        unchanged = await _still_as_listed(name, member, candidates)
        _take(op, name, unchanged)
        for candidate in candidates:
            _settle(candidate.item, is_taken=op.draft.has_changed(candidate.entry.memory_id))
    op.event.result_count = len(candidates) if query.dry_run else len(op.event.written)
    next_token = tokens.token_at(op, page.cursor, asked)
    return AdoptionPage(backend=name, items=items, listed=len(page.records), total=page.total, next_token=next_token)


def _chosen_member(op: Operation, name: str | None) -> tuple[str, Adapter]:
    members = op.services.router.members()
    if name and name not in members:
        raise invalid("payload.backend", f"is not one of {', '.join(members)}")
    named = [name] if name else list(members)
    able = [each for each in named if isinstance(members[each], Adoptable)]
    if not able:
        message = f"No records can be adopted from {' or '.join(named)}: its adapter cannot list them."
        raise UnsupportedCapabilityError(message, {"reason": "cannot_adopt"})
    if len(able) > 1:
        raise invalid("payload.backend", f"is required, to choose between {' and '.join(able)}")
    return able[0], members[able[0]]


async def _still_as_listed(name: str, member: Adapter, candidates: list[Candidate]) -> list[Candidate]:
    """What is adopted must be readable at once, as a write is."""
    by_partition: dict[str, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_partition[candidate.entry.partition].append(candidate)
    unchanged = []
    for partition, group in by_partition.items():
        for start in range(0, len(group), _FETCHED_A_CALL):
            batch = group[start : start + _FETCHED_A_CALL]
            bodies = await call_backend(name, member.fetch(partition, [each.foreign.handle for each in batch]))
            unchanged += [each for each in batch if bodies.get(each.foreign.handle) == foreign_body(each.foreign.text)]
    return unchanged


def _take(op: Operation, name: str, candidates: list[Candidate]) -> None:
    for candidate in candidates:
        op.draft.put(candidate.entry)
        op.event.written.append(candidate.entry.memory_id)
    if candidates:
        op.on_commit(partial(_record, op, name, candidates))


def _record(op: Operation, name: str, candidates: list[Candidate], session: Session, _: int) -> None:
    adoptions.claim(session, op.tenant, (adoptions.record_of(op.hasher, each.foreign) for each in candidates))
    places = {(each.entry.partition, place_in(name, each.foreign.place)) for each in candidates}
    adoptions.add_places(session, op.tenant, places)


def _settle(item: AdoptionItem, *, is_taken: bool) -> None:
    item.outcome, item.reason = ("adopted", None) if is_taken else ("skipped", "changed_meanwhile")
