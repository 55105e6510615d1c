"""Work owed to backends outside the ledger's transaction.

An intent says that a record may be about to appear, and the commit that adopts the record consumes it. Turning an
intent into a removal claims it, which makes a late commit fail. So nothing acknowledged is ever cleaned away.
"""

from typing import NamedTuple

from sqlalchemy import bindparam, delete, or_, select, true, update

from memwarden_adapters.sql.session import Session, Statement, matching, upsert

from .tables import owed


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


def put(session: Session, debt: Debt) -> None:
    session.run(_PUT, **debt._asdict())


def is_unclaimed(session: Session, debt: Debt) -> bool:
    return session.first(_IS_UNCLAIMED, tenant=debt.tenant, key=debt.key) is not None


def claim(session: Session, debt: Debt) -> bool:
    """False means that a commit got there first."""
    return session.run(_CLAIM, of_tenant=debt.tenant, of_key=debt.key) > 0


def clear(session: Session, debt: Debt) -> None:
    session.run(_CLEAR, tenant=debt.tenant, key=debt.key)


def overdue(session: Session, now: int, limit: int) -> list[Debt]:
    return [Debt._make(row) for row in session.all(_OVERDUE, now=now, limit=limit)]


def claim_for_purge(session: Session, tenant: str, memory_id: str, root: str) -> None:
    session.run(_CLAIM_FOR_PURGE, of_tenant=tenant, of_memory=memory_id, root=root)


def of_purge(session: Session, tenant: str, root: str) -> list[Debt]:
    return [Debt._make(row) for row in session.all(_OF_PURGE, of_tenant=tenant, root=root)]
