"""Reads a tenant's catalog in the order of `created_at`, narrowed by labels."""

from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, and_, bindparam, exists, literal_column, or_, select, text, tuple_

from memwarden_adapters.sql.session import Session, Statement, among, matching

from ..tables import CREATOR_IS_INDEXED, LONGEST_INDEXED_CREATOR, catalog, marks
from .catalog import Entry

_c = catalog.c
_LAST = 2**62


class Narrowing(NamedTuple):
    """None admits all. It saves reading rows, and what it lets through is still judged one by one."""

    partitions: Collection[str] | None = None
    ids: Collection[str] | None = None
    types: Collection[str] | None = None
    sensitivities: Collection[str] | None = None
    states: Collection[str] | None = None
    scope: str | None = None
    creator: str | None = None
    subject_hash: bytes | None = None
    since: int | None = None
    until: int | None = None
    confidence_below: float | None = None
    is_short_term: bool | None = None
    is_pinned: bool | None = None


_LISTS = ("partitions", "ids", "types", "sensitivities", "states")
_HAS_LAPSED = and_(_c.state == literal_column("'active'"), _c.expires_at <= bindparam("now", type_=BigInteger))
_ITS_MARKS = (marks.c.tenant == _c.tenant, marks.c.memory_id == _c.memory_id)
_CONDITIONS: dict[str, ColumnElement[bool]] = {
    "partitions": among(_c.partition, "partitions"),
    "ids": among(_c.memory_id, "ids"),
    "types": among(_c.type, "types"),
    "sensitivities": among(_c.sensitivity, "sensitivities"),
    "states": or_(among(_c.state, "states"), _HAS_LAPSED),
    "scope": _c.scope == bindparam("scope"),
    "creator": _c.creator == bindparam("creator"),
    "subject_hash": _c.subject_hash == bindparam("subject_hash"),
    "since": _c.created_at >= bindparam("since"),
    "until": _c.created_at <= bindparam("until"),
    "confidence_below": _c.confidence < bindparam("confidence_below"),
    **{name: exists().where(*_ITS_MARKS, marks.c[name]) == bindparam(name) for name in ("is_short_term", "is_pinned")},
}
_PARTITIONS = select(_c.partition).distinct().where(*matching(catalog, "tenant")).limit(bindparam("limit"))
_ALL_PARTITIONS = Statement(_PARTITIONS)
_CREATORS_PARTITIONS = Statement(_PARTITIONS.where(*matching(catalog, "creator"), text(CREATOR_IS_INDEXED)))
_UNINDEXED_CREATORS_PARTITIONS = Statement(_PARTITIONS.where(*matching(catalog, "creator")))


def page(
    session: Session,
    tenant: str,
    narrowing: Narrowing,
    now: int,
    after: tuple[int, str] | None,
    limit: int,
    *,
    newest_first: bool,
) -> list[Entry]:
    """`after` is the `created_at` and id of the last one read."""
    given: dict[str, Any] = {name: value for name, value in narrowing._asdict().items() if value is not None}
    statement = _statement(tuple(given), newest_first)
    given |= {name: session.listed(given[name]) for name in _LISTS if name in given}
    time, memory_id = after or (_LAST if newest_first else -_LAST, "")
    rows = session.all(statement, tenant=tenant, now=now, after=time, after_id=memory_id, limit=limit, **given)
    return list(map(Entry._make, rows))


def partitions(session: Session, tenant: str, creator: str | None, limit: int) -> list[str]:
    statement = _ALL_PARTITIONS if creator is None else _CREATORS_PARTITIONS
    if creator and len(tenant) + len(creator) > LONGEST_INDEXED_CREATOR:
        statement = _UNINDEXED_CREATORS_PARTITIONS
    return [row[0] for row in session.all(statement, tenant=tenant, creator=creator, limit=limit)]


@cache
def _statement(given: tuple[str, ...], newest_first: bool) -> Statement:
    # Sorting a few partitions' rows is quicker than walking the whole tenant in order, which adding 0 rules out.
    time = _c.created_at + literal_column("0") if {"partitions", "ids"} & {*given} else _c.created_at
    place, start = tuple_(time, _c.memory_id), tuple_(bindparam("after", type_=BigInteger), bindparam("after_id"))
    order = (time.desc(), _c.memory_id.desc()) if newest_first else (time, _c.memory_id)
    conditions = [*matching(catalog, "tenant"), place < start if newest_first else place > start]
    query = select(*(_c[name] for name in Entry._fields)).where(*conditions, *(_CONDITIONS[name] for name in given))
    return Statement(query.order_by(*order).limit(bindparam("limit")))
