"""Work owed to backends outside the ledger's transaction.

An intent says that a record may be about to appear, and the commit that points to it consumes the intent. Turning
one into a removal claims it, which makes a late commit fail. So nothing acknowledged is ever cleaned away.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, literal_column, or_, select, true, update

from memwarden_adapters.sql.session import Session, Statement, among, matching, upsert

from ..tables import owed


class Debt(NamedTuple):
    tenant: str
    key: str
    memory_id: str
    backend: str
    partition: str
    handle: str | None
    """None until the backend has answered; the record is then known only by `key`."""
    purge_of: str | None
    is_removal: bool
    due_at: int


_DEBTS = select(*(owed.c[name] for name in Debt._fields))
_THIS = matching(owed, "tenant", "key")
_PUT = Statement(upsert(owed, replacing=["handle", "is_removal", "due_at"]))
_IS_UNCLAIMED = Statement(select(owed.c.key).where(*_THIS, ~owed.c.is_removal))
_CLEAR = Statement(delete(owed).where(*_THIS))
_OVERDUE = Statement(_DEBTS.where(owed.c.due_at <= bindparam("now")).order_by(owed.c.due_at).limit(bindparam("limit")))
_OF_TENANT = owed.c.tenant == bindparam("of_tenant")
_CLAIM = Statement(update(owed).where(_OF_TENANT, owed.c.key == bindparam("of_key")).values(is_removal=true()))
_POSTPONE = Statement(
    update(owed).values(due_at=bindparam("until")).where(_OF_TENANT, owed.c.key == bindparam("of_key"))
)
_NARROW = Statement(update(owed).values(handle=bindparam("rest")).where(_OF_TENANT, owed.c.key == bindparam("of_key")))
_CLAIM_FOR_PURGE = Statement(
    update(owed)
    .where(_OF_TENANT, owed.c.memory_id == bindparam("of_memory"))
    .values(is_removal=true(), purge_of=bindparam("root"))
)
_OF_PURGE = Statement(
    _DEBTS.where(
        _OF_TENANT, owed.c.is_removal, or_(owed.c.memory_id == bindparam("root"), owed.c.purge_of == bindparam("root"))
    )
)
_CLAIM_FOR_ERASURE = Statement(
    update(owed)
    .where(_OF_TENANT, or_(among(owed.c.memory_id, "ids"), owed.c.partition == bindparam("home")))
    .values(is_removal=true(), purge_of=bindparam("erasure"), memory_id=literal_column("''"))
)
_TAKE_OVER_PURGES = Statement(
    update(owed).where(_OF_TENANT, among(owed.c.purge_of, "ids")).values(purge_of=bindparam("erasure"))
)
_FOR_ERASURE = (_OF_TENANT, owed.c.purge_of == bindparam("erasure"))
_OF_ERASURE = Statement(
    _DEBTS.where(*_FOR_ERASURE, owed.c.key > bindparam("after")).order_by(owed.c.key).limit(bindparam("limit"))
)
_COUNT_OF_ERASURE = Statement(select(owed.c.backend, func.count()).where(*_FOR_ERASURE).group_by(owed.c.backend))


def put(session: Session, debts: Iterable[Debt]) -> None:
    session.run_many(_PUT, debts)


def is_unclaimed(session: Session, debt: Debt) -> bool:
    return session.first(_IS_UNCLAIMED, tenant=debt.tenant, key=debt.key) is not None


def claim(session: Session, debt: Debt) -> bool:
    """False means that a commit got there first."""
    return session.run(_CLAIM, of_tenant=debt.tenant, of_key=debt.key) > 0


def clear(session: Session, debts: Iterable[Debt]) -> None:
    session.run_many(_CLEAR, [(debt.tenant, debt.key) for debt in debts])


def postpone(session: Session, debts: Iterable[Debt], until: int) -> None:
    session.run_many(_POSTPONE, [(until, debt.tenant, debt.key) for debt in debts])


def narrow(session: Session, debts: Iterable[Debt]) -> None:
    """Stores their handles, which name fewer copies than before."""
    session.run_many(_NARROW, [(debt.handle, debt.tenant, debt.key) for debt in debts])


def overdue(session: Session, now: int, limit: int) -> list[Debt]:
    return [Debt._make(row) for row in session.all(_OVERDUE, now=now, limit=limit)]


def claim_for_purge(session: Session, tenant: str, memory_id: str, root: str) -> None:
    session.run(_CLAIM_FOR_PURGE, of_tenant=tenant, of_memory=memory_id, root=root)


def claim_for_erasure(session: Session, tenant: str, ids: Iterable[str], partition: str, handle: str) -> None:
    """Takes over what is owed for these memories, and any write to the subject's partition that is under way."""
    listed = session.listed(ids)
    session.run(_CLAIM_FOR_ERASURE, of_tenant=tenant, ids=listed, home=partition, erasure=handle)
    session.run(_TAKE_OVER_PURGES, of_tenant=tenant, ids=listed, erasure=handle)


def of_erasure(session: Session, tenant: str, handle: str, after: str, limit: int) -> list[Debt]:
    return list(map(Debt._make, session.all(_OF_ERASURE, of_tenant=tenant, erasure=handle, after=after, limit=limit)))


def count_of_erasure(session: Session, tenant: str, handle: str) -> dict[str, int]:
    """By backend."""
    return dict(session.all(_COUNT_OF_ERASURE, of_tenant=tenant, erasure=handle))


def of_purge(session: Session, tenant: str, root: str) -> list[Debt]:
    return [Debt._make(row) for row in session.all(_OF_PURGE, of_tenant=tenant, root=root)]
