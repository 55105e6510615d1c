"""Puts each foreign record to the rules of a write, and says why one cannot be adopted."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from memwarden import InvalidObjectError
from memwarden.protocol import Memory, Subject
from memwarden.protocol._backends import AdoptionItem, AdoptionQuery
from memwarden_adapters.adoption import Foreign

from ....clock import parse_time
from ....contract.validation import conform, read_request
from ....contract.values import check_values
from ....ledger.audit.naming import Name
from ....ledger.erasure import erasures
from ....ledger.memories import adoptions
from ....ledger.memories.catalog import Entry
from ...content.adopted import Labels, adopted_body, adopted_memory
from ...core.describing import describe
from ...core.operation import REVIEW_REQUIRED, Operation
from ...writing.screening import screen
from ...writing.versions import checked_body

# Every one is private, so that an adopted record is in its subject's own partition.
_SCOPES = ("agent", "session", "task")


class Candidate(NamedTuple):
    foreign: Foreign
    entry: Entry
    item: AdoptionItem


class _Skipped(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason


class Judge:
    """The commit depends on all that it reads, so a purge, an erasure or another adoption cannot slip in between."""

    def __init__(self, op: Operation, query: AdoptionQuery, member: str) -> None:
        self._op = op
        self._query = query
        self._member = member
        self._is_erased: dict[str, bool] = {}
        self._ids: set[str] = set()

    async def judge(self, listed: Sequence[Foreign]) -> tuple[list[AdoptionItem], list[Candidate]]:
        op, owners = self._op, set(self._query.owners or ())
        chosen = {
            adoptions.record_of(op.hasher, foreign): foreign
            for foreign in listed
            if not owners or (foreign.owner in owners if foreign.owner else self._query.unowned_subject)
        }
        adopters = await op.rely_on(partial(adoptions.adopters, records=chosen))
        items, candidates = [], []
        for record, foreign in chosen.items():
            await op.services.ledger.give_way()
            item = AdoptionItem(memory_id=foreign.memory_id, outcome="adoptable")
            items.append(item)
            try:
                item.subject = self._subject_of(foreign)
                await self._require_never_ended(foreign.memory_id, item.subject, adopters.get(record))
                if record in adopters:
                    item.outcome = "already_adopted"
                else:
                    candidates.append(Candidate(foreign, await self._entry_for(foreign, item.subject), item))
            except _Skipped as skipped:
                item.outcome, item.reason = "skipped", skipped.reason
            except InvalidObjectError as error:
                item.outcome = "skipped"
                item.reason = "over_limit" if error.details.get("reason") == "over_limit" else "invalid"
        return items, candidates

    def _subject_of(self, foreign: Foreign) -> Subject:
        settings = self._op.services.settings
        check_values({"memory_id": foreign.memory_id, "ref": foreign.handle + foreign.place}, settings)
        if foreign.owner:
            return read_request(Subject, {"kind": foreign.owner_kind, "id": foreign.owner}, settings)
        if self._query.unowned_subject is None:
            raise _Skipped("no_owner")
        return self._query.unowned_subject

    async def _require_never_ended(self, memory_id: str, subject: Subject, adopter: str | None) -> None:
        op, handle = self._op, Name(self._op.hasher, self._op.tenant, subject).handle
        if adopter not in (None, op.tenant):
            raise _Skipped("other_tenant")
        if handle not in self._is_erased:
            self._is_erased[handle] = await op.rely_on(lambda session: bool(erasures.get(session, op.tenant, handle)))
        if self._is_erased[handle]:
            raise _Skipped("subject_erased")
        if await op.was_purged(memory_id):
            raise _Skipped("purged")

    async def _entry_for(self, foreign: Foreign, subject: Subject) -> Entry:
        op, router = self._op, self._op.services.router
        if foreign.memory_id in self._ids or await op.entry(foreign.memory_id):
            raise _Skipped("id_taken")
        labels = self._labels(foreign, subject)
        if not foreign.text.strip():
            raise _Skipped("empty")
        check_values(wire := adopted_memory(labels, foreign.text), op.services.settings)
        memory = conform(Memory, wire)
        # The backend would go on holding what a write would have had replaced.
        if screen(op, memory) is not memory:
            raise _Skipped("holds_credential")
        checked_body(op, memory)
        body = adopted_body(labels, foreign.text)
        entry = describe(op, memory)._replace(
            backend=router.serving,
            handle=router.handle_in(self._member, foreign.handle),
            body_hash=op.services.content.hash_of(body),
            size=len(body),
        )
        if (decision := op.decide("write", entry)).decision == "deny":
            raise _Skipped(REVIEW_REQUIRED if decision.reason_code == REVIEW_REQUIRED else "policy_denied")
        self._ids.add(foreign.memory_id)
        return entry

    def _labels(self, foreign: Foreign, subject: Subject) -> Labels:
        query, created_at = self._query, _instant(foreign.created_at) if foreign.created_at else self._op.now
        return Labels(
            memory_id=foreign.memory_id,
            subject_kind=subject.kind,
            subject_id=subject.id,
            scope=subject.kind if subject.kind in _SCOPES else "user",
            type=query.type or "semantic_fact",
            sensitivity=query.sensitivity or "internal",
            created_at=created_at,
            expires_at=max(_instant(foreign.expires_at), created_at) if foreign.expires_at else None,
        )


def _instant(moment: datetime) -> int:
    return parse_time(moment.replace(tzinfo=moment.tzinfo or UTC).isoformat())
