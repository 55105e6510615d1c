"""Finds the dates that a query names, and the memories made then. Days are counted from 1970, in UTC."""

import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# People tell of an event in the days after it.
_LATE_DAYS = 7
_LATE_SHARE = 0.5
_MOST_DATES = 8
_EPOCH = date(1970, 1, 1).toordinal()

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FULL_NAME = "january|february|march|april|may|june|july|august|september|october|november|december"
_NAME = rf"(?:{_FULL_NAME}|sept|{'|'.join(_MONTHS)})\b"
_YEAR = r"(?:19|20)\d\d"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_ORDINAL = r"(?:st|nd|rd|th)?\b"
# A date that is part of an id or a version is none.
_START, _END = r"(?<![\w./-])", r"(?![./-]?\w)"
_NUMERIC = [
    rf"{_START}(?P<year>{_YEAR})[-/](?P<month>{_MONTH})(?:[-/](?P<day>{_DAY}))?(?:(?=t\d)|{_END})",
    rf"{_START}(?P<either>{_DAY})[-/.](?P<other>{_DAY})[-/.](?P<year>{_YEAR}){_END}",
    rf"(?P<year>{_YEAR})[年년] ?(?:(?P<month>{_MONTH})[月월] ?(?:(?P<day>{_DAY})[日号일])?)?",
]
# Alone, a month may be a name or a verb and a year may be any number, so they need a word before them.
_IN_WORDS = [
    rf"{_START}(?P<day>{_DAY}){_ORDINAL} (?:of )?(?P<name>{_NAME})(?:\.?,? ?(?P<year>{_YEAR})\b)?",
    rf"\b(?P<name>{_NAME})\.? (?:the )?(?P<day>{_DAY}){_ORDINAL}(?:,? ?(?P<year>{_YEAR})\b)?",
    rf"\b(?P<name>{_NAME})\.?,? (?:of )?(?P<year>{_YEAR})\b",
    rf"\b(?:in|during|of|last|this|early|late|mid)[ -](?P<name>{_FULL_NAME})\b(?!')",
    rf"\b(?:in|during|of|early|late|spring|summer|autumn|fall|winter) (?P<year>{_YEAR}){_END}",
]
_ANY_LANGUAGE = [re.compile(pattern, re.ASCII) for pattern in _NUMERIC]
_ENGLISH = _ANY_LANGUAGE + [re.compile(pattern, re.ASCII) for pattern in _IN_WORDS]
_MAY_HOLD_DATE = re.compile(rf"[0-9]|{_FULL_NAME}").search


class Date(NamedTuple):
    """Zero stands for any."""

    year: int
    month: int
    day: int


def dates_in(text: str, *, is_english: bool) -> list[Date]:
    """Where day and month cannot be told apart, as in 5/8/2024, both readings."""
    if not _MAY_HOLD_DATE(text := text.lower()):
        return []
    text, found = " ".join(text.split()), []
    for pattern in _ENGLISH if is_english else _ANY_LANGUAGE:
        if matches := list(islice(pattern.finditer(text), _MOST_DATES)):
            found += [reading for match in matches for reading in _readings(match.groupdict())]
            # "8 May 2024" must not be read again as "May 2024".
            text = pattern.sub("|", text)
    return list(dict.fromkeys(found))[:_MOST_DATES]


def _readings(fields: dict[str, str | None]) -> Iterator[Date]:
    year, month, day, either, other = (int(fields.get(key) or 0) for key in ("year", "month", "day", "either", "other"))
    if name := fields.get("name"):
        month = _MONTHS.index(name[:3]) + 1
    for month_and_day in [(either, other), (other, either)] if either else [(month, day)]:
        if month_and_day[0] <= len(_MONTHS):
            yield Date(year, *month_and_day)


def nearness(dates: Sequence[Date], days: NDArray[np.int32], years: Sequence[int]) -> NDArray[np.float32]:
    """1 for a day within a date, less for one shortly after, else 0. A date without a year is in each of `years`."""
    spans = []
    for year, month, day in dates:
        for each in [year] if year else years:
            # No such day, as with 29 February in most years.
            with suppress(ValueError):
                last = date(each, month or 12, day or monthrange(each, month or 12)[1])
                spans.append((date(each, month or 1, day or 1).toordinal() - _EPOCH, last.toordinal() - _EPOCH))
    long_ago = -2 * _EPOCH
    firsts, lasts = np.array([(long_ago, long_ago), *sorted(spans)], np.int32).T
    late = days - np.maximum.accumulate(lasts)[firsts.searchsorted(days, "right") - 1]
    return np.where(late <= 0, np.float32(1), (late <= _LATE_DAYS) * np.float32(_LATE_SHARE))
