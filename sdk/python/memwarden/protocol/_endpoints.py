"""The table of enveloped operations, from which the client, the routes and the schemas are all built."""

from typing import Any

from . import (
    _access,
    _backends,
    _explaining,
    _finding,
    _history,
    _oversight,
    _procedures,
    _proof,
    _review,
    _subjects,
    _tending,
)
from ._audit import AuditPage, AuditQuery, AuditTail, AuditTailQuery
from ._changes import (
    BatchPayload,
    BatchResult,
    DeletePayload,
    ExpirePayload,
    GetPayload,
    PurgePayload,
    PurgeResult,
    RevokePayload,
    TransitionResult,
    UpdatePayload,
    WritePayload,
    WriteResult,
)
from ._endpoint import WRITERS, Endpoint
from ._graph import NeighborsPage, NeighborsPayload
from ._memory import View
from ._search import SearchPage, SearchPayload
from ._transfer import (
    CancelTaskRequest,
    ExportPage,
    ExportPayload,
    ImportPayload,
    ImportResult,
    SyncPage,
    SyncPayload,
    TaskReply,
    TaskRequest,
    TenantsPage,
    TenantsQuery,
)
from ._turns import TurnSearchPage, TurnSearchPayload

WRITE = Endpoint("write", "write", WritePayload, WriteResult, "Store a memory or a candidate")
WRITE_BATCH = Endpoint("write/batch", "write", BatchPayload, BatchResult, "Store several, each with its own outcome")
SEARCH = Endpoint("search", "search", SearchPayload, SearchPage, "Find memories by their text")
GET = Endpoint("get", "read", GetPayload, View, "Read one memory")
UPDATE = Endpoint("update", "update", UpdatePayload, View, "Patch an active memory")
EXPIRE = Endpoint("expire", "expire", ExpirePayload, TransitionResult, "Mark a memory as out of date")
REVOKE = Endpoint("revoke", "revoke", RevokePayload, TransitionResult, "Withdraw a memory from use")
DELETE = Endpoint("delete", "delete", DeletePayload, TransitionResult, "Replace a memory with a tombstone")
PURGE = Endpoint("purge", "purge", PurgePayload, PurgeResult, "Destroy a memory, its history and its derivatives")
AUDIT_QUERY = Endpoint("audit/query", "read", AuditQuery, AuditPage, "Read audit events, oldest first")
AUDIT_TAIL = Endpoint("ext/audit/tail", "read", AuditTailQuery, AuditTail, "Read the newest audit events in full")
EXPORT = Endpoint("export", "read", ExportPayload, ExportPage, "Read every memory, a page at a time", can_be_task=True)
IMPORT = Endpoint("import", "write", ImportPayload, ImportResult, "Store many, or none", can_be_task=True)
SYNC = Endpoint("sync", "read", SyncPayload, SyncPage, "Read what has changed since a cursor", can_be_task=True)
TENANTS = Endpoint("ext/tenants", "read", TenantsQuery, TenantsPage, "List the tenants", roles=("admin",))
NEIGHBORS = Endpoint("ext/graph/neighbors", "read", NeighborsPayload, NeighborsPage, "Walk the edges of the graph")
TURN_SEARCH = Endpoint(
    "ext/search",
    "search",
    TurnSearchPayload,
    TurnSearchPage,
    "Find memories, with the turns around each",
    roles=WRITERS,
    example={"query": "tea", "turns_before": 2, "turns_after": 2},
)

ENDPOINTS: tuple[Endpoint[Any], ...] = (
    WRITE,
    WRITE_BATCH,
    SEARCH,
    GET,
    UPDATE,
    EXPIRE,
    REVOKE,
    DELETE,
    PURGE,
    AUDIT_QUERY,
    AUDIT_TAIL,
    EXPORT,
    IMPORT,
    SYNC,
    TENANTS,
    NEIGHBORS,
    TURN_SEARCH,
    *_access.ENDPOINTS,
    *_explaining.ENDPOINTS,
    *_review.ENDPOINTS,
    *_history.ENDPOINTS,
    *_subjects.ENDPOINTS,
    *_proof.ENDPOINTS,
    *_backends.ENDPOINTS,
    *_finding.ENDPOINTS,
    *_oversight.ENDPOINTS,
    *_tending.ENDPOINTS,
    *_procedures.ENDPOINTS,
)

# These have no envelope: the payload is the whole body.
GET_TASK = Endpoint("tasks/get", "read", TaskRequest, TaskReply, "Read a task's progress and result")
CANCEL_TASK = Endpoint("tasks/cancel", "update", CancelTaskRequest, TaskReply, "Stop a task that has not finished")
TASK_ENDPOINTS = (GET_TASK, CANCEL_TASK)
