"""Inside the gateway an instant is a count of microseconds since 1970, UTC."""

import re
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import TypeAlias

Clock: TypeAlias = Callable[[], int]

SECOND = 1_000_000
_DAY_SECONDS = 86_400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_FIRST_INSTANT = (datetime.min.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND
_LAST_INSTANT = (datetime.max.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND
_RFC3339 = re.compile(r"\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:[0-5]\d)", re.ASCII | re.I)


def system_clock() -> int:
    return time.time_ns() // 1000


def parse_time(text: str) -> int:
    # Python has no leap seconds, so one reads as the second before it.
    readable = (text[:17] + "59" + text[19:] if text[17:19] == "60" else text).upper()
    return (datetime.fromisoformat(readable) - _EPOCH) // _MICROSECOND


def parse_optional_time(text: str | None) -> int | None:
    return None if text is None else parse_time(text)


def read_iso_time(text: str) -> datetime:
    """For people and protocols that may leave out the offset, which is then UTC's."""
    moment = datetime.fromisoformat(text.upper())
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def format_time(instant: int) -> str:
    seconds, microseconds = divmod(max(_FIRST_INSTANT, min(instant, _LAST_INSTANT)), SECOND)
    return f"{_format_seconds(seconds)}.{microseconds:06}Z"


@lru_cache(maxsize=8)
def _format_seconds(seconds: int) -> str:
    return (_EPOCH + timedelta(seconds=seconds)).isoformat().removesuffix("+00:00")


def is_timestamp(text: str) -> bool:
    try:
        instant = parse_time(text)
    except (ValueError, TypeError):
        return False
    is_false_leap_second = text[17:19] == "60" and instant // SECOND % _DAY_SECONDS != _DAY_SECONDS - 1
    return _RFC3339.fullmatch(text) is not None and not is_false_leap_second
