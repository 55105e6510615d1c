"""Reads a search's payload and its intent, which overlap, into one set of criteria."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from memwarden.protocol import IntentType, Json, RecallIntent, Scope, SearchPayload, Subject, TimeScope
from memwarden_adapters.calling import DEADLINE_SECONDS
from memwarden_adapters.text.analysis import Analyser, Clause

from ...clock import parse_optional_time
from ...contract.problems import invalid, over_limit
from ...ledger.memories.catalog import Entry
from ...settings import Settings

T = TypeVar("T")

_DEFAULT_LIMIT = 10
_FAVOURED_TYPES = {
    "fact_lookup": "semantic_fact",
    "semantic_lookup": "semantic_fact",
    "preference_lookup": "preference",
    "relationship_lookup": "relationship",
    "episodic_lookup": "episodic_event",
}
_DISFAVOUR = 0.8
_NO_INTENT = RecallIntent.model_construct(query_text="")
_ANY_TIME = TimeScope.model_construct()


@dataclass(slots=True, kw_only=True)
class Criteria:
    """Its `repr` identifies the query to page tokens, so what may change between pages is left out of that."""

    text: str
    intent_type: IntentType
    subject: Subject | None
    scope: Scope | None
    types: list[str] | None
    since: int | None
    until: int | None
    include_expired: bool
    clauses: Sequence[Clause] = field(repr=False)
    limit: int = field(repr=False)
    token: str | None = field(repr=False)
    deadline_seconds: float = field(repr=False)
    effective_intent: Json | None = field(repr=False)
    partitions: list[str] | None = field(default=None, repr=False)
    """In place of the caller's own."""
    with_own_writes: bool = field(default=False, repr=False)

    def admits(self, entry: Entry, now: int) -> bool:
        state = entry.state_at(now)
        return (
            (state in ("active", "expired") if self.include_expired else state == "active" and entry.is_valid_at(now))
            and (self.subject is None or (self.subject.kind, self.subject.id) == (entry.subject_kind, entry.subject_id))
            and self.scope in (None, entry.scope)
            and (self.types is None or entry.type in self.types)
            and (self.since is None or entry.created_at >= self.since)
            and (self.until is None or entry.created_at <= self.until)
        )

    def weight_of(self, entry: Entry) -> float:
        return 1.0 if _FAVOURED_TYPES.get(self.intent_type, entry.type) == entry.type else _DISFAVOUR


def read_criteria(payload: SearchPayload, settings: Settings, analyser: Analyser) -> Criteria:
    intent = payload.intent or _NO_INTENT
    words = [intent.query_text, payload.query or "", *(intent.keywords or ())]
    text = "\n".join(dict.fromkeys(filter(None, words)))
    if len(text) > settings.max_query_chars:
        raise over_limit("payload.intent", "max_query_chars", settings.max_query_chars, "characters")
    time_scope = intent.time_scope or _ANY_TIME
    since, until = parse_optional_time(time_scope.since), parse_optional_time(time_scope.until)
    if since is not None and until is not None and until < since:
        raise invalid("payload.intent.time_scope.until", "is before since")
    subject, scope = _agreed("subject", payload.subject, intent.subject), _agreed("scope", payload.scope, intent.scope)
    type_lists = [set(types) for types in (payload.types, intent.target_memory_types) if types]
    types = sorted(set.intersection(*type_lists)) if type_lists else None
    limit = min(min(filter(None, (payload.limit, intent.top_k)), default=_DEFAULT_LIMIT), settings.max_page_size)
    timeout_ms = min(filter(None, (payload.timeout_ms, intent.timeout_ms, int(DEADLINE_SECONDS * 1000))))
    intent_type = intent.intent_type or "free_text"
    effective: Json = intent.to_wire() if payload.intent else {"query_text": payload.query}
    applied = {"intent_type": intent_type, "scope": scope, "target_memory_types": types or None, "top_k": limit}
    effective |= applied | {"subject": subject and subject.to_wire()}
    return Criteria(
        text=text,
        clauses=analyser.parse_query(text),
        intent_type=intent_type,
        subject=subject,
        scope=scope,
        types=None if types is None else list(types),
        since=since,
        until=until,
        include_expired=bool(time_scope.include_expired),
        limit=limit,
        # A client that pages sets the payload's token, and may leave its first one in the intent.
        token=payload.pagination_token or intent.pagination_token,
        deadline_seconds=timeout_ms / 1000,
        effective_intent={name: value for name, value in effective.items() if value is not None} if text else None,
    )


def _agreed(name: str, in_payload: T | None, in_intent: T | None) -> T | None:
    if in_payload and in_intent and in_payload != in_intent:
        raise invalid(f"payload.intent.{name}", f"differs from payload.{name}")
    return in_payload or in_intent
