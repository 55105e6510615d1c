"""Compares the names of entities. Unlike a search it does not stem: Williams is not William.

The graph stores these spellings, so a change to them needs a new version of its format.
"""

import regex

from .analysis import LETTERS, UNSPACED, fold, normalise

_WORDS = regex.compile(
    rf"{LETTERS}(?:(?:\+\+|#)(?!\w))?|[[{UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*|\p{{Extended_Pictographic}}",
    regex.VERSION1,
).findall


def plain_words(text: str) -> list[str]:
    """Without case, accents or punctuation. In a script without spaces, each character is a word."""
    words: list[str] = _WORDS(fold(normalise(text, "NFKC")))
    return words


def plain_name(name: str) -> str:
    return " ".join(plain_words(name))
