"""Turns text into terms, the same way for memories and for queries.

The graph adapter stores the English terms, so a change to those needs a new format for it.
"""

import hashlib
import struct
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from operator import itemgetter
from typing import Literal, NamedTuple

import regex
import Stemmer

from .stopwords import HAN_FUNCTION_WORDS, stop_words

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]"
LETTERS = rf"{_LETTER}[{_LETTER}\p{{M}}]*"
# An apostrophe stays inside its word, and "c++" and "c#" keep their signs.
_WORD = rf"{LETTERS}(?:['’]{LETTERS})*(?:(?:\+\+|#)(?!\w))?"
_JOINER = r"(?:[-‐‑.@:]|_+)"
_TOKEN = regex.compile(
    rf"({_WORD}(?:{_JOINER}{_WORD})*|\p{{Extended_Pictographic}})|((?:[[{UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*)+)|\x00",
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
_FEW_CLAUSES = 32
NO_LANGUAGE = "none"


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
    tokens: tuple[int, ...]
    """What a match holds in a row, in the form of `Analyser.tokens`."""
    packed: bytes
    phrase: str | None = None
    is_stop_word: bool = False


class _Chunk(NamedTuple):
    """The analysis of a stretch of text without white space."""

    sequence: str
    indexed: tuple[str, ...]
    clauses: tuple[Clause, ...]
    tokens: bytes


_SEQUENCE, _INDEXED, _CLAUSES, _TOKENS = map(itemgetter, range(4))


def _token(term: str, *, is_indexed: bool = True) -> int:
    """A 64-bit hash, good for this process only. It is odd for an indexed term."""
    return hash(term) & ~1 | is_indexed


_BREAK_TOKEN = _token(_BREAK, is_indexed=False)
_END_OF_TEXT = struct.pack("q", _BREAK_TOKEN)


class Analyser:
    def __init__(self, language: str = "english") -> None:
        """`language` is one of Snowball's, or "none" to leave words whole."""
        self.language = language
        self._stemmer = None if language == NO_LANGUAGE else Stemmer.Stemmer(language, 0)
        self._stemmer_lock = threading.Lock()
        self._stop_words = frozenset(map(fold, stop_words(language)))
        self._known_chunk = _KnownChunks(self._chunk).__getitem__

    def analyse(self, text: str) -> Document:
        chunks = self._chunks(text)
        terms = list(chain.from_iterable(map(_INDEXED, chunks)))
        return Document(dict(Counter(terms)), _sequence(chunks), len(terms))

    def tokens(self, text: str) -> bytes:
        """Every term in order, stop words too, as 64-bit integers. The last keeps a phrase out of the next text."""
        return b"".join(map(_TOKENS, self._chunks(text))) + _END_OF_TEXT

    def parse_query(self, query: str) -> list[Clause]:
        clauses: dict[object, Clause] = {}
        for clause in chain.from_iterable(map(_CLAUSES, self._chunks(query))):
            clauses.setdefault(clause.phrase or clause.terms, clause)
        telling = [clause for clause in clauses.values() if not clause.is_stop_word]
        return telling or list(clauses.values())

    def matched_words(self, clauses: Sequence[Clause], text: str) -> list[str]:
        return words_among(clauses, self.tokens(text))

    def _chunks(self, text: str) -> list[_Chunk]:
        # NUL stands for a line break, since no accepted text holds one.
        return list(map(self._known_chunk, normalise(text, "NFKC").replace("\n", " \0 ").split()))

    def _chunk(self, text: str) -> _Chunk:
        sequence: list[str] = []
        indexed: list[str] = []
        clauses: list[Clause] = []
        tokens: list[int] = []
        for spaced, unspaced in _TOKEN.findall(text):
            if spaced:
                parts = [(self._term(word), fold(word) not in self._stop_words) for word in _SPLIT_JOINED(spaced)]
                clauses.append(_clause(spaced.lower(), parts))
                sequence += [stem for stem, _ in parts]
                indexed += clauses[-1].terms
                tokens += clauses[-1].tokens
                continue
            sequence.append(_BREAK)
            tokens.append(_BREAK_TOKEN)
            if unspaced:
                # Overlapping pairs find words without a dictionary of where they end.
                characters = _CHARACTERS(unspaced)
                pairs = list(map("".join, pairwise(characters)))
                terms = [*pairs, *filter(_STANDS_ALONE, characters)] if pairs else characters
                indexed += terms
                tokens += map(_token, terms)
                clauses += [_clause(term, [(term, True)]) for term in (pairs or characters) + _LONE_HAN(unspaced)]
        return _Chunk("".join(f"{part} " for part in sequence), tuple(indexed), tuple(clauses), _pack(tokens))

    def _term(self, word: str) -> str:
        if self.language == "english":
            return self._stem(fold(word))
        # Other languages' endings are told by their accents.
        return fold(self._stem(word.lower().replace("’", "'")))

    def _stem(self, word: str) -> str:
        if len(word) > _LONGEST_TERM:
            return hashlib.blake2b(word.encode(), digest_size=16).hexdigest()
        if self._stemmer is None:
            return word
        with self._stemmer_lock:
            return str(self._stemmer.stemWord(word)) or word


def words_among(clauses: Sequence[Clause], tokens: bytes) -> list[str]:
    """The query's words that a text holds, given its tokens."""
    if len(clauses) > _FEW_CLAUSES:
        held = set(memoryview(tokens).cast("q"))
        clauses = [clause for clause in clauses if held.issuperset(clause.tokens)]
    return [clause.word for clause in clauses if clause.packed in tokens]


def _pack(tokens: Sequence[int]) -> bytes:
    return struct.pack(f"{len(tokens)}q", *tokens)


def _clause(word: str, parts: list[tuple[str, bool]]) -> Clause:
    """Each part is a stem, and whether it is indexed."""
    terms = tuple(stem for stem, is_indexed in parts if is_indexed)
    tokens = tuple(_token(stem, is_indexed=is_indexed) for stem, is_indexed in parts)
    phrase = None if len(parts) == len(terms) == 1 else f" {' '.join(stem for stem, _ in parts)} "
    return Clause(word, terms, tokens, _pack(tokens), phrase, is_stop_word=len(parts) == 1 and not terms)


def _sequence(chunks: list[_Chunk]) -> str:
    return " " + "".join(map(_SEQUENCE, chunks))


def normalise(text: str, form: Literal["NFC", "NFKC"]) -> str:
    """Normalising takes quadratic time in a run of combining marks, so runs are cut at Unicode's stream-safe limit."""
    return text if text.isascii() else unicodedata.normalize(form, _EXCESS_MARKS.sub(r"\1", text))


class _KnownChunks(dict[str, _Chunk]):
    """Most words recur, and looking one up costs a small part of analysing it."""

    def __init__(self, analyse: Callable[[str], _Chunk]) -> None:
        self._analyse = analyse

    def __missing__(self, text: str) -> _Chunk:
        chunk = self._analyse(text)
        if len(text) <= _LONGEST_CACHED:
            if len(self) >= _MOST_CACHED:
                self.clear()
            self[text] = chunk
        return chunk


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", unaccented).translate(_PLAIN_LETTERS)


# For adapters that keep an index of their own.
_english = Analyser()
analyse, parse_query, matched_words = _english.analyse, _english.parse_query, _english.matched_words
