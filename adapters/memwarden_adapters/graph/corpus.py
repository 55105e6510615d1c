"""Feeds BM25 from the postings table. No statement reads outside the partitions being searched."""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import select

from ..interface import SearchRequest
from ..sql.session import Row, Session, Statement, among, matching
from ..text.ranking import Posting
from .blocks import members, postings_among, read_entries
from .tables import blocks, postings, records

_BLOCKS = Statement(
    select(blocks.c.id, blocks.c.records, blocks.c.total_length, blocks.c.is_sealed).where(
        among(blocks.c.partition, "names")
    )
)
_IN_PARTITIONS = among(records.c.partition, "names")
_HIDDEN = Statement(select(records.c.id, records.c.length).where(_IN_PARTITIONS, among(records.c.key, "keys")))
_POSTINGS = Statement(
    select(postings.c.entries).where(among(postings.c.block_id, "blocks"), *matching(postings, "term"))
)
_SEQUENCES = select(records.c.id, records.c.sequence, records.c.length)
_ALL_SEQUENCES = Statement(_SEQUENCES.where(_IN_PARTITIONS))
_SOME_SEQUENCES = Statement(_SEQUENCES.where(among(records.c.id, "numbers")))


class SqlCorpus:
    def __init__(self, session: Session, request: SearchRequest) -> None:
        self._session = session
        self._names = names = session.listed(request.partitions)
        found = session.all(_BLOCKS, names=names)
        self._sealed = session.listed(block[0] for block in found if block[3])
        self._unsealed = [member for block in found if not block[3] for member in members(session, block[0])]
        hidden = session.all(_HIDDEN, names=names, keys=session.listed(request.hidden)) if request.hidden else []
        self._hidden = dict[int, int](hidden)
        self.size = sum(block[1] for block in found) - len(self._hidden)
        self.total_length = sum(block[2] for block in found) - sum(self._hidden.values())

    def postings(self, term: str) -> Sequence[Posting]:
        sealed = read_entries("".join(row[0] for row in self._session.all(_POSTINGS, blocks=self._sealed, term=term)))
        return self._visible(sealed + postings_among(self._unsealed, term))

    def sequences(self, documents: Collection[int] | None) -> Iterable[tuple[int, str, int]]:
        if documents is None:
            return self._visible(self._session.all(_ALL_SEQUENCES, names=self._names))
        return self._session.all(_SOME_SEQUENCES, numbers=self._session.listed(documents))

    def _visible(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if row[0] not in self._hidden] if self._hidden else rows
