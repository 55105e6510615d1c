"""An inverted index held in memory, for an adapter that searches by itself."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from ..interface import Hit, SearchRequest
from .analysis import analyse, parse_query
from .ranking import Posting, rank


class _Indexed(NamedTuple):
    handle: str
    memory_id: str
    terms: tuple[str, ...]
    sequence: str
    length: int


@dataclass
class _Partition:
    numbers: dict[str, int] = field(default_factory=dict)
    postings: dict[str, dict[int, Posting]] = field(default_factory=dict)
    total_length: int = 0


class TextIndex:
    """Ranks English text by BM25. Not safe to share between threads."""

    def __init__(self) -> None:
        self._partitions: dict[str, _Partition] = {}
        self._documents: dict[int, _Indexed] = {}
        self._numbers = count()

    def add(self, partition: str, handle: str, memory_id: str, text: str) -> None:
        self.remove(partition, handle)
        document, number = analyse(text), next(self._numbers)
        length = document.length
        self._documents[number] = _Indexed(handle, memory_id, tuple(document.counts), document.sequence, length)
        home = self._partitions.setdefault(partition, _Partition())
        home.numbers[handle] = number
        home.total_length += length
        for term, occurrences in document.counts.items():
            home.postings.setdefault(term, {})[number] = (number, occurrences, length)

    def remove(self, partition: str, handle: str) -> None:
        home = self._partitions.get(partition)
        if home is None or (number := home.numbers.pop(handle, None)) is None:
            return
        document = self._documents.pop(number)
        home.total_length -= document.length
        for term in document.terms:
            del home.postings[term][number]
            if not home.postings[term]:
                del home.postings[term]

    def search(self, request: SearchRequest) -> list[Hit]:
        homes = [self._partitions[name] for name in request.partitions if name in self._partitions]
        ranked = rank(_Corpus(homes, self._documents, request.hidden), parse_query(request.query), request.limit)
        found = ((self._documents[number], score) for number, score in ranked)
        return [Hit(handle=document.handle, memory_id=document.memory_id, score=score) for document, score in found]


class _Corpus:
    def __init__(self, homes: list[_Partition], documents: dict[int, _Indexed], hidden: frozenset[str]) -> None:
        self._homes = homes
        self._documents = documents
        self._hidden = {home.numbers[handle] for home in homes for handle in hidden if handle in home.numbers}
        self.size = sum(len(home.numbers) for home in homes) - len(self._hidden)
        self.total_length = sum(home.total_length for home in homes) - sum(documents[n].length for n in self._hidden)

    def postings(self, term: str) -> Sequence[Posting]:
        found = (posting for home in self._homes for posting in home.postings.get(term, {}).values())
        return [posting for posting in found if posting[0] not in self._hidden]

    def sequences(self, documents: Collection[int] | None) -> Iterable[tuple[int, str, int]]:
        if documents is None:
            documents = {number for home in self._homes for number in home.numbers.values()} - self._hidden
        return [(number, self._documents[number].sequence, self._documents[number].length) for number in documents]
