"""Finding with filters, pins, merging, expiry by rule and consolidation."""

from __future__ import annotations

from collections.abc import Sequence

from .._calling import Calling, Context, Reply, as_payload
from .._requests import without_none
from .._steps import operation
from ..protocol import Json, _finding, _tending
from ..protocol._finding import FindPage, FindPayload, Selection
from ..protocol._tending import (
    ConsolidateResult,
    ExpireMatchingResult,
    MergeResult,
    PinResult,
    PurgeWithdrawnResult,
    SurvivorStrategy,
)


class TendingOperations(Calling):
    @operation
    def find_memories(
        self, policy_context: Context, query: FindPayload | Json | str | None = None, *, request_id: str | None = None
    ) -> Reply[FindPage]:
        """Return one page of the memories that pass some filters: ranked with a query, otherwise oldest first."""
        return self._call(_finding.FIND, policy_context, as_payload(query), request_id)

    @operation
    def pin_memory(
        self, policy_context: Context, memory_id: str, *, is_pinned: bool = True, request_id: str | None = None
    ) -> Reply[PinResult]:
        """Keep a memory from consolidation and expiry by rule, or stop doing so."""
        return self._call(_tending.PIN, policy_context, {"memory_id": memory_id, "is_pinned": is_pinned}, request_id)

    @operation
    def merge_memories(
        self,
        policy_context: Context,
        canonical_id: str,
        duplicate_ids: Sequence[str],
        *,
        strategy: SurvivorStrategy | None = None,
        reason: str | None = None,
        request_id: str | None = None,
    ) -> Reply[MergeResult]:
        """Keep one of several memories and delete the others in its favour, all at once."""
        payload = without_none(canonical_id=canonical_id, duplicate_ids=duplicate_ids, strategy=strategy, reason=reason)
        return self._call(_tending.MERGE, policy_context, payload, request_id)

    @operation
    def expire_matching(
        self,
        policy_context: Context,
        selection: Selection | Json,
        *,
        dry_run: bool | None = None,
        reason: str | None = None,
        limit: int | None = None,
        pagination_token: str | None = None,
        request_id: str | None = None,
    ) -> Reply[ExpireMatchingResult]:
        """Expire one page of the unpinned memories that a rule selects."""
        options = without_none(dry_run=dry_run, reason=reason, limit=limit, pagination_token=pagination_token)
        payload = {"selection": as_payload(selection), **options}
        return self._call(_tending.EXPIRE_MATCHING, policy_context, payload, request_id)

    @operation
    def purge_withdrawn(
        self,
        policy_context: Context,
        selection: Selection | Json,
        *,
        reason: str | None = None,
        request_id: str | None = None,
    ) -> Reply[PurgeWithdrawnResult]:
        """Purge those of the selection's `memory_ids` that are revoked or deleted, and pass its tests."""
        payload = without_none(selection=as_payload(selection), reason=reason)
        return self._call(_tending.PURGE_WITHDRAWN, policy_context, payload, request_id)

    @operation
    def consolidate_memories(
        self,
        policy_context: Context,
        selection: Selection | Json | None = None,
        *,
        promote_only: bool | None = None,
        limit: int | None = None,
        request_id: str | None = None,
    ) -> Reply[ConsolidateResult]:
        """Promote, merge or expire short-term memories now. Repeat it while `has_more`."""
        payload = {"selection": as_payload(selection), **without_none(promote_only=promote_only, limit=limit)}
        return self._call(_tending.CONSOLIDATE, policy_context, payload, request_id)
