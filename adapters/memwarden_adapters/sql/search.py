"""Feeds the shared ranking from the postings table. Every statement is keyed by partition."""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import bindparam, select

from ..interface import Hit, SearchRequest
from ..text.analysis import Clause
from ..text.ranking import Posting, rank
from .session import Row, Session, Statement, among
from .tables import partitions, postings, records

_HOMES = Statement(
    select(partitions.c.id, partitions.c.records, partitions.c.total_length).where(among(partitions.c.name, "names"))
)
_IN_HOMES = among(records.c.partition_id, "homes")
_BY_NUMBER = among(records.c.id, "numbers")
_HIDDEN = Statement(select(records.c.id, records.c.length).where(_IN_HOMES, among(records.c.key, "keys")))
_POSTINGS = Statement(
    select(postings.c.record_id, postings.c["count"], postings.c.length).where(
        among(postings.c.partition_id, "homes"), postings.c.term == bindparam("term")
    )
)
_SEQUENCES = select(records.c.id, records.c.sequence, records.c.length)
_ALL_SEQUENCES = Statement(_SEQUENCES.where(_IN_HOMES))
_SOME_SEQUENCES = Statement(_SEQUENCES.where(_BY_NUMBER))
_IDENTITIES = Statement(select(records.c.id, records.c.key, records.c.memory_id).where(_BY_NUMBER))


def find_homes(session: Session, names: Sequence[str]) -> list[Row]:
    """The id, size and total length of each partition that has records."""
    return session.all(_HOMES, names=session.listed(names))


def find_hits(session: Session, homes: list[Row], request: SearchRequest, clauses: Sequence[Clause]) -> list[Hit]:
    ranked = dict(rank(_Corpus(session, homes, request.hidden), clauses, request.limit))
    rows = {row[0]: row for row in session.all(_IDENTITIES, numbers=session.listed(ranked))}
    return [Hit(handle=rows[number][1], memory_id=rows[number][2], score=score) for number, score in ranked.items()]


class _Corpus:
    def __init__(self, session: Session, homes: list[Row], hidden: frozenset[str]) -> None:
        self._session = session
        self._homes = session.listed(home[0] for home in homes)
        rows = session.all(_HIDDEN, homes=self._homes, keys=session.listed(hidden)) if hidden else []
        self._hidden = dict[int, int](rows)
        self.size = sum(home[1] for home in homes) - len(self._hidden)
        self.total_length = sum(home[2] for home in homes) - sum(self._hidden.values())

    def postings(self, term: str) -> Sequence[Posting]:
        return self._visible(self._session.all(_POSTINGS, homes=self._homes, term=term))

    def sequences(self, documents: Collection[int] | None) -> Iterable[tuple[int, str, int]]:
        if documents is None:
            return self._visible(self._session.all(_ALL_SEQUENCES, homes=self._homes))
        return self._session.all(_SOME_SEQUENCES, numbers=self._session.listed(documents))

    def _visible(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if row[0] not in self._hidden] if self._hidden else rows
