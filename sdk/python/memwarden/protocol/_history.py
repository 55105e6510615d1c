"""A memory's versions and lineage, and recovery from a bad run."""

from typing import Any, Literal

from pydantic import ConfigDict

from ._audit import Link
from ._endpoint import PRIVILEGED, Endpoint
from ._memory import MemoryState, Source, Subject, View
from ._wire import Count, Json, Omittable, Positive, Text, Timestamp, WireModel


class _Paged(WireModel):
    limit: Omittable[Positive] = None
    pagination_token: Omittable[str] = None


class HistoryQuery(_Paged):
    memory_id: Text


class MemoryVersion(WireModel):
    """One version, and who stored it. It has no view if its content is damaged."""

    version: Positive
    stored_at: Timestamp
    writer: Text
    session_id: Omittable[Text] = None
    task_id: Omittable[Text] = None
    is_quarantined: bool
    view: Omittable[View] = None


class HistoryPage(WireModel):
    memory_id: Text
    state: MemoryState
    current_version: Positive
    versions: list[MemoryVersion]
    next_token: Omittable[str] = None


class LineageQuery(HistoryQuery):
    depth: Omittable[Positive] = None


class LineageLink(Link):
    """A link, and the state of the memory at its far end."""

    direction: Literal["earlier", "later"]
    depth: Positive
    state: MemoryState


class LineagePage(WireModel):
    links: list[LineageLink]
    next_token: Omittable[str] = None


class RollbackPayload(WireModel):
    memory_id: Text
    version: Positive
    expected_version: Omittable[Positive] = None
    reason: Omittable[str] = None


class EditPayload(WireModel):
    memory_id: Text
    expected_version: Positive
    content: Omittable[Json] = None
    """Replaces the content whole, so a key that it lacks is removed."""
    patch: Omittable[Json] = None
    """As an update's, for the other fields."""


class EditResult(WireModel):
    memory_id: Text
    version: Positive


class ReinstatePayload(WireModel):
    memory_id: Text
    version: Omittable[Positive] = None
    clear_ttl: Omittable[bool] = None
    supersede: Omittable[bool] = None
    reason: Omittable[str] = None


class RestoredView(View):
    """The memory, and the number of the version that is now current."""

    version: Positive


class RecoverySelector(WireModel):
    """Selects the versions that meet every field. `run` is a session or task id; the times are those of storing."""

    model_config = ConfigDict(json_schema_extra={"minProperties": 1})

    writer: Omittable[Text] = None
    source: Omittable[Source] = None
    run: Omittable[Text] = None
    since: Omittable[Timestamp] = None
    until: Omittable[Timestamp] = None


class RecoverPayload(_Paged):
    selector: RecoverySelector
    apply: Omittable[bool] = None
    reason: Omittable[str] = None


class RecoveryItem(WireModel):
    """What a recovery did, or would do, to one memory."""

    memory_id: Text
    cause: Literal["selected", "derived", "superseded"]
    outcome: Literal["quarantined", "rolled_back", "reinstated", "skipped"]
    earlier_state: MemoryState
    reason: Omittable[Text] = None
    good_version: Omittable[Positive] = None
    undo: Omittable[Text] = None
    preview: Omittable[Text] = None


class Exposure(WireModel):
    """An agent that was shown bad content while it acted for one subject."""

    agent: Text
    subject: Subject
    count: Positive
    memory_count: Positive
    last_shown_at: Timestamp


class Recovery(WireModel):
    """A dry run has no id. `counts` is by outcome."""

    status: Literal["dry_run", "applying", "applied", "undoing", "undone"]
    recovery_id: Omittable[Text] = None
    started_at: Omittable[Timestamp] = None
    started_by: Omittable[Text] = None
    reason: Omittable[str] = None
    selected_by: list[Text]
    counts: dict[str, Count]


class RecoveryReport(Recovery):
    """Only the first page has `shown_to`."""

    memories: list[RecoveryItem]
    is_truncated: bool
    shown_to: Omittable[list[Exposure]] = None
    next_token: Omittable[str] = None


class RecoveryQuery(_Paged):
    recovery_id: Text


class RecoveriesQuery(_Paged):
    pass


class RecoveriesPage(WireModel):
    recoveries: list[Recovery]
    next_token: Omittable[str] = None


class UndoRecoveryPayload(WireModel):
    recovery_id: Text
    reason: Omittable[str] = None


class NotRestored(WireModel):
    memory_id: Text
    reason: Text


class UndoRecoveryResult(WireModel):
    """`skipped` is one page at most. The recovery's report has the rest."""

    recovery_id: Text
    restored_count: Count
    skipped_count: Count
    skipped: list[NotRestored]


_MEMORY, _RECOVERY = {"memory_id": "mem_1"}, {"recovery_id": "rec_1"}

HISTORY = Endpoint("ext/history", "read", HistoryQuery, HistoryPage, "List a memory's versions", example=_MEMORY)
LINEAGE = Endpoint("ext/lineage", "read", LineageQuery, LineagePage, "Follow a memory's links", example=_MEMORY)
ROLLBACK = Endpoint(
    "ext/rollback",
    "update",
    RollbackPayload,
    RestoredView,
    "Make an earlier version current",
    example={**_MEMORY, "version": 1},
)
EDIT = Endpoint(
    "ext/edit",
    "update",
    EditPayload,
    EditResult,
    "Change a memory, unless it has changed since the given version",
    roles=PRIVILEGED,
    example={**_MEMORY, "expected_version": 1, "content": {"statement": "Ana likes green tea"}},
)
REINSTATE = Endpoint(
    "ext/reinstate",
    "update",
    ReinstatePayload,
    RestoredView,
    "Make an expired, revoked or deleted memory active",
    roles=PRIVILEGED,
    example=_MEMORY,
)
RECOVER = Endpoint(
    "ext/recover",
    "revoke",
    RecoverPayload,
    RecoveryReport,
    "Find, and quarantine, what a bad run stored",
    roles=PRIVILEGED,
    example={"selector": {"run": "session-1"}},
)
LIST_RECOVERIES = Endpoint(
    "ext/recover/list", "read", RecoveriesQuery, RecoveriesPage, "List recoveries, newest first", roles=PRIVILEGED
)
GET_RECOVERY = Endpoint(
    "ext/recover/get",
    "read",
    RecoveryQuery,
    RecoveryReport,
    "Read what a recovery did",
    roles=PRIVILEGED,
    example=_RECOVERY,
)
UNDO_RECOVERY = Endpoint(
    "ext/recover/undo",
    "update",
    UndoRecoveryPayload,
    UndoRecoveryResult,
    "Take a recovery back",
    roles=PRIVILEGED,
    example=_RECOVERY,
)

ENDPOINTS: tuple[Endpoint[Any], ...] = (
    HISTORY,
    LINEAGE,
    ROLLBACK,
    EDIT,
    REINSTATE,
    RECOVER,
    LIST_RECOVERIES,
    GET_RECOVERY,
    UNDO_RECOVERY,
)
