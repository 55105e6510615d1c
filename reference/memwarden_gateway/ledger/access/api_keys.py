"""API keys. A secret is 256 random bits, so its plain SHA-256 is enough to keep it from a reader of the ledger."""

from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Index, LargeBinary, Table, Text, and_, bindparam, func, insert, null, or_, select

from memwarden_adapters.sql.session import Session, Statement, matching

from ..tables import key, metadata, optional, required

api_keys = Table(
    "api_keys",
    metadata,
    key("tenant"),
    key("key_id"),
    *required(Text, "role", "created_by"),
    *required(LargeBinary, "secret_hash"),
    *required(BigInteger, "sequence", "created_at"),
    *optional(Text, "name", "agent", "subject_kind", "subject_id"),
    *optional(LargeBinary, "subject_hash"),
    *optional(BigInteger, "requests_per_minute", "expires_at", "revoked_at"),
    Index("api_keys_by_secret", "secret_hash", unique=True),
    Index("api_keys_by_creation", "tenant", "sequence"),
)


class KeyRow(NamedTuple):
    tenant: str
    key_id: str
    role: Any
    created_by: str
    secret_hash: bytes
    sequence: int
    """The audit event that created it."""
    created_at: int
    name: str | None
    agent: str | None
    subject_kind: Any
    subject_id: str | None
    subject_hash: bytes | None
    requests_per_minute: int | None
    expires_at: int | None
    revoked_at: int | None = None

    def status_at(self, now: int) -> Any:
        if self.revoked_at is not None:
            return "revoked"
        return "expired" if self.expires_at is not None and self.expires_at <= now else "active"


_k = api_keys.c
_KEYS = select(*(_k[name] for name in KeyRow._fields))
_THIS = matching(api_keys, "tenant", "key_id")
_IS_ACTIVE = and_(_k.revoked_at.is_(None), or_(_k.expires_at.is_(None), _k.expires_at > bindparam("now")))
_ADD = Statement(insert(api_keys))
_GET = Statement(_KEYS.where(*_THIS))
_BY_SECRET = Statement(_KEYS.where(*matching(api_keys, "secret_hash")))
_WORKS = Statement(select(_k.key_id).where(*_THIS, _IS_ACTIVE))
_PAGE = _KEYS.where(*matching(api_keys, "tenant"), _k.sequence > bindparam("after")).order_by(_k.sequence)
_ALL = Statement(_PAGE.limit(bindparam("limit")))
_ACTIVE = Statement(_PAGE.where(_IS_ACTIVE).limit(bindparam("limit")))
_REVOKING = (
    api_keys.update()
    .where(_k.tenant == bindparam("of_tenant"))
    .values(revoked_at=func.coalesce(_k.revoked_at, bindparam("now")))
)
_REVOKE = Statement(_REVOKING.where(_k.key_id == bindparam("of_key")))
_ERASE = Statement(
    _REVOKING.where(_k.subject_hash == bindparam("of_subject")).values(
        dict.fromkeys(("name", "agent", "subject_kind", "subject_id", "subject_hash"), null())
    )
)


def add(session: Session, row: KeyRow) -> None:
    session.run(_ADD, **row._asdict())


def get(session: Session, tenant: str, key_id: str) -> KeyRow | None:
    row = session.first(_GET, tenant=tenant, key_id=key_id)
    return KeyRow._make(row) if row else None


def by_secret(session: Session, secret_hash: bytes) -> KeyRow | None:
    row = session.first(_BY_SECRET, secret_hash=secret_hash)
    return KeyRow._make(row) if row else None


def has_lapsed(session: Session, tenant: str, key_id: str, now: int) -> bool:
    return session.first(_WORKS, tenant=tenant, key_id=key_id, now=now) is None


def page(session: Session, tenant: str, *, after: int, limit: int, now: int, inactive_too: bool) -> list[KeyRow]:
    rows = session.all(_ALL if inactive_too else _ACTIVE, tenant=tenant, after=after, limit=limit, now=now)
    return list(map(KeyRow._make, rows))


def revoke(session: Session, tenant: str, key_id: str, now: int) -> None:
    session.run(_REVOKE, of_tenant=tenant, of_key=key_id, now=now)


def erase_subject(session: Session, tenant: str, subject_hash: bytes, now: int) -> int:
    """Revokes the keys bound to a subject, and blanks all in them that could name it. Returns how many."""
    return session.run(_ERASE, of_tenant=tenant, of_subject=subject_hash, now=now)
