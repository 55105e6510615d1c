"""Checkpoints and exports of the audit log, and the retention sweep."""

from __future__ import annotations

from .._calling import Calling, Context, Reply, as_payload
from .._steps import operation
from ..protocol import Json, _proof
from ..protocol._proof import (
    AuditExportPage,
    AuditExportQuery,
    CheckpointPage,
    CheckpointQuery,
    RetentionPage,
    RetentionQuery,
    SigningKey,
)


class ProofOperations(Calling):
    @operation
    def get_signing_key(self, policy_context: Context, *, request_id: str | None = None) -> Reply[SigningKey]:
        """Return the public key of the gateway's checkpoints and receipts."""
        return self._call(_proof.SIGNING_KEY, policy_context, {}, request_id)

    @operation
    def checkpoint_audit(
        self, policy_context: Context, query: CheckpointQuery | Json | None = None, *, request_id: str | None = None
    ) -> Reply[CheckpointPage]:
        """Return a signed checkpoint of the tenant's audit log, or of every tenant's."""
        return self._call(_proof.AUDIT_CHECKPOINT, policy_context, as_payload(query), request_id)

    @operation
    def export_audit(
        self, policy_context: Context, query: AuditExportQuery | Json | None = None, *, request_id: str | None = None
    ) -> Reply[AuditExportPage]:
        """Return one page of the tenant's audit log as it is stored, with its hashes."""
        return self._call(_proof.AUDIT_EXPORT, policy_context, as_payload(query), request_id)

    @operation
    def list_retention_due(
        self, policy_context: Context, query: RetentionQuery | Json | None = None, *, request_id: str | None = None
    ) -> Reply[RetentionPage]:
        """Return one page of what a retention sweep would expire, purge or skip."""
        return self._call(_proof.RETENTION_DUE, policy_context, as_payload(query), request_id)

    @operation
    def sweep_retention(
        self, policy_context: Context, query: RetentionQuery | Json | None = None, *, request_id: str | None = None
    ) -> Reply[RetentionPage]:
        """Expire and purge one page of the memories that are due."""
        return self._call(_proof.RETENTION_SWEEP, policy_context, as_payload(query), request_id)
