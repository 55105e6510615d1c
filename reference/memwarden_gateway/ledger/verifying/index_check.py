"""Checks that queries would find each event. The columns and tables that they use are outside the chain."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from pydantic_core import from_json
from sqlalchemy import BigInteger, bindparam, cast, column, select, table
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from memwarden.protocol import Json
from memwarden_adapters.sql.session import Session, Statement, matching

from ...clock import format_time
from .. import meta
from ..audit.audit_index import BLOCK, decisions, spans
from ..audit.audit_log import Stored, names_in
from ..audit.audit_search import NOT_ALLOW
from ..hashing import Hasher
from ..tables import tags


class _Members(FunctionElement[Any]):
    """The keys and values of a JSON object, in which a key may be repeated."""

    name = "members"
    inherit_cache = True


@compiles(_Members)
def _members(element: _Members, compiler: SQLCompiler, **options: Any) -> str:
    function = "json_each_text" if compiler.dialect.name == "postgresql" else "json_each"
    return f"{function}({compiler.process(element.clauses, **options)})"


_REVISION = Statement(select(table("alembic_version", column("version_num"))))
_FIRST_WITH_INDEXES = "0008"
_FIRST, _LAST = bindparam("first", type_=BigInteger), bindparam("last", type_=BigInteger)
# One look-up for each pair. Given a list of tags and a range, PostgreSQL may read all of the tenant's tags instead.
_PAIRS = _Members(bindparam("pairs")).table_valued("key", "value")
_TAG, _SEQUENCE = cast(_PAIRS.c.key, BigInteger), cast(_PAIRS.c.value, BigInteger)
_IS_DIRECT = select(tags.c.is_direct).where(*matching(tags, "tenant"), tags.c.tag == _TAG, tags.c.sequence == _SEQUENCE)
_TAGS = Statement(select(_TAG.label("tag"), _SEQUENCE.label("sequence"), _IS_DIRECT.scalar_subquery()))
_DECISIONS = Statement(
    select(decisions.c.sequence).where(
        *matching(decisions, "tenant", "decision"), decisions.c.sequence.between(_FIRST, _LAST)
    )
)
_SPANS = Statement(
    select(spans.c.last_sequence, spans.c.earliest, spans.c.latest).where(
        *matching(spans, "tenant"), spans.c.last_sequence.between(_FIRST, _LAST)
    )
)

Page = Sequence[tuple[Stored, Json]]
Hidden = Iterator[tuple[int, str]]


class IndexCheck:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._hasher = Hasher(_secret(session))
        self._has_indexes = any(revision >= _FIRST_WITH_INDEXES for (revision,) in session.all(_REVISION))

    def hidden(self, tenant: str, page: Page) -> Hidden:
        """Each event that some query would miss, and by what. A page starts a block, and comes with its headers."""
        if not page:
            return
        place = {"tenant": tenant, "first": page[0][0].sequence, "last": page[-1][0].sequence}
        yield from self._by_tag(page, place)
        for event, header in page:
            if not _is_time_of(event.recorded_at, header):
                yield event.sequence, "time"
        if self._has_indexes:
            yield from self._by_decision(page, place)
            yield from self._by_span(page, place)

    def _by_tag(self, page: Page, place: Json) -> Hidden:
        tag = cache(self._hasher.tag)
        wanted = []
        for event, header in page:
            try:
                names = names_in(header, from_json(event.details)) if event.details else ()
                wanted += [(tag(*name), event.sequence, is_direct, name[0]) for name, is_direct in names]
            except (AttributeError, KeyError, TypeError, ValueError):
                yield event.sequence, "its details"
        pairs = ",".join(f'"{value}":{sequence}' for value, sequence, _, _ in wanted)
        rows = self._session.all(_TAGS, pairs=f"{{{pairs}}}", **place)
        present = {(value, sequence): is_direct for value, sequence, is_direct in rows}
        for value, sequence, is_direct, kind in wanted:
            if present.get((value, sequence)) not in (True, is_direct):
                yield sequence, kind

    def _by_decision(self, page: Page, place: Json) -> Hidden:
        for decision in NOT_ALLOW:
            listed = {sequence for (sequence,) in self._session.all(_DECISIONS, decision=decision, **place)}
            for event, header in page:
                decided = header.get("decision")
                if (isinstance(decided, dict) and decided.get("decision") == decision) != (event.sequence in listed):
                    yield event.sequence, "decision"

    def _by_span(self, page: Page, place: Json) -> Hidden:
        known = {end: (earliest, latest) for end, earliest, latest in self._session.all(_SPANS, **place)}
        for event, _ in page[: len(page) - len(page) % BLOCK]:
            earliest, latest = known.get(event.sequence + -event.sequence % BLOCK, (None, None))
            times = (earliest, event.recorded_at, latest)
            if not (all(isinstance(time, int) for time in times) and earliest <= event.recorded_at <= latest):
                yield event.sequence, "time"


def _secret(session: Session) -> bytes:
    """With a damaged one no tag matches, which is what queries would find too."""
    try:
        return bytes.fromhex(meta.get(session, meta.SECRET) or "")[:64]
    except (TypeError, ValueError):
        return b""


def _is_time_of(recorded_at: int, header: Json) -> bool:
    try:
        return format_time(recorded_at) == header.get("timestamp")
    except (OverflowError, TypeError):
        return False
