"""What each recent write was answered, so that a retry is answered alike."""

from typing import NamedTuple

from sqlalchemy import bindparam, delete, insert, null, select, tuple_, update

from memwarden_adapters.sql.session import Session, Statement, among, matching

from ..tables import retries

# Stands for the memory of an import, which has many. No id is empty.
ANY_IMPORT = ""


class Answer(NamedTuple):
    sequence: int
    body_hash: bytes | None
    """None once the memory has been purged."""
    memory_id: str
    resolution: str


_FIND = Statement(
    select(*(retries.c[name] for name in Answer._fields))
    .where(*matching(retries, "tenant", "key_hash"), retries.c.expires_at > bindparam("now"))
    .order_by(retries.c.sequence)
)
_ADD = Statement(insert(retries))
_BLANK = Statement(
    update(retries)
    .where(retries.c.tenant == bindparam("of_tenant"), among(retries.c.memory_id, "ids"))
    .where(retries.c.body_hash.is_not(None))
    .values(body_hash=null())
)
_KEY = retries.primary_key.columns
_EXPIRED = select(*_KEY).where(retries.c.expires_at <= bindparam("now")).limit(bindparam("limit"))
# The sweep holds no tenant's lock, and must not wait for rows that a purge is blanking.
_SWEEP = Statement(delete(retries).where(tuple_(*_KEY).in_(_EXPIRED.with_for_update(skip_locked=True))))


def find(session: Session, tenant: str, key_hash: bytes, now: int) -> list[Answer]:
    return [Answer._make(row) for row in session.all(_FIND, tenant=tenant, key_hash=key_hash, now=now)]


def add(session: Session, tenant: str, key_hash: bytes, answer: Answer, expires_at: int) -> None:
    session.run_many(_ADD, [(tenant, key_hash, *answer, expires_at)])


def blank(session: Session, tenant: str, *memory_ids: str) -> None:
    session.run(_BLANK, of_tenant=tenant, ids=session.listed([*memory_ids, ANY_IMPORT]))


def sweep(session: Session, now: int, limit: int) -> int:
    return session.run(_SWEEP, now=now, limit=limit)
