"""Refuses JSON that is mostly brackets before it is parsed, since it would take 25 times its size in memory."""

from ..settings import Settings
from .problems import over_limit

_BYTES_A_CONTAINER = 16
_STEP_BYTES = 2**18


def check_density(text: bytes | bytearray, settings: Settings) -> None:
    # Any one memory fits.
    most = max(settings.max_body_bytes // _BYTES_A_CONTAINER, settings.max_memory_bytes)
    if len(text) > most and _brackets(text) > most and _brackets_outside_strings(text) > most:
        raise over_limit("body", "max_body_bytes", most, "objects and arrays", status=413)


def _brackets(text: bytes | bytearray) -> int:
    return text.count(b"{") + text.count(b"[")


def _brackets_outside_strings(text: bytes | bytearray) -> int:
    text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    found = quotes = 0
    for start in range(0, len(text), _STEP_BYTES):
        parts = bytes(text[start : start + _STEP_BYTES]).split(b'"')
        found += _brackets(b"".join(parts[quotes % 2 :: 2]))
        quotes += len(parts) - 1
    return found
