"""All that is held on a person: access, erasure and legal holds."""

from typing import Any, Final, Literal, TypeAlias

from pydantic import ConfigDict

from ._endpoint import Endpoint, Role
from ._envelope import Action
from ._memory import Memory, ReturnMode, Subject
from ._review import Review
from ._wire import Count, Json, Omittable, Positive, Text, Timestamp, WireModel, exactly_one_of

Reach: TypeAlias = Literal["bytes_gone", "deleted_at_backend", "pending"]

RECEIPT = "erasure receipt"
"""The purpose under which a receipt is signed."""
RECEIPT_FORMAT: Final = 1


class SubjectExportQuery(WireModel):
    subject: Subject
    only: Omittable[Literal["memories", "versions", "held", "queued", "accesses"]] = None
    limit: Omittable[Positive] = None
    pagination_token: Omittable[Text] = None


class EarlierVersion(WireModel):
    version: Positive
    stored_at: Timestamp
    writer: Text
    memory: Memory


class QueuedMemory(WireModel):
    task_id: Text
    memory: Memory


class SubjectAccess(WireModel):
    """An audit event, with only this subject's memories in it."""

    sequence: Positive
    timestamp: Timestamp
    operation: Text
    action: Action
    decision: Text
    role: Text
    agent: Text
    acting_for: Subject
    memory_ids: list[Text]
    disclosed: dict[str, ReturnMode]


class SubjectExportPage(WireModel):
    memories: list[Memory]
    versions: list[EarlierVersion]
    held: list[Review]
    queued: list[QueuedMemory]
    accesses: list[SubjectAccess]
    next_token: Omittable[str] = None


class ErasureRequest(WireModel):
    subject: Subject
    dry_run: Omittable[bool] = None
    reason: Omittable[Text] = None


class ErasureCounts(WireModel):
    memories: Count
    derived_memories: Count
    versions: Count
    held_requests: Count
    queued_memories: Count
    tasks: Count
    keys: Count
    events: Count


class BackendReach(WireModel):
    backend: Text
    reach: Reach
    detail: Text


class ErasureResult(WireModel):
    status: Literal["dry_run", "complete", "pending"]
    counts: ErasureCounts
    derived: list[Text]
    legal_holds: Omittable[list[Text]] = None
    backends: Omittable[list[BackendReach]] = None
    receipt: Omittable[Json] = None


class ChainAnchor(WireModel):
    """The audit event that hid the subject."""

    sequence: Positive
    hash: Text
    target: Text


class ErasureReceipt(WireModel):
    """The `document` of a signed receipt."""

    format: Literal[1]
    tenant: Text
    subject: Subject
    issued_at: Timestamp
    status: Literal["complete", "pending"]
    counts: ErasureCounts
    backends: list[BackendReach]
    audit_event: ChainAnchor
    out_of_reach: list[Text]


class HoldPlacement(WireModel):
    model_config = ConfigDict(json_schema_extra=exactly_one_of("subject", "memory_id"))

    subject: Omittable[Subject] = None
    memory_id: Omittable[Text] = None
    reason: Text


class LegalHold(WireModel):
    hold_id: Text
    subject: Omittable[Subject] = None
    memory_id: Omittable[Text] = None
    reason: Text
    placed_at: Timestamp
    credential: Text


class HoldQuery(WireModel):
    limit: Omittable[Positive] = None
    pagination_token: Omittable[Text] = None


class HoldPage(WireModel):
    holds: list[LegalHold]
    next_token: Omittable[str] = None


class HoldRelease(WireModel):
    hold_id: Text
    reason: Omittable[Text] = None


_ADMIN: tuple[Role, ...] = ("admin",)
_SOMEONE = {"subject": {"kind": "user", "id": "user_1"}}

EXPORT_SUBJECT = Endpoint(
    "ext/subject/export",
    "read",
    SubjectExportQuery,
    SubjectExportPage,
    "Give all that is held on a subject, and who read it",
    roles=_ADMIN,
    example=_SOMEONE,
)
ERASE_SUBJECT = Endpoint(
    "ext/subject/erase",
    "purge",
    ErasureRequest,
    ErasureResult,
    "Erase a subject, and give a signed receipt",
    roles=_ADMIN,
    example={**_SOMEONE, "dry_run": True},
)
PLACE_HOLD = Endpoint(
    "ext/hold/place",
    "update",
    HoldPlacement,
    LegalHold,
    "Keep a subject or a memory from being purged",
    roles=_ADMIN,
    example={**_SOMEONE, "reason": "Case 17"},
)
LIST_HOLDS = Endpoint("ext/hold/list", "read", HoldQuery, HoldPage, "List legal holds, oldest first", roles=_ADMIN)
RELEASE_HOLD = Endpoint(
    "ext/hold/release",
    "update",
    HoldRelease,
    LegalHold,
    "End a legal hold",
    roles=_ADMIN,
    example={"hold_id": "hold_1"},
)

ENDPOINTS: tuple[Endpoint[Any], ...] = (EXPORT_SUBJECT, ERASE_SUBJECT, PLACE_HOLD, LIST_HOLDS, RELEASE_HOLD)
