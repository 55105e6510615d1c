"""Stores a new version of a memory, and keeps the one before it in the holding store."""

from typing import NamedTuple

from memwarden.protocol import Memory
from memwarden_adapters.router import HOLDING

from ..clock import SECOND, format_time, parse_time
from ..contract.problems import over_limit
from ..ledger import catalog
from ..ledger.catalog import Entry
from .content import encode
from .operation import Operation
from .views import searchable_text


class Version(NamedTuple):
    entry: Entry
    memory: Memory


def next_updated_at(op: Operation, entry: Entry, stated: str | None = None) -> str:
    """Never repeats the last value, so that `if_match_updated_at` notices every change.

    A memory that was read and sent back still states its old time, so a stated time counts only if it is later.
    """
    if stated and parse_time(stated) > entry.updated_at:
        return stated
    is_same_moment = op.now <= entry.updated_at < op.now + SECOND
    return format_time(entry.updated_at + 1 if is_same_moment else op.now)


def checked_body(op: Operation, memory: Memory) -> str:
    body, limit = encode(memory), op.services.settings.max_memory_bytes
    if len(body.encode()) > limit:
        raise over_limit("memory", "max_memory_bytes", limit, "bytes")
    return body


async def store(op: Operation, new: Version, previous: Version | None) -> Entry:
    body, text = checked_body(op, new.memory), searchable_text(new.memory.content)
    entry = await op.services.content.add(op.pending, new.entry, op.services.router.serving, body, text)
    if previous:
        held = await move_to_holding(op, previous)
        op.on_commit(lambda session, _: catalog.keep_version(session, held))
    op.put(entry)
    return entry


async def move_to_holding(op: Operation, version: Version) -> Entry:
    held = await op.services.content.add(op.pending, version.entry, HOLDING, encode(version.memory))
    op.services.content.discard(op.pending, version.entry)
    return held
