"""The memory that carries a record in the far gateway.

Its `content` is the record's text, for that gateway's policy to judge. The body is packed into an extension, where no
search reads it, and in an alphabet that no pattern for a credential matches.
"""

import base64
import zlib
from contextlib import suppress
from datetime import UTC, datetime

from pydantic_core import from_json

from memwarden import BackendError
from memwarden.protocol import Json, Memory

from ...interface import Record

_PREFIX = "memwarden-"
_EXTENSION = "gateway:record"
_FORMAT = 1
# The far side is not trusted to send back something that unpacks to a sane size.
_LARGEST_BODY = 64 * 1024 * 1024


def subject_id(partition: str) -> str:
    return f"{_PREFIX}{partition}"


def carrier_id(partition: str, key: str) -> str:
    return f"{_PREFIX}{partition}-{key}"


def key_in(partition: str, memory: Memory) -> str | None:
    """None unless the memory is named as one of this partition's carriers."""
    before, prefix, key = memory.memory_id.partition(carrier_id(partition, ""))
    return key if prefix and not before else None


def senders(record: Record) -> list[str]:
    """The adapters that a record has already passed through, if it is itself a carrier."""
    if record.memory_id.startswith(_PREFIX):
        with suppress(KeyError, TypeError, ValueError):
            return [str(sender) for sender in from_json(record.body)["memory"]["extensions"][_EXTENSION]["senders"]]
    return []


def carrier(record: Record, sender: str, tenant: str | None) -> Json:
    packed = base64.b32encode(zlib.compress(record.body.encode(), 1)).decode().rstrip("=").lower()
    return {
        "memory_id": carrier_id(record.partition, record.key),
        "subject": {"kind": "user", "id": subject_id(record.partition)},
        "scope": "user",
        # A type with free content, which is never ranked as a turn of conversation and has no slot to conflict in.
        "type": "artifact_summary",
        "content": {"statement": record.text},
        "source": {"kind": "system", "ref": "memwarden"},
        "created_at": datetime.now(UTC).isoformat(timespec="microseconds"),
        "sensitivity": "internal",
        "retention_policy": "persistent",
        "backend_ref": {"tenant_id": tenant} if tenant else {},
        "extensions": {_EXTENSION: {"format": _FORMAT, "body": packed, "senders": [*senders(record), sender]}},
    }


def is_active(memory: Memory) -> bool:
    return bool((memory.backend_ref or {}).get("mgp_state", "active") == "active")


def body_of(memory: Memory) -> str | None:
    """None if the far gateway has ended the memory, or it carries no record."""
    held = (memory.extensions or {}).get(_EXTENSION)
    if not is_active(memory) or not isinstance(held, dict):
        return None
    if isinstance(version := held.get("format"), int) and version > _FORMAT:
        details = {"reason": "later_format", "retryable": False}
        raise BackendError("A later release of Memwarden wrote this record.", details)
    try:
        packed = base64.b32decode(held["body"] + "=" * (-len(held["body"]) % 8), casefold=True)
        unpacker = zlib.decompressobj()
        body = unpacker.decompress(packed, _LARGEST_BODY)
        return body.decode() if unpacker.eof else None
    except (KeyError, TypeError, ValueError, zlib.error):
        return None
