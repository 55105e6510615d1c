"""Turns text into terms, the same way for memories and for queries.

Stored indexes hold these terms, so a change to the output needs a migration that rebuilds them.
"""

import hashlib
import threading
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from operator import itemgetter
from typing import Literal, NamedTuple

import regex
import Stemmer

from .stopwords import HAN_FUNCTION_WORDS, STOP_WORDS

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_LETTERS = rf"{_LETTER}[{_LETTER}\p{{M}}]*"
# An apostrophe stays inside its word, and "c++" and "c#" keep their signs.
_WORD = rf"{_LETTERS}(?:['’]{_LETTERS})*(?:(?:\+\+|#)(?!\w))?"
_JOINER = r"(?:[-‐‑.@:]|_+)"
_TOKEN = regex.compile(
    rf"({_WORD}(?:{_JOINER}{_WORD})*|\p{{Extended_Pictographic}})|((?:[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*)+)|\x00",
    regex.VERSION1,
)
_SPLIT_JOINED = regex.compile(_JOINER).split
_CHARACTERS = regex.compile(r"\P{M}\p{M}*").findall
_STANDS_ALONE = regex.compile(r"[\p{Han}\p{Hangul}]").match
_CONTENT_HAN = rf"[\p{{Han}}--[{HAN_FUNCTION_WORDS}]]"
_LONE_HAN = regex.compile(rf"(?<!{_CONTENT_HAN}){_CONTENT_HAN}(?!{_CONTENT_HAN})", regex.VERSION1).findall
# Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points. In other scripts a mark changes the word.
_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\ufe00-\ufe0f]")
_EXCESS_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_BREAK = "|"
_LONGEST_CACHED = 32
_MOST_CACHED = 50_000
_LONGEST_TERM = 64

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


class Document(NamedTuple):
    counts: dict[str, int]
    """How often each indexed term occurs."""
    sequence: str
    """Every term in order, stop words too, with a space on each side. Phrases are matched against it."""
    length: int
    """How many indexed terms there are, repeats included."""


class Clause(NamedTuple):
    """One thing that a query looks for: a term, or a phrase whose parts must stand together."""

    word: str
    """The caller's own word, in lower case."""
    terms: tuple[str, ...]
    """The indexed terms that every match holds."""
    phrase: str | None = None
    is_stop_word: bool = False


class _Chunk(NamedTuple):
    """The analysis of a stretch of text without white space."""

    sequence: str
    indexed: tuple[str, ...]
    clauses: tuple[Clause, ...]


_SEQUENCE, _INDEXED, _CLAUSES = itemgetter(0), itemgetter(1), itemgetter(2)


def analyse(text: str) -> Document:
    chunks = _chunks(text)
    terms = list(chain.from_iterable(map(_INDEXED, chunks)))
    # Most short texts repeat no term, and a Counter is slow to make.
    counts = dict.fromkeys(terms, 1)
    return Document(counts if len(counts) == len(terms) else dict(Counter(terms)), _sequence(chunks), len(terms))


def parse_query(query: str) -> list[Clause]:
    clauses: dict[object, Clause] = {}
    for clause in chain.from_iterable(map(_CLAUSES, _chunks(query))):
        clauses.setdefault(clause.phrase or clause.terms, clause)
    telling = [clause for clause in clauses.values() if not clause.is_stop_word]
    return telling or list(clauses.values())


def matched_words(clauses: Sequence[Clause], text: str) -> list[str]:
    chunks = _chunks(text)
    terms = set(chain.from_iterable(map(_INDEXED, chunks)))
    matched = [clause for clause in clauses if terms.issuperset(clause.terms)]
    sequence = _sequence(chunks) if any(clause.phrase for clause in matched) else ""
    return [clause.word for clause in matched if (clause.phrase or "") in sequence]


def _sequence(chunks: list[_Chunk]) -> str:
    return " " + "".join(map(_SEQUENCE, chunks))


def normalise(text: str, form: Literal["NFC", "NFKC"]) -> str:
    """Normalising takes quadratic time in a run of combining marks, so runs are cut at Unicode's stream-safe limit."""
    return text if text.isascii() else unicodedata.normalize(form, _EXCESS_MARKS.sub(r"\1", text))


def _chunks(text: str) -> list[_Chunk]:
    # NUL stands for a line break, since no accepted text holds one.
    return list(map(_known_chunks.__getitem__, normalise(text, "NFKC").replace("\n", " \0 ").split()))


def _chunk(text: str) -> _Chunk:
    sequence: list[str] = []
    indexed: list[str] = []
    clauses: list[Clause] = []
    for spaced, unspaced in _TOKEN.findall(text):
        if spaced:
            words = [_fold(word) for word in _SPLIT_JOINED(spaced)]
            parts = [_stem(word) for word in words]
            terms = tuple(part for word, part in zip(words, parts, strict=True) if word not in STOP_WORDS)
            phrase = None if len(parts) == len(terms) == 1 else f" {' '.join(parts)} "
            clauses.append(Clause(spaced.lower(), terms, phrase, is_stop_word=len(parts) == 1 and not terms))
            sequence += parts
            indexed += terms
            continue
        sequence.append(_BREAK)
        if unspaced:
            # Overlapping pairs find words without a dictionary of where they end.
            characters = _CHARACTERS(unspaced)
            pairs = list(map("".join, pairwise(characters)))
            indexed += [*pairs, *filter(_STANDS_ALONE, characters)] if pairs else characters
            clauses += [Clause(term, (term,)) for term in (pairs or characters) + _LONE_HAN(unspaced)]
    return _Chunk("".join(f"{part} " for part in sequence), tuple(indexed), tuple(clauses))


class _KnownChunks(dict[str, _Chunk]):
    """Most words recur, and looking one up costs a small part of analysing it."""

    def __missing__(self, text: str) -> _Chunk:
        chunk = _chunk(text)
        if len(text) <= _LONGEST_CACHED:
            if len(self) >= _MOST_CACHED:
                self.clear()
            self[text] = chunk
        return chunk


_known_chunks = _KnownChunks()


def _fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", unaccented).translate(_PLAIN_LETTERS)


def _stem(word: str) -> str:
    if len(word) > _LONGEST_TERM:
        return hashlib.blake2b(word.encode(), digest_size=16).hexdigest()
    with _stemmer_lock:
        return str(_stemmer.stemWord(word)) or word
