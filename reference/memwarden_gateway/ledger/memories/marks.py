"""Which memories are short-term or pinned. The marks are part of a memory's extensions, and this is their index."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import bindparam, delete, literal_column, select, tuple_

from memwarden_adapters.sql.session import Session, Statement, among, matching, upsert

from ..tables import catalog, marks


class Marks(NamedTuple):
    is_short_term: bool = False
    is_pinned: bool = False


UNMARKED = Marks()

_OF_MEMORIES = (*matching(marks, "tenant"), among(marks.c.memory_id, "ids"))
_MANY = Statement(select(marks.c.memory_id, marks.c.is_short_term, marks.c.is_pinned).where(*_OF_MEMORIES))
_PUT = Statement(upsert(marks, replacing=Marks._fields))
_DROP = Statement(delete(marks).where(*_OF_MEMORIES))
_STATE = select(catalog.c.state).where(catalog.c.tenant == marks.c.tenant, catalog.c.memory_id == marks.c.memory_id)
_SHORT_TERM = Statement(
    select(marks.c.tenant, marks.c.memory_id)
    .where(
        tuple_(marks.c.tenant, marks.c.memory_id) > tuple_(bindparam("after_tenant"), bindparam("after_id")),
        marks.c.is_short_term,
        ~marks.c.is_pinned,
        _STATE.scalar_subquery() == literal_column("'active'"),
    )
    .order_by(marks.c.tenant, marks.c.memory_id)
    .limit(bindparam("limit"))
)


def get_many(session: Session, tenant: str, ids: Iterable[str]) -> dict[str, Marks]:
    """Leaves out the unmarked."""
    rows = session.all(_MANY, tenant=tenant, ids=session.listed(ids))
    return {memory_id: Marks(*map(bool, flags)) for memory_id, *flags in rows}


def put(session: Session, tenant: str, memory_id: str, new: Marks) -> None:
    if new == UNMARKED:
        drop(session, tenant, [memory_id])
    else:
        session.run_many(_PUT, [(tenant, memory_id, *new)])


def drop(session: Session, tenant: str, ids: Iterable[str]) -> None:
    session.run(_DROP, tenant=tenant, ids=session.listed(ids))


def short_term(session: Session, after: tuple[str, str], limit: int) -> list[tuple[str, str]]:
    """The tenant and id of each active, unpinned, short-term memory, in that order."""
    return session.all(_SHORT_TERM, after_tenant=after[0], after_id=after[1], limit=limit)
