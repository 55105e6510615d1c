"""Finds the audit events that name a subject, blanks them, and restates those that others still need."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from pydantic_core import from_json
from sqlalchemy import bindparam, delete, func, literal_column, null, select, update

from memwarden.protocol import AccessDecision, Json, Link, PolicyContext
from memwarden_adapters.sql.session import Session, Statement, among, matching

from ..audit.audit_log import names_in
from ..audit.events import Event
from ..audit.naming import Name, alias_of
from ..hashing import Hasher
from ..tables import events, tags

_ENDS = ("source_memory_id", "target_memory_id")
_A_PAGE = 1000
_CHARACTERS_A_PAGE = 2_000_000
_SCANNED_A_PAGE = 50_000

_e = events.c
_CANDIDATES = Statement(
    select(_e.sequence, _e.recorded_at, _e.header, _e.details)
    .where(*matching(events, "tenant"), _e.sequence > bindparam("after"), _e.sequence <= bindparam("until"))
    # The two databases share no other search for text that needs no escaping.
    .where(func.replace(_e.details, bindparam("needle"), literal_column("''")) != _e.details)
    .order_by(_e.sequence)
    .limit(bindparam("limit"))
)
_THESE = (_e.tenant == bindparam("of_tenant"), among(_e.sequence, "sequences"))
_INTACT = Statement(select(func.count()).select_from(events).where(*_THESE, _e.details.is_not(None)))
_BLANK = Statement(update(events).where(*_THESE).values(details=null()))
_IS_DIRECT = Statement(select(tags.c.is_direct).where(*matching(tags, "tenant", "tag", "sequence")))
_DROP_TAG = Statement(delete(tags).where(*matching(tags, "tenant", "tag", "sequence")))


class Naming(NamedTuple):
    """A stored event that names the subject."""

    sequence: int
    recorded_at: int
    header: Json
    details: Json


class Eraser:
    def __init__(self, hasher: Hasher, name: Name, memory_ids: Container[str]) -> None:
        """`memory_ids` are those that are erased with the subject, or their aliases."""
        self._hasher = hasher
        self._name = name
        self._memory_ids = memory_ids

    def find(self, session: Session, after: int, until: int) -> tuple[list[Naming], int]:
        """A bounded page of the events that name the subject, and the sequence up to which there are no others."""
        name, until = self._name, min(until, after + _SCANNED_A_PAGE)
        rows = session.all(
            _CANDIDATES, tenant=name.tenant, after=after, until=until, needle=name.in_json, limit=_A_PAGE
        )
        found, characters = [], 0
        for sequence, recorded_at, header, text in rows:
            if self._is_named_in(details := from_json(text)):
                found.append(Naming(sequence, recorded_at, from_json(header), details))
                if (characters := characters + len(text)) > _CHARACTERS_A_PAGE:
                    return found, sequence
        return found, rows[-1][0] if len(rows) == _A_PAGE else until

    def restatements(self, session: Session, found: Iterable[Naming]) -> list[Event]:
        """Copies without the name. Only what an agent did for the subject is of no concern to anybody else."""
        return [
            self.cleared(self._restored(session, event))
            for event in found
            if event.header["role"] != "agent" or not self._name.is_acted_for(event.details["policy_context"])
        ]

    def cleared(self, event: Event) -> Event:
        name, context = self._name, event.context.to_wire()
        return replace(
            event,
            request_id=name.out_of(event.request_id),
            context=PolicyContext.model_validate(name.out_of_context(context)),
            is_for_subject=event.is_for_subject and not name.is_acted_for(context),
            target=self._cleared_id(event.target),
            disclosed={self._cleared_id(memory_id): mode for memory_id, mode in event.disclosed.items()},
            written=list(map(self._cleared_id, event.written)),
            links=[link.model_copy(update={end: self._cleared_id(link[end]) for end in _ENDS}) for link in event.links],
            reason=event.reason and name.out_of(event.reason),
        )

    def _is_named_in(self, details: Json) -> bool:
        name, context = self._name, details["policy_context"]
        if name.is_party_to(context):
            return True
        linked = (link[end] for link in details["links"] for end in _ENDS)
        involved = (details["target"], *details["disclosed"], *details.get("written", ()), *linked)
        theirs = [memory_id for memory_id in involved if self._is_theirs(memory_id)]
        if not theirs:
            return False
        return (
            any(name.out_of_id(memory_id) != memory_id for memory_id in theirs)
            or name.is_in(details["request_id"])
            or name.is_in(details["reason"])
            or name.out_of_context(context) != context
        )

    def _is_theirs(self, memory_id: str) -> bool:
        if memory_id in self._memory_ids or memory_id == self._name.handle:
            return True
        return self._name.is_in(memory_id) and alias_of(memory_id) in self._memory_ids

    def _cleared_id(self, memory_id: str) -> str:
        return self._name.out_of_id(memory_id) if self._is_theirs(memory_id) else memory_id

    def _restored(self, session: Session, event: Naming) -> Event:
        header, details = event.header, event.details
        context = PolicyContext.model_validate(details["policy_context"])
        tag = self._hasher.tag("subject", context.acting_for_subject.kind, context.acting_for_subject.id)
        is_direct = session.first(_IS_DIRECT, tenant=self._name.tenant, tag=tag, sequence=event.sequence)
        return Event(
            recorded_at=event.recorded_at,
            **{field: header[field] for field in ("operation", "action", "role", "policy_version", "backend")},
            **{field: details[field] for field in ("credential", "request_id", "target", "disclosed", "effective_at")},
            context=context,
            decision=AccessDecision.model_validate(header["decision"]),
            is_for_subject=bool(is_direct and is_direct[0]),
            result_count=header["result_count"],
            written=details.get("written", []),
            links=list(map(Link.model_validate, details["links"])),
            reason=" ".join(filter(None, (details["reason"], f"[restates event {event.sequence}]"))),
        )


def are_intact(session: Session, tenant: str, sequences: Sequence[int]) -> bool:
    return session.first(_INTACT, of_tenant=tenant, sequences=session.listed(sequences)) == (len(sequences),)


def blank_events(session: Session, hasher: Hasher, tenant: str, found: Sequence[Naming]) -> None:
    """The same commit must append an erasure's event that lists them. Tags go too, since a guess can be hashed."""
    tag = cache(hasher.tag)
    session.run(_BLANK, of_tenant=tenant, sequences=session.listed(event.sequence for event in found))
    stale = {
        (tenant, tag(*name), event.sequence)
        for event in found
        for name, _ in names_in(event.header, event.details)
        if name[0] != "action"
    }
    session.run_many(_DROP_TAG, sorted(stale))
