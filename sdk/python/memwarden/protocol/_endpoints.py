"""The table of enveloped operations, from which the client, the routes and the schemas are all built."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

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
from ._envelope import Action
from ._memory import View
from ._search import SearchPage, SearchPayload
from ._wire import WireModel

ResultT = TypeVar("ResultT", bound=WireModel, covariant=True)


@dataclass(frozen=True, eq=False)
class Endpoint(Generic[ResultT]):
    name: str
    action: Action
    payload: type[WireModel]
    result: type[ResultT]
    summary: str

    @property
    def path(self) -> str:
        return f"/mgp/{self.name}"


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
)
