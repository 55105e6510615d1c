"""Turns text into terms, the same way for memories and for queries.

Stored indexes hold these terms, so a change to the output needs a migration that rebuilds them.
"""

import hashlib
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex
import Stemmer

from .stopwords import HAN_FUNCTION_WORDS, STOP_WORDS

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_LETTERS = rf"{_LETTER}[{_LETTER}\p{{M}}]*"
# An apostrophe stays inside its word, and "c++" and "c#" keep their signs.
_WORD = rf"{_LETTERS}(?:['’]{_LETTERS})*(?:(?:\+\+|#)(?!\w))?"
_JOINER = r"[-‐‑_.@/:]+"
_TOKEN = regex.compile(
    rf"({_WORD}(?:{_JOINER}{_WORD})*|\p{{Extended_Pictographic}})|((?:[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*)+)|\n",
    regex.VERSION1,
)
_SPLIT_JOINED = regex.compile(_JOINER).split
_CHARACTERS = regex.compile(r"\P{M}\p{M}*").findall
_STANDS_ALONE = regex.compile(r"[\p{Han}\p{Hangul}]").match
_CONTENT_HAN = rf"[\p{{Han}}--[{HAN_FUNCTION_WORDS}]]"
_LONE_HAN = regex.compile(rf"(?<!{_CONTENT_HAN}){_CONTENT_HAN}(?!{_CONTENT_HAN})", regex.VERSION1).findall
# Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points. In other scripts a mark changes the word.
_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\ufe00-\ufe0f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_LINE_BREAK = "|"
_LONGEST_TERM = 64

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


class Document(NamedTuple):
    counts: Counter[str]
    """How often each indexed term occurs."""
    sequence: str
    """Every term in order, stop words too, with a space on each side. Phrases are matched against it."""

    @property
    def length(self) -> int:
        return self.counts.total()


@dataclass(frozen=True, slots=True)
class Clause:
    """One thing that a query looks for: a term, or a phrase whose parts must stand together."""

    word: str
    """The caller's own word, in lower case."""
    terms: tuple[str, ...]
    """The indexed terms that every match holds."""
    phrase: str | None = None

    def matches(self, document: Document) -> bool:
        return self.phrase in document.sequence if self.phrase else self.terms[0] in document.counts


def analyse(text: str) -> Document:
    sequence: list[str] = []
    indexed: list[str] = []
    for spaced, unspaced in _tokens(text):
        if spaced:
            parts, terms = _terms_of_spaced(spaced)
            sequence += parts
            indexed += terms
        elif unspaced:
            characters = _CHARACTERS(unspaced)
            sequence.append(_LINE_BREAK)
            indexed += map("".join, pairwise(characters))
            indexed += filter(_STANDS_ALONE, characters) if len(characters) > 1 else characters
        else:
            sequence.append(_LINE_BREAK)
    return Document(Counter(indexed), f" {' '.join(sequence)} ")


def parse_query(query: str) -> list[Clause]:
    clauses: dict[object, Clause] = {}
    for clause in _clauses(query):
        clauses.setdefault(clause.phrase or clause.terms, clause)
    telling = [clause for clause in clauses.values() if clause.terms or _SPLIT_JOINED(clause.word)[1:]]
    return telling or list(clauses.values())


def _clauses(query: str) -> Iterator[Clause]:
    for spaced, unspaced in _tokens(query):
        if spaced:
            parts, terms = _terms_of_spaced(spaced)
            is_single_term = len(parts) == len(terms) == 1
            yield Clause(spaced.lower(), terms, None if is_single_term else f" {' '.join(parts)} ")
        elif unspaced:
            # Overlapping pairs find words without a dictionary of where they end.
            pairs = list(map("".join, pairwise(_CHARACTERS(unspaced)))) or [unspaced]
            yield from (Clause(term, (term,)) for term in pairs + _LONE_HAN(unspaced))


def _tokens(text: str) -> list[tuple[str, str]]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=50_000)
def _cached_terms(token: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    words = [_fold(word) for word in _SPLIT_JOINED(token)]
    parts = tuple(map(_stem, words))
    return parts, tuple(part for word, part in zip(words, parts, strict=True) if word not in STOP_WORDS)


def _terms_of_spaced(token: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Returns all of a token's parts, and those of them that are indexed."""
    return _cached_terms(token) if len(token) <= _LONGEST_TERM else _cached_terms.__wrapped__(token)


def _fold(word: str) -> str:
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", unaccented).translate(_PLAIN_LETTERS)


def _stem(word: str) -> str:
    if len(word) > _LONGEST_TERM:
        return hashlib.blake2b(word.encode(), digest_size=16).hexdigest()
    with _stemmer_lock:
        return str(_stemmer.stemWord(word)) or word
