"""Keeps the records and their inverted index, which is cut into blocks of one partition's records.

New records gather in the partition's open block, where a search reads their term counts directly. A full block is
sealed: its postings are written once, a row for each term. So a write does not pay a page for each of its terms, and a
search reads a row for each block, not for each match.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import TypeAlias

from pydantic_core import from_json, to_json
from sqlalchemy import bindparam, delete, false, func, insert, literal_column, select, true, update

from ..interface import Record
from ..sql.session import Session, Statement, among, matching
from ..text.analysis import analyse
from ..text.ranking import Posting
from .tables import blocks, postings, records

# A record's number, its length, and its term counts as JSON.
Member: TypeAlias = tuple[int, int, str]

_FULL_RECORDS = 64
_FULL_LENGTH = 4096

_INSERT_RECORD = Statement(
    insert(records).values({column: bindparam(column.name) for column in records.c if column.name != "id"}).inline()
)
_DELETE_RECORDS = Statement(
    delete(records)
    .where(*matching(records, "partition"), among(records.c.key, "keys"))
    .returning(records.c.block_id, records.c.id, records.c.length, records.c.counts)
)
_RESIZE = update(blocks).values(
    records=blocks.c.records + bindparam("more_records"), total_length=blocks.c.total_length + bindparam("more_length")
)
_THIS_BLOCK = blocks.c.id == bindparam("block")
_JOIN = Statement(
    _RESIZE.where(blocks.c.partition == bindparam("name"), blocks.c.is_sealed == false()).returning(
        blocks.c.id, blocks.c.records, blocks.c.total_length
    )
)
_OPEN = Statement(
    insert(blocks).values(partition=bindparam("name"), is_sealed=false(), records=0, total_length=0).inline()
)
_SEAL = Statement(update(blocks).where(_THIS_BLOCK).values(is_sealed=true()))
_LEAVE = Statement(_RESIZE.where(_THIS_BLOCK))
_DROP_IF_EMPTY = Statement(delete(blocks).where(_THIS_BLOCK, blocks.c.records == 0))
_MEMBERS = Statement(select(records.c.id, records.c.length, records.c.counts).where(*matching(records, "block_id")))
_ADD_POSTINGS = Statement(insert(postings))
_DROP_POSTINGS = Statement(delete(postings).where(*matching(postings, "block_id")))
_OF_TERM = (postings.c.block_id == bindparam("block"), postings.c.term == bindparam("word"))
_STRIKE = Statement(
    update(postings)
    .values(entries=func.replace(postings.c.entries, bindparam("entry"), literal_column("''")))
    .where(*_OF_TERM)
)
_DROP_TERM_IF_EMPTY = Statement(delete(postings).where(*_OF_TERM, postings.c.entries == literal_column("''")))


def add(session: Session, added: Sequence[Record]) -> None:
    documents = [analyse(record.text) for record in added]
    homes, filled = _make_room(session, [record.partition for record in added], [each.length for each in documents])
    rows = [
        (record.partition, record.key, block, record.memory_id, length, sequence, to_json(counts).decode(), record.body)
        for record, block, (counts, sequence, length) in zip(added, homes, documents, strict=True)
    ]
    session.run_many(_INSERT_RECORD, rows)
    for block in filled:
        _write_postings(session, block)


def remove(session: Session, partition: str, keys: Sequence[str]) -> None:
    removed = sorted(session.all(_DELETE_RECORDS, partition=partition, keys=session.listed(keys)))
    for block, rows in groupby(removed, itemgetter(0)):
        _leave(session, block, [row[1:] for row in rows])


def _make_room(session: Session, partitions: Sequence[str], lengths: Sequence[int]) -> tuple[list[int], list[int]]:
    """Counts new records into blocks. Returns each one's block, and the blocks that then need `_write_postings`."""
    homes, filled = [0] * len(lengths), []
    for partition, places, length in _runs(partitions, lengths):
        while (joined := session.first(_JOIN, name=partition, more_records=len(places), more_length=length)) is None:
            session.run(_OPEN, name=partition)
        block, size, total_length = joined
        for place in places:
            homes[place] = block
        if _is_full(size, total_length):
            session.run(_SEAL, block=block)
            filled.append(block)
    return homes, filled


def _runs(partitions: Sequence[str], lengths: Sequence[int]) -> Iterator[tuple[str, list[int], int]]:
    """Each partition's records, at most a block's worth at a time, with their total length."""
    places: dict[str, list[int]] = defaultdict(list)
    totals: dict[str, int] = defaultdict(int)
    for place, partition in enumerate(partitions):
        places[partition].append(place)
        totals[partition] += lengths[place]
        if _is_full(len(places[partition]), totals[partition]):
            yield partition, places.pop(partition), totals.pop(partition)
    for partition, rest in places.items():
        yield partition, rest, totals[partition]


def _is_full(size: int, total_length: int) -> bool:
    return size >= _FULL_RECORDS or total_length >= _FULL_LENGTH


def _write_postings(session: Session, block: int) -> None:
    entries: dict[str, str] = defaultdict(str)
    for number, length, counts_json in members(session, block):
        once = _entry(number, 1, length)
        for term, count in from_json(counts_json).items():
            entries[term] += once if count == 1 else _entry(number, count, length)
    session.run_many(_ADD_POSTINGS, [(block, term, entries[term]) for term in sorted(entries)])


def _leave(session: Session, block: int, leavers: Sequence[Member]) -> None:
    session.run(_LEAVE, block=block, more_records=-len(leavers), more_length=-sum(leaver[1] for leaver in leavers))
    if session.run(_DROP_IF_EMPTY, block=block):
        session.run(_DROP_POSTINGS, block_id=block)
        return
    struck = [
        (_entry(number, count, length), block, term)
        for number, length, counts_json in leavers
        for term, count in from_json(counts_json).items()
    ]
    session.run_many(_STRIKE, struck)
    session.run_many(_DROP_TERM_IF_EMPTY, [(block, term) for term in {row[2] for row in struck}])


def members(session: Session, block: int) -> list[Member]:
    return session.all(_MEMBERS, block_id=block)


def postings_among(unsealed: list[Member], term: str) -> list[Posting]:
    # No term holds a character that JSON escapes, so its count can be found without parsing the rest.
    key = f'"{term}":'
    holding = [(number, length, counts.partition(key)[2]) for number, length, counts in unsealed if key in counts]
    return [(number, int(rest[:-1].partition(",")[0]), length) for number, length, rest in holding]


def read_entries(entries: str) -> list[Posting]:
    found: list[Posting] = from_json(f"[{entries[:-1]}]")
    return found


def _entry(number: int, count: int, length: int) -> str:
    return f"[{number},{count},{length}],"
