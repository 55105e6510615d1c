"""The hashes of the admin keys that running gateways vouch for, in a ledger that several machines share.

Leases are timed by the database's clock, since the machines' own may disagree.
"""

from sqlalchemy import BigInteger, bindparam, cast, delete, extract, func, select

from memwarden_adapters.sql.session import Session, Statement, matching

from .. import meta, tables

_PREFIX = "admin_key_lease_v1:"
_NOW = Statement(select(cast(extract("epoch", func.now()), BigInteger)))
_LEASES = Statement(
    select(tables.meta.c.name, tables.meta.c.value, cast(extract("epoch", func.now()), BigInteger)).where(
        func.starts_with(tables.meta.c.name, bindparam("prefix"))
    )
)
_DROP = Statement(delete(tables.meta).where(*matching(tables.meta, "name")))


def renew(session: Session, holder: str, key_hash: bytes, seconds: int) -> None:
    for name, _, is_live in _leases(session):
        if not is_live:
            session.run(_DROP, name=name)
    ((now,),) = session.all(_NOW)
    meta.put(session, _PREFIX + holder, f"{key_hash.hex()} {now + seconds}")


def release(session: Session, holder: str) -> None:
    session.run(_DROP, name=_PREFIX + holder)


def live(session: Session) -> frozenset[bytes]:
    return frozenset(key_hash for _, key_hash, is_live in _leases(session) if is_live)


def _leases(session: Session) -> list[tuple[str, bytes, bool]]:
    rows = [(name, *value.split(), now) for name, value, now in session.all(_LEASES, prefix=_PREFIX)]
    return [(name, bytes.fromhex(key_hash), int(until) > now) for name, key_hash, until, now in rows]
