"""The client's operations, written once and without I/O."""

from __future__ import annotations

import time
from collections.abc import Sequence

from ._calling import Context, Moment, Reply, Search, as_payload, new_request_id
from ._exchange import exchange
from ._extensions.access import AccessOperations
from ._extensions.backends import BackendsOperations
from ._extensions.explaining import ExplainingOperations
from ._extensions.history import HistoryOperations
from ._extensions.procedures import ProcedureOperations
from ._extensions.proof import ProofOperations
from ._extensions.review import ReviewOperations
from ._extensions.subjects import SubjectsOperations
from ._extensions.tending import TendingOperations
from ._requests import without_none
from ._steps import Steps, operation
from ._version import __version__
from .protocol import (
    MGP_VERSION,
    AuditPage,
    AuditQuery,
    AuditTail,
    AuditTailQuery,
    BatchResult,
    Capabilities,
    ExportPage,
    ExportPayload,
    ImportPayload,
    ImportResult,
    InitializeResult,
    Json,
    Memory,
    MemoryCandidate,
    MergeHint,
    MGPResponse,
    NeighborsPage,
    NeighborsPayload,
    Profile,
    ProtocolCapabilities,
    PurgeResult,
    RuntimeCapabilities,
    SearchPage,
    SyncPage,
    SyncPayload,
    Task,
    TaskReply,
    TenantsPage,
    TenantsQuery,
    TransitionResult,
    TransportProfile,
    TurnSearchPage,
    TurnSearchPayload,
    View,
    WritePayload,
    WriteResult,
)
from .protocol import _endpoints as endpoints
from .protocol._endpoint import Endpoint


class Operations(
    AccessOperations,
    ExplainingOperations,
    ReviewOperations,
    HistoryOperations,
    SubjectsOperations,
    ProofOperations,
    BackendsOperations,
    TendingOperations,
    ProcedureOperations,
):
    def _call_task(
        self, endpoint: Endpoint[TaskReply], request_id: str | None, delay: float = 0, **fields: str | None
    ) -> Steps[Task]:
        body = without_none(request_id=request_id or new_request_id(), **fields)
        reply = yield from exchange(endpoint.path, body, MGPResponse[TaskReply], self._retry, delay)
        return reply.data.task

    @operation
    def write_memory(
        self,
        policy_context: Context,
        memory: Memory | Json,
        request_id: str | None = None,
        *,
        merge_hint: MergeHint | Json | None = None,
    ) -> Reply[WriteResult]:
        """Store a complete memory under the id that it carries."""
        payload = without_none(memory=memory, merge_hint=merge_hint)
        return self._call(endpoints.WRITE, policy_context, payload, request_id)

    @operation
    def write_candidate(
        self,
        policy_context: Context,
        candidate: MemoryCandidate | Json,
        *,
        merge_hint: MergeHint | Json | None = None,
        request_id: str | None = None,
    ) -> Reply[WriteResult]:
        """Store a statement; the gateway gives it an id and a time."""
        payload = without_none(candidate=candidate, merge_hint=merge_hint)
        return self._call(endpoints.WRITE, policy_context, payload, request_id)

    @operation
    def write_batch(
        self, policy_context: Context, items: Sequence[WritePayload | Json], *, request_id: str | None = None
    ) -> Reply[BatchResult]:
        """Store several. A failed item does not raise: check each result's `status`."""
        return self._call(endpoints.WRITE_BATCH, policy_context, {"items": list(items)}, request_id)

    @operation
    def search_memory(
        self, policy_context: Context, search: Search, request_id: str | None = None
    ) -> Reply[SearchPage]:
        """Return one page of matches, best first."""
        return self._call(endpoints.SEARCH, policy_context, as_payload(search), request_id)

    @operation
    def search_with_turns(
        self,
        policy_context: Context,
        search: Search | TurnSearchPayload,
        *,
        turns_before: int | None = None,
        turns_after: int | None = None,
        request_id: str | None = None,
    ) -> Reply[TurnSearchPage]:
        """Return one page of matches, each with the parts of its score and the turns of conversation around it."""
        payload = as_payload(search) | without_none(turns_before=turns_before, turns_after=turns_after)
        return self._call(endpoints.TURN_SEARCH, policy_context, payload, request_id)

    @operation
    def get_memory(self, policy_context: Context, memory_id: str, request_id: str | None = None) -> Reply[View]:
        """Read one memory, in the view that policy allows."""
        return self._call(endpoints.GET, policy_context, {"memory_id": memory_id}, request_id)

    @operation
    def update_memory(
        self, policy_context: Context, memory_id: str, patch: Json, request_id: str | None = None
    ) -> Reply[View]:
        """Merge into `content`, `extensions` and `backend_ref`, and replace other fields."""
        return self._call(endpoints.UPDATE, policy_context, {"memory_id": memory_id, "patch": patch}, request_id)

    @operation
    def expire_memory(
        self,
        policy_context: Context,
        memory_id: str,
        *,
        expired_at: Moment = None,
        reason: str | None = None,
        request_id: str | None = None,
    ) -> Reply[TransitionResult]:
        """Hide a memory from searches that do not ask for expired ones."""
        payload = without_none(memory_id=memory_id, expired_at=expired_at, reason=reason)
        return self._call(endpoints.EXPIRE, policy_context, payload, request_id)

    @operation
    def revoke_memory(
        self,
        policy_context: Context,
        memory_id: str,
        *,
        revoked_at: Moment = None,
        reason: str | None = None,
        request_id: str | None = None,
    ) -> Reply[TransitionResult]:
        """Withdraw a memory from every search."""
        payload = without_none(memory_id=memory_id, revoked_at=revoked_at, reason=reason)
        return self._call(endpoints.REVOKE, policy_context, payload, request_id)

    @operation
    def delete_memory(
        self,
        policy_context: Context,
        memory_id: str,
        *,
        deleted_at: Moment = None,
        reason: str | None = None,
        request_id: str | None = None,
    ) -> Reply[TransitionResult]:
        """Leave a tombstone. The gateway keeps the content out of sight until a purge."""
        payload = without_none(memory_id=memory_id, deleted_at=deleted_at, reason=reason)
        return self._call(endpoints.DELETE, policy_context, payload, request_id)

    @operation
    def purge_memory(
        self,
        policy_context: Context,
        memory_id: str,
        *,
        purged_at: Moment = None,
        reason: str | None = None,
        request_id: str | None = None,
    ) -> Reply[PurgeResult]:
        """Destroy a memory, its earlier versions, and the memories derived from it."""
        payload = without_none(memory_id=memory_id, purged_at=purged_at, reason=reason)
        return self._call(endpoints.PURGE, policy_context, payload, request_id)

    @operation
    def query_audit(
        self, policy_context: Context, query: AuditQuery | Json | None = None, request_id: str | None = None
    ) -> Reply[AuditPage]:
        """Return one page of audit events, oldest first."""
        return self._call(endpoints.AUDIT_QUERY, policy_context, as_payload(query), request_id)

    @operation
    def tail_audit(
        self, policy_context: Context, query: AuditTailQuery | Json | None = None, *, request_id: str | None = None
    ) -> Reply[AuditTail]:
        """Return the newest audit events, with what each one disclosed."""
        return self._call(endpoints.AUDIT_TAIL, policy_context, as_payload(query), request_id)

    @operation
    def export_memories(
        self, policy_context: Context, payload: ExportPayload | Json | None = None, *, request_id: str | None = None
    ) -> Reply[ExportPage | TaskReply]:
        """Return one page of all that the caller can reach, oldest first; or, if asked, a task that will."""
        return self._call(endpoints.EXPORT, policy_context, as_payload(payload), request_id)

    @operation
    def import_memories(
        self, policy_context: Context, payload: ImportPayload | Json, *, request_id: str | None = None
    ) -> Reply[ImportResult | TaskReply]:
        """Store exported memories with their ids, times and states. If one is refused, none is stored."""
        return self._call(endpoints.IMPORT, policy_context, as_payload(payload), request_id)

    @operation
    def sync_memories(
        self, policy_context: Context, payload: SyncPayload | Json | None = None, *, request_id: str | None = None
    ) -> Reply[SyncPage | TaskReply]:
        """Return what has changed since `cursor`. A replica needs `include_inactive`, to hear of deletions."""
        return self._call(endpoints.SYNC, policy_context, as_payload(payload), request_id)

    @operation
    def get_task(self, task_id: str, request_id: str | None = None) -> Steps[Task]:
        """Read a task's progress and, once it has completed, its result."""
        return self._call_task(endpoints.GET_TASK, request_id, task_id=task_id)

    @operation
    def cancel_task(self, task_id: str, *, reason: str | None = None, request_id: str | None = None) -> Steps[Task]:
        """Stop a task. What it has already imported stays, and `progress` says how much that is."""
        return self._call_task(endpoints.CANCEL_TASK, request_id, task_id=task_id, reason=reason)

    @operation
    def wait_for_task(
        self, task_id: str, *, timeout_seconds: float = 30.0, poll_interval_seconds: float = 0.5
    ) -> Steps[Task]:
        """Return the task once it has completed, failed or been cancelled, or raise `TimeoutError`."""
        deadline, delay = time.monotonic() + timeout_seconds, 0.0
        while True:
            task = yield from self._call_task(endpoints.GET_TASK, None, delay, task_id=task_id)
            if task.status not in ("pending", "running"):
                return task
            if (delay := min(poll_interval_seconds, deadline - time.monotonic())) < 0:
                raise TimeoutError(f"The task is still {task.status} after {timeout_seconds:g} seconds.")

    @operation
    def list_tenants(
        self, policy_context: Context, query: TenantsQuery | Json | None = None, *, request_id: str | None = None
    ) -> Reply[TenantsPage]:
        """Return one page of the tenants, with how many memories each has. For an admin."""
        return self._call(endpoints.TENANTS, policy_context, as_payload(query), request_id)

    @operation
    def graph_neighbors(
        self, policy_context: Context, payload: NeighborsPayload | Json, *, request_id: str | None = None
    ) -> Reply[NeighborsPage]:
        """Return the memories that edges join to a memory or an entity. Needs an adapter with a graph."""
        return self._call(endpoints.NEIGHBORS, policy_context, as_payload(payload), request_id)

    @operation
    def get_capabilities(self) -> Steps[Capabilities]:
        """Describe the gateway and its backend."""
        return exchange("/mgp/capabilities", None, Capabilities, self._retry)

    @operation
    def initialize(
        self,
        *,
        protocol_version: str | None = MGP_VERSION,
        supported_versions: list[str] | None = None,
        preferred_version: str | None = None,
        client_name: str = "memwarden-sdk",
        client_version: str = __version__,
        client_title: str | None = None,
        client_description: str | None = None,
        requested_capabilities: ProtocolCapabilities | Json | None = None,
        runtime_capabilities: RuntimeCapabilities | Json | None = None,
        requested_profiles: list[Profile] | None = None,
        transport_profile: TransportProfile | None = None,
        request_id: str | None = None,
    ) -> Steps[InitializeResult]:
        """Agree on a version and capabilities. No other call needs this one first."""
        body = without_none(
            request_id=request_id or new_request_id(),
            client=without_none(
                name=client_name, version=client_version, title=client_title, description=client_description
            ),
            protocol_version=None if supported_versions else protocol_version,
            supported_versions=supported_versions,
            preferred_version=preferred_version,
            requested_capabilities=requested_capabilities,
            runtime_capabilities=runtime_capabilities,
            requested_profiles=requested_profiles,
            transport_profile=transport_profile,
        )
        reply = yield from exchange("/mgp/initialize", body, MGPResponse[InitializeResult], self._retry)
        return reply.data
