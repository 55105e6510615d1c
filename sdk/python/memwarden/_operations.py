"""Every client operation, written once and without I/O."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Any, TypeAlias
from uuid import uuid4

from ._exchange import RetryConfig, exchange
from ._requests import SearchQuery, without_none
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
    InitializeResult,
    Json,
    Memory,
    MemoryCandidate,
    MergeHint,
    MGPResponse,
    PolicyContext,
    Profile,
    ProtocolCapabilities,
    PurgeResult,
    RuntimeCapabilities,
    SearchPage,
    TransitionResult,
    TransportProfile,
    View,
    WireModel,
    WritePayload,
    WriteResult,
)
from .protocol import _endpoints as endpoints
from .protocol._endpoints import Endpoint, ResultT

Context: TypeAlias = PolicyContext | Json
Search: TypeAlias = SearchQuery | Json | str
Moment: TypeAlias = datetime | str | None
Reply: TypeAlias = Steps[MGPResponse[ResultT]]


def as_payload(request: Search | WireModel | None) -> Json:
    if isinstance(request, str):
        return {"query": request}
    if isinstance(request, SearchQuery):
        return request.to_payload()
    return request.to_wire() if isinstance(request, WireModel) else dict(request or {})


def _new_request_id() -> str:
    return f"req_{uuid4().hex}"


class Operations:
    _retry: RetryConfig

    def _call(
        self, endpoint: Endpoint[ResultT], context: Context, payload: Json, request_id: str | None = None
    ) -> Reply[ResultT]:
        body = {"request_id": request_id or _new_request_id(), "policy_context": context, "payload": payload}
        reply: Any = MGPResponse.__class_getitem__(endpoint.result)
        return exchange(endpoint.path, body, reply, self._retry)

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
            request_id=request_id or _new_request_id(),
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
