"""Checkpoints and exports of the audit log, and the retention sweep."""

from typing import Any, Literal

from ._endpoint import Endpoint
from ._wire import Count, Json, Omittable, Positive, Text, Timestamp, WireModel


class SigningKeyQuery(WireModel):
    pass


class SigningKey(WireModel):
    algorithm: Literal["Ed25519"]
    public_key: Text


class CheckpointQuery(WireModel):
    all_tenants: Omittable[bool] = None
    pagination_token: Omittable[str] = None


class CheckpointPage(WireModel):
    checkpoints: list[Json]
    next_token: Omittable[str] = None


class AuditExportQuery(WireModel):
    limit: Omittable[Positive] = None
    pagination_token: Omittable[str] = None


class SealedEvent(WireModel):
    """An event as it is stored. Its header and details are JSON text, because the hashes cover their exact bytes."""

    tenant: Text
    sequence: Positive
    header: str
    details: str | None
    hash: str


class AuditExportPage(WireModel):
    """The last page has a checkpoint in place of a token."""

    events: list[SealedEvent]
    next_token: Omittable[str] = None
    checkpoint: Omittable[Json] = None


class RetentionQuery(WireModel):
    limit: Omittable[Positive] = None
    pagination_token: Omittable[str] = None


class RetentionItem(WireModel):
    memory_id: Text
    action: Literal["expire", "purge"]
    rule: Text
    due_at: Timestamp
    outcome: Literal["due", "done", "skipped"]
    reason: Omittable[Text] = None
    derivatives: Omittable[Count] = None


class RetentionPage(WireModel):
    items: list[RetentionItem]
    has_periods: bool
    next_token: Omittable[str] = None


SIGNING_KEY = Endpoint("ext/audit/key", "read", SigningKeyQuery, SigningKey, "Read the key that checks signatures")
AUDIT_CHECKPOINT = Endpoint(
    "ext/audit/checkpoint",
    "read",
    CheckpointQuery,
    CheckpointPage,
    "Sign the audit log's last event",
    roles=("auditor", "admin"),
)
AUDIT_EXPORT = Endpoint(
    "ext/audit/export",
    "read",
    AuditExportQuery,
    AuditExportPage,
    "Read the audit log with its hashes",
    roles=("auditor", "admin"),
)
RETENTION_DUE = Endpoint(
    "ext/retention/due", "read", RetentionQuery, RetentionPage, "List what a sweep would do", roles=("auditor", "admin")
)
RETENTION_SWEEP = Endpoint(
    "ext/retention/sweep", "purge", RetentionQuery, RetentionPage, "Expire and purge what is due", roles=("admin",)
)

ENDPOINTS: tuple[Endpoint[Any], ...] = (SIGNING_KEY, AUDIT_CHECKPOINT, AUDIT_EXPORT, RETENTION_DUE, RETENTION_SWEEP)
