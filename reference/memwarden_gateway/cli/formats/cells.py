"""A cell's text as a value. Each function raises ValueError, with the fix, rather than guess."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal

from dateutil import parser

from .rows import DateOrder

_WHOLE = re.compile(r"\+?(\d{1,30})(?:[.,]0+)?")
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,'’\s])\d{3}(?:\2\d{3}){0,8})(?:(?!\2)[.,]0+)?")
_ONE_OR_A_THOUSAND = re.compile(r"([1-9]\d{0,2})[.,]000")
_FRACTION = re.compile(r"(\+?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d{1,3})?)\s*(%?)")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
# dateutil reads GMT+2 as POSIX does: two hours west.
_ZONE_BEFORE_OFFSET = re.compile(r"(?:UTC|GMT) ?(?=[+-]\d)", re.IGNORECASE)
_NOT_A_DATE = "is not a whole date: write it as 2024-01-31 or 2024-01-31T09:00:00Z"


def label(text: str) -> str:
    """`Semantic fact` and `createdAt` as MGP spells such names."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", text).strip("_").lower()


def whole_number(text: str) -> int:
    if found := _ONE_OR_A_THOUSAND.fullmatch(text):
        raise ValueError(f"could be {found[1]} or {found[1]}000: write it without a separator")
    if found := _GROUPED.fullmatch(text) or _WHOLE.fullmatch(text):
        return int(re.sub(r"\D", "", found[1]))
    raise ValueError("is not a whole number of seconds, such as 3600")


def fraction(text: str) -> float:
    found = _FRACTION.fullmatch(text)
    if found and (value := Decimal(found[1].replace(",", ".")) / (100 if found[2] else 1)) <= 1:
        return float(value)
    raise ValueError("is not a number from 0 to 1, such as 0.8 or 80%")


def moment(text: str, order: DateOrder | None) -> str:
    """RFC 3339, in UTC. A time without an offset is UTC."""
    # A spreadsheet's day count or a Unix time could pass for a compact date.
    if re.fullmatch(r"[\d.,]+", text) and not (re.fullmatch(r"\d{8}", text) or text.count(".") == 2):
        raise ValueError(_NOT_A_DATE)
    text = _YEAR_LAST.sub(lambda found: _year_first(found, order), _ZONE_BEFORE_OFFSET.sub("", text), count=1)
    try:
        read = _parse(text)
        return read.replace(tzinfo=read.tzinfo or UTC).astimezone(UTC).isoformat().replace("+00:00", "Z")
    except (parser.ParserError, ArithmeticError):
        raise ValueError(_NOT_A_DATE) from None


def _year_first(found: re.Match[str], order: DateOrder | None) -> str:
    first, second, year = int(found[1]), int(found[3]), found[4]
    if order is None and len(year) == 2:
        raise ValueError("could start with the day, month or year: give --date-order, or write it as 2024-01-31")
    if order is None and first != second and max(first, second) <= 12:
        raise ValueError("could be day first or month first: give --date-order dmy or --date-order mdy")
    is_day_first = order == "dmy" if order else first > 12
    day, month = (first, second) if is_day_first else (second, first)
    if month > 12:
        raise ValueError(f"has no month {month}" + (f" (--date-order is {order})" if order else ""))
    return f"{parser.parserinfo().convertyear(int(year)) if len(year) == 2 else year}-{month:02}-{day:02}"


def _parse(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # A part that the text leaves out comes from the default, and so shows as a difference.
    one, other = (
        parser.parse(text, default=datetime(2000 + 4 * number, number, number, tzinfo=UTC), tzinfos=_zone)
        for number in (1, 3)
    )
    if one != other:
        raise ValueError(_NOT_A_DATE)
    read: datetime = one
    return read


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if name and offset is None:
        raise ValueError(f"names the zone {name}, which is ambiguous: write an offset, such as +01:00")
    return timezone(timedelta(seconds=offset or 0))
