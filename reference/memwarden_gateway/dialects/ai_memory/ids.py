"""Entry ids, and the memory id that each stands for."""

import json
import os
import re
from hashlib import sha256

_DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_RANDOM_BYTES = 10
_IS_ENTRY_ID = re.compile(r"amp_[0-9A-Z]{26}", re.IGNORECASE | re.ASCII).fullmatch


def new_entry_id(ts: int) -> str:
    return _ulid(ts, os.urandom(_RANDOM_BYTES))


def derived_entry_id(ts: int, text: str) -> str:
    return _ulid(ts, _digest(ts, text)[:_RANDOM_BYTES])


def well_formed(given: str) -> str:
    """An id of another shape always becomes the same valid one, so that what refers to it still does."""
    return f"amp_{given[4:].upper()}" if _IS_ENTRY_ID(given) else derived_entry_id(0, given)


def memory_id_of(subject: dict[str, str], entry_id: str) -> str:
    """The same at every import, so that the gateway recognises the entry, or its tombstone. It names nobody."""
    return f"aim_{_digest(subject['kind'], subject['id'], entry_id).hex()[:32]}"


def _digest(*parts: object) -> bytes:
    return sha256(json.dumps(parts).encode()).digest()


def _ulid(ts: int, tail: bytes) -> str:
    number = ts << 8 * _RANDOM_BYTES | int.from_bytes(tail)
    return "amp_" + "".join(_DIGITS[number >> shift & 31] for shift in range(125, -1, -5))
