"""Which of a router's members hold records or are owed removals, as the handles say."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from sqlalchemy import ColumnElement, Integer, Text, bindparam, cast, func, literal, select, update

from memwarden_adapters.routing.handles import ESCAPES, FORMAT, mark_of
from memwarden_adapters.sql.session import Session, Statement, among, matching

from ..memories.adoptions import places
from ..tables import catalog, owed

_OF_OLD = {table: table.c.backend == bindparam("old") for table in (catalog, owed)}
_NAMES = {table: table.c.handle.like(bindparam("pattern"), escape="/") for table in (catalog, owed)}


def _escaped(handle: ColumnElement[Any]) -> ColumnElement[Any]:
    return reduce(lambda text, pair: func.replace(text, *map(literal, pair), type_=Text), ESCAPES, handle)


_ANY_OF_BACKEND = [Statement(select(table.c.tenant).where(_OF_OLD[table]).limit(1)) for table in _OF_OLD]
_HELD, _OWED = (
    Statement(select(func.count()).where(table.c.backend == bindparam("router"), _NAMES[table])) for table in _NAMES
)
_ANY_IN_PARTITIONS = Statement(
    select(catalog.c.tenant)
    .where(*matching(catalog, "tenant"), among(catalog.c.partition, "partitions"), _NAMES[catalog])
    .limit(1)
)
_OWED_FOR_ERASURE = Statement(select(func.count()).where(*matching(owed, "tenant", "purge_of"), _NAMES[owed]))
_PREFIX = bindparam("prefix", type_=Text)
_HAND_OVER = [
    Statement(update(table).where(_OF_OLD[table]).values(backend=bindparam("new"), handle=_PREFIX + own))
    for table, own in (
        (catalog, _escaped(catalog.c.handle)),
        (owed, func.coalesce(_escaped(owed.c.handle), literal("?") + owed.c.key)),
    )
]
# Every place of a lone adapter begins with its name.
_RENAME_PLACES = Statement(
    update(places).values(place=_PREFIX + func.substr(places.c.place, cast(bindparam("start"), Integer), type_=Text))
)


def is_in_use(session: Session, backend: str) -> bool:
    return any(session.first(statement, old=backend) for statement in _ANY_OF_BACKEND)


def records_and_debts(session: Session, router: str, member: str) -> tuple[int, int]:
    held, debts = (session.all(each, router=router, pattern=_pattern(member))[0][0] for each in (_HELD, _OWED))
    return held, debts


def holding_any(session: Session, tenant: str, partitions: Iterable[str], members: Iterable[str]) -> list[str]:
    asked = {"tenant": tenant, "partitions": session.listed(partitions)}
    return [name for name in members if session.first(_ANY_IN_PARTITIONS, **asked, pattern=_pattern(name))]


def owed_for_erasure(session: Session, tenant: str, erasure: str, member: str) -> int:
    count: int = session.all(_OWED_FOR_ERASURE, tenant=tenant, purge_of=erasure, pattern=_pattern(member))[0][0]
    return count


def hand_over(session: Session, adapter: str, router: str, member: str) -> None:
    """Makes a lone adapter's records those of a router's member. No content moves."""
    for statement in _HAND_OVER:
        session.run(statement, old=adapter, new=router, prefix=FORMAT + mark_of(member))
    session.run(_RENAME_PLACES, prefix=member, start=len(adapter) + 1)


def _pattern(member: str) -> str:
    return f"%{mark_of(member).replace('_', '/_')}%"
