"""Making, listing and revoking API keys."""

from __future__ import annotations

from .._calling import Calling, Context, Reply, as_payload
from .._requests import without_none
from .._steps import operation
from ..protocol import Json, _access
from ..protocol._access import CreatedKey, CreateKeyPayload, KeysPage, KeysQuery, RevokedKey


class AccessOperations(Calling):
    @operation
    def create_key(
        self, policy_context: Context, key: CreateKeyPayload | Json, *, request_id: str | None = None
    ) -> Reply[CreatedKey]:
        """Make a key for the context's tenant. Its secret is in this reply and nowhere else. For an admin."""
        return self._call(_access.CREATE_KEY, policy_context, as_payload(key), request_id)

    @operation
    def list_keys(
        self, policy_context: Context, query: KeysQuery | Json | None = None, *, request_id: str | None = None
    ) -> Reply[KeysPage]:
        """Return one page of the tenant's keys, oldest first. For an admin."""
        return self._call(_access.LIST_KEYS, policy_context, as_payload(query), request_id)

    @operation
    def revoke_key(
        self, policy_context: Context, key_id: str, *, reason: str | None = None, request_id: str | None = None
    ) -> Reply[RevokedKey]:
        """Stop a key from working, on every gateway that shares the ledger. For an admin."""
        return self._call(_access.REVOKE_KEY, policy_context, without_none(key_id=key_id, reason=reason), request_id)
