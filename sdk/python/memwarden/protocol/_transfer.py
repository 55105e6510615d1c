"""Moving memories in bulk, and the tasks that do it in the background."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from ._envelope import ErrorObject
from ._memory import Memory, MergeHint
from ._wire import Count, Json, Omittable, Positive, Text, Timestamp, WireModel

ExecutionMode: TypeAlias = Literal["sync", "async"]
TaskStatus: TypeAlias = Literal["pending", "running", "completed", "failed", "cancelled"]
_Amount: TypeAlias = Annotated[float, Field(ge=0)]


class ExportPayload(WireModel):
    include_inactive: Omittable[bool] = None
    limit: Omittable[Positive] = None
    pagination_token: Omittable[Text] = None
    execution_mode: Omittable[ExecutionMode] = None
    timeout_ms: Omittable[Count] = None


class ExportPage(WireModel):
    memories: list[Memory]
    next_token: Omittable[str] = None


class SyncPayload(ExportPayload):
    cursor: Omittable[Text] = None


class SyncPage(ExportPage):
    """MGP lets `cursor` be absent. Memwarden always sends it."""

    cursor: Omittable[str] = None


class ImportPayload(WireModel):
    memories: Annotated[list[Memory], Field(min_length=1)]
    merge_hint: Omittable[MergeHint] = None
    execution_mode: Omittable[ExecutionMode] = None
    timeout_ms: Omittable[Count] = None


class ImportResult(WireModel):
    memory_ids: list[Text]
    written_count: Count


class Task(WireModel):
    """An export, import or sync that runs in the background. `result` is what its reply's `data` would have been."""

    task_id: Text
    operation: Literal["export", "import", "sync"]
    status: TaskStatus
    request_id: Text
    created_at: Timestamp
    updated_at: Timestamp
    progress: Count | _Amount
    total: Count | _Amount
    result: Json | None
    error: ErrorObject | None
    message: Omittable[Text] = None


class TaskReply(WireModel):
    task: Task


class TaskRequest(WireModel):
    request_id: Text
    task_id: Text


class CancelTaskRequest(TaskRequest):
    reason: Omittable[Text] = None


class TenantsQuery(WireModel):
    limit: Omittable[Positive] = None
    pagination_token: Omittable[Text] = None


class TenantSize(WireModel):
    tenant_id: Text
    memories: Count


class TenantsPage(WireModel):
    tenants: list[TenantSize]
    next_token: Omittable[str] = None
