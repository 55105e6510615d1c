"""Creates, lists and revokes a tenant's API keys."""

import secrets
from functools import partial
from hashlib import sha256

from memwarden import MemoryNotFoundError, PolicyDeniedError
from memwarden.protocol import Subject
from memwarden.protocol._access import (
    ApiKey,
    CreatedKey,
    CreateKeyPayload,
    KeysPage,
    KeysQuery,
    RevokedKey,
    RevokeKeyPayload,
)

from ...clock import format_time, parse_optional_time
from ...contract.problems import invalid
from ...ledger.access import api_keys
from ...ledger.access.api_keys import KeyRow
from ..core import reach
from ..core.identity import KEY_ID_PREFIX, SECRET_PREFIX
from ..core.operation import Operation
from ..core.refusals import conflict
from ..core.tokens import make_token, read_token
from .limits import limit_of

_DEFAULT_LIMIT = 100


async def create_key(op: Operation, asked: CreateKeyPayload) -> CreatedKey:
    _begin(op)
    creator, subject = op.caller.identity, asked.subject
    expires_at = parse_optional_time(asked.expires_at)
    if expires_at is not None and expires_at <= op.now:
        raise invalid("payload.expires_at", "is not in the future")
    _require_within_own(op, asked, expires_at)
    # The id follows from the request, so that a retry cannot leave a second key that nobody knows of.
    whose = (op.tenant, creator.credential, op.request.request_id, asked.model_dump_json(exclude_unset=True))
    op.event.target = key_id = KEY_ID_PREFIX + op.hasher.digest("key", *whose)[:10].hex()
    if await op.rely_on(partial(api_keys.get, tenant=op.tenant, key_id=key_id)):
        error = conflict(
            "key_already_created",
            f"This request_id already made {key_id}, whose secret cannot be shown again. "
            "If the reply was lost, revoke that key and use a new request_id.",
        )
        error.details["key_id"] = key_id
        raise error
    secret = SECRET_PREFIX + secrets.token_urlsafe(32)
    row = KeyRow(
        tenant=op.tenant,
        key_id=key_id,
        role=asked.role,
        created_by=creator.credential,
        secret_hash=sha256(secret.encode()).digest(),
        sequence=0,
        created_at=op.now,
        name=asked.name,
        agent=asked.agent or creator.agent,
        subject_kind=subject.kind if subject else None,
        subject_id=subject.id if subject else None,
        subject_hash=reach.subject_hash(op.hasher, op.tenant, subject.kind, subject.id) if subject else None,
        requests_per_minute=asked.requests_per_minute or creator.requests_per_minute,
        expires_at=creator.expires_at if expires_at is None else expires_at,
    )
    op.on_commit(lambda session, sequence: api_keys.add(session, row._replace(sequence=sequence)))
    return CreatedKey(key=_described(row, op.now), secret=secret)


async def list_keys(op: Operation, query: KeysQuery) -> KeysPage:
    _begin(op)
    inactive_too = bool(query.include_inactive)
    after = int(read_token(op, str(inactive_too), query.pagination_token)) if query.pagination_token else 0
    limit = op.page_size(query.limit or _DEFAULT_LIMIT)
    read = partial(api_keys.page, tenant=op.tenant, after=after, limit=limit + 1, now=op.now, inactive_too=inactive_too)
    found = await op.read(read, heavy=True)
    keys = [_described(row, op.now) for row in found[:limit]]
    op.event.result_count = len(keys)
    next_token = make_token(op, str(inactive_too), str(found[limit - 1].sequence)) if len(found) > limit else None
    return KeysPage(keys=keys, next_token=next_token)


async def revoke_key(op: Operation, asked: RevokeKeyPayload) -> RevokedKey:
    _begin(op)
    row = await op.rely_on(partial(api_keys.get, tenant=op.tenant, key_id=asked.key_id))
    if row is None:
        # Not echoed, nor recorded: it may be a secret, given by mistake for its id.
        raise MemoryNotFoundError("No key of this tenant has that id.", {"reason": "not_found"})
    op.event.target, op.event.reason = row.key_id, asked.reason
    op.on_commit(lambda session, _: api_keys.revoke(session, op.tenant, asked.key_id, op.now))
    return RevokedKey(key=_described(row._replace(revoked_at=row.revoked_at or op.now), op.now))


def _begin(op: Operation) -> None:
    op.event.is_for_subject = False
    op.require("manage_keys")


def _require_within_own(op: Operation, asked: CreateKeyPayload, expires_at: int | None) -> None:
    """A creator bound to a subject never gets here, and the tenant is the request's."""
    creator = op.caller.identity
    own_rate = limit_of(creator, op.services.settings)
    exceeded = {
        "agent": creator.agent and asked.agent not in (None, creator.agent),
        "expires_at": creator.expires_at and expires_at and expires_at > creator.expires_at,
        "requests_per_minute": own_rate and (asked.requests_per_minute or 0) > own_rate,
    }
    for field, is_exceeded in exceeded.items():
        if is_exceeded:
            message = f"A key cannot have more than its creator, and payload.{field} asks for more."
            raise PolicyDeniedError(message, {"reason": "exceeds_creator", "field": f"payload.{field}"})


def _described(row: KeyRow, now: int) -> ApiKey:
    return ApiKey(
        key_id=row.key_id,
        tenant_id=row.tenant,
        role=row.role,
        status=row.status_at(now),
        created_at=format_time(row.created_at),
        created_by=row.created_by,
        name=row.name,
        agent=row.agent,
        subject=Subject(kind=row.subject_kind, id=row.subject_id) if row.subject_id else None,
        expires_at=None if row.expires_at is None else format_time(row.expires_at),
        revoked_at=None if row.revoked_at is None else format_time(row.revoked_at),
        requests_per_minute=row.requests_per_minute,
    )
