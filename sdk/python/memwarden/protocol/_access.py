"""Making, listing and revoking API keys."""

from typing import Annotated, Any, Literal

from pydantic import Field

from ._endpoint import Endpoint, Role
from ._memory import Subject
from ._wire import Omittable, Positive, Text, Timestamp, WireModel


class CreateKeyPayload(WireModel):
    """A key is bound to the request's tenant. A limit that is left out is the creator's own."""

    role: Role
    name: Omittable[Text] = None
    agent: Omittable[Text] = None
    subject: Omittable[Subject] = None
    expires_at: Omittable[Timestamp] = None
    requests_per_minute: Omittable[Annotated[Positive, Field(json_schema_extra={"maximum": 10**9})]] = None


class ApiKey(WireModel):
    """All that is known of a key. Its secret is not kept."""

    key_id: Text
    tenant_id: Text
    role: Role
    status: Literal["active", "expired", "revoked"]
    created_at: Timestamp
    created_by: Text
    name: Omittable[Text] = None
    agent: Omittable[Text] = None
    subject: Omittable[Subject] = None
    expires_at: Omittable[Timestamp] = None
    revoked_at: Omittable[Timestamp] = None
    requests_per_minute: Omittable[Positive] = None


class CreatedKey(WireModel):
    key: ApiKey
    secret: Annotated[Text, Field(repr=False)]


class KeysQuery(WireModel):
    include_inactive: Omittable[bool] = None
    limit: Omittable[Positive] = None
    pagination_token: Omittable[str] = None


class KeysPage(WireModel):
    keys: list[ApiKey]
    next_token: Omittable[str] = None


class RevokeKeyPayload(WireModel):
    key_id: Text
    reason: Omittable[str] = None


class RevokedKey(WireModel):
    key: ApiKey


CREATE_KEY = Endpoint(
    "ext/keys/create",
    "write",
    CreateKeyPayload,
    CreatedKey,
    "Make a key, and show its secret this once",
    roles=("admin",),
    example={"role": "agent", "name": "support bot"},
)
LIST_KEYS = Endpoint("ext/keys/list", "read", KeysQuery, KeysPage, "List the tenant's keys", roles=("admin",))
REVOKE_KEY = Endpoint(
    "ext/keys/revoke",
    "revoke",
    RevokeKeyPayload,
    RevokedKey,
    "Stop a key from working",
    roles=("admin",),
    example={"key_id": "key_1"},
)

ENDPOINTS: tuple[Endpoint[Any], ...] = (CREATE_KEY, LIST_KEYS, REVOKE_KEY)
