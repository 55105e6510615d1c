"""What surrounds every payload: the policy context, errors, and the two envelopes."""

from typing import Generic, Literal, TypeAlias, TypeVar

from ._memory import Level, Subject
from ._wire import Json, Omittable, Text, WireModel

MGP_VERSION = "0.1.1"

Action: TypeAlias = Literal["write", "search", "read", "update", "expire", "revoke", "delete", "purge"]
ErrorCode: TypeAlias = Literal[
    "MGP_INVALID_OBJECT",
    "MGP_UNSUPPORTED_VERSION",
    "MGP_POLICY_DENIED",
    "MGP_SCOPE_VIOLATION",
    "MGP_MEMORY_NOT_FOUND",
    "MGP_TASK_NOT_FOUND",
    "MGP_CONFLICT_UNRESOLVED",
    "MGP_UNSUPPORTED_CAPABILITY",
    "MGP_BACKEND_ERROR",
]
DataT = TypeVar("DataT")


class PolicyContext(WireModel):
    """Who is asking, for whom, and in what setting."""

    actor_agent: Text
    acting_for_subject: Subject
    requested_action: Action
    risk_level: Omittable[Level] = None
    tenant_id: Omittable[Text] = None
    task_id: Omittable[Text] = None
    session_id: Omittable[Text] = None
    task_type: Omittable[Text] = None
    channel: Omittable[Text] = None
    chat_id: Omittable[Text] = None
    data_zone: Omittable[Text] = None
    runtime_id: Omittable[Text] = None
    runtime_instance_id: Omittable[Text] = None
    correlation_id: Omittable[Text] = None
    consent_basis: Omittable[Text] = None
    assertion_origin: Omittable[Text] = None


class ErrorObject(WireModel):
    code: ErrorCode
    message: Text
    details: Omittable[Json] = None


class MGPResponse(WireModel, Generic[DataT]):
    """A successful reply."""

    request_id: Text
    status: Literal["ok"]
    error: None
    data: DataT


class ErrorResponse(WireModel):
    """A failed reply."""

    request_id: Text
    status: Literal["error"]
    error: ErrorObject
    data: None
