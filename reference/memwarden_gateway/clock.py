"""Inside the gateway an instant is a count of microseconds since 1970, UTC."""

import re
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import TypeAlias

Clock: TypeAlias = Callable[[], int]

SECOND = 1_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_RFC3339 = re.compile(r"\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:[0-5]\d)", re.ASCII | re.I)


def system_clock() -> int:
    return time.time_ns() // 1000


def parse_time(text: str) -> int:
    # Python has no leap seconds.
    readable = text.upper().replace(":59:60", ":59:59")
    return (datetime.fromisoformat(readable) - _EPOCH) // _MICROSECOND


def parse_optional_time(text: str | None) -> int | None:
    return None if text is None else parse_time(text)


def format_time(instant: int) -> str:
    return (_EPOCH + instant * _MICROSECOND).isoformat(timespec="microseconds").replace("+00:00", "Z")


def is_timestamp(text: str) -> bool:
    try:
        parse_time(text)
    except (ValueError, TypeError):
        return False
    return _RFC3339.fullmatch(text) is not None
