"""A memory's versions and lineage, and recovery from a bad run."""

from __future__ import annotations

from .._calling import Calling, Context, Reply
from .._requests import without_none
from .._steps import operation
from ..protocol import Json
from ..protocol import _history as endpoints
from ..protocol._history import (
    HistoryPage,
    LineagePage,
    RecoveriesPage,
    RecoveryReport,
    RecoverySelector,
    RestoredView,
    UndoRecoveryResult,
)


class HistoryOperations(Calling):
    @operation
    def get_history(
        self,
        policy_context: Context,
        memory_id: str,
        *,
        limit: int | None = None,
        pagination_token: str | None = None,
        request_id: str | None = None,
    ) -> Reply[HistoryPage]:
        """Return one page of a memory's versions, newest first."""
        payload = without_none(memory_id=memory_id, limit=limit, pagination_token=pagination_token)
        return self._call(endpoints.HISTORY, policy_context, payload, request_id)

    @operation
    def get_lineage(
        self,
        policy_context: Context,
        memory_id: str,
        *,
        depth: int | None = None,
        limit: int | None = None,
        pagination_token: str | None = None,
        request_id: str | None = None,
    ) -> Reply[LineagePage]:
        """Return one page of the `derived_from` and `supersedes` links that lead from and to a memory."""
        payload = without_none(memory_id=memory_id, depth=depth, limit=limit, pagination_token=pagination_token)
        return self._call(endpoints.LINEAGE, policy_context, payload, request_id)

    @operation
    def rollback_memory(
        self,
        policy_context: Context,
        memory_id: str,
        version: int,
        *,
        expected_version: int | None = None,
        reason: str | None = None,
        request_id: str | None = None,
    ) -> Reply[RestoredView]:
        """Store an earlier version again, as the newest."""
        payload = without_none(memory_id=memory_id, version=version, expected_version=expected_version, reason=reason)
        return self._call(endpoints.ROLLBACK, policy_context, payload, request_id)

    @operation
    def reinstate_memory(
        self,
        policy_context: Context,
        memory_id: str,
        *,
        version: int | None = None,
        clear_ttl: bool | None = None,
        supersede: bool | None = None,
        reason: str | None = None,
        request_id: str | None = None,
    ) -> Reply[RestoredView]:
        """Make an expired, revoked or deleted memory active. For admins and reviewers."""
        options = without_none(version=version, clear_ttl=clear_ttl, supersede=supersede, reason=reason)
        return self._call(endpoints.REINSTATE, policy_context, {"memory_id": memory_id, **options}, request_id)

    @operation
    def recover(
        self,
        policy_context: Context,
        selector: RecoverySelector | Json,
        *,
        apply: bool = False,
        reason: str | None = None,
        limit: int | None = None,
        pagination_token: str | None = None,
        request_id: str | None = None,
    ) -> Reply[RecoveryReport]:
        """Find what a bad run stored and who saw it. Nothing changes without `apply`."""
        options = without_none(reason=reason, limit=limit, pagination_token=pagination_token)
        payload = {"selector": selector, "apply": apply, **options}
        return self._call(endpoints.RECOVER, policy_context, payload, request_id)

    @operation
    def list_recoveries(
        self,
        policy_context: Context,
        *,
        limit: int | None = None,
        pagination_token: str | None = None,
        request_id: str | None = None,
    ) -> Reply[RecoveriesPage]:
        """Return one page of the tenant's recoveries, newest first."""
        payload = without_none(limit=limit, pagination_token=pagination_token)
        return self._call(endpoints.LIST_RECOVERIES, policy_context, payload, request_id)

    @operation
    def get_recovery(
        self,
        policy_context: Context,
        recovery_id: str,
        *,
        limit: int | None = None,
        pagination_token: str | None = None,
        request_id: str | None = None,
    ) -> Reply[RecoveryReport]:
        """Return one page of what a recovery did."""
        payload = without_none(recovery_id=recovery_id, limit=limit, pagination_token=pagination_token)
        return self._call(endpoints.GET_RECOVERY, policy_context, payload, request_id)

    @operation
    def undo_recovery(
        self, policy_context: Context, recovery_id: str, *, reason: str | None = None, request_id: str | None = None
    ) -> Reply[UndoRecoveryResult]:
        """Put back what a recovery changed, and name what has changed since."""
        payload = without_none(recovery_id=recovery_id, reason=reason)
        return self._call(endpoints.UNDO_RECOVERY, policy_context, payload, request_id)
