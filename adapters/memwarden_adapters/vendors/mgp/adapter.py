"""Keeps each record as a memory in the far gateway, and checks that it comes back whole."""

import asyncio
import secrets
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Self

from pydantic_core import to_json

from memwarden import BackendError
from memwarden.protocol import ExportPage, Json

from ...interface import Adapter, AdapterContext, AdapterUnavailable, Description, Page, Record, Stored
from ..fan_out import fan_out
from ..partitions import by_partition
from . import errors
from .carrier import body_of, carrier, key_in, senders
from .far_gateway import AT_ONCE, FarGateway
from .options import MgpOptions

_BATCH_RECORDS = 250
_BATCH_CHARACTERS = 2_000_000
_EXPORT_PAGE = 500
# About how many memories an export lists in the time of one `get`.
_LISTED_A_GET = 20
# For the fields that the far gateway adds to a memory.
_HEADROOM_BYTES = 512
# Packing adds at most 60% to a body, and escaping makes one character of text at most six bytes.
_MOST_BYTES_A_CHARACTER = 7
_ENVELOPE_BYTES = 3072


class MgpAdapter(Adapter):
    """A record's key is its handle. We rank, since MGP does not make scores comparable from one search to the next."""

    def __init__(self, options: MgpOptions) -> None:
        self._options = options
        self._far = FarGateway(options)
        self._sender = secrets.token_hex(8)

    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        if not context.options.get("url"):
            raise AdapterUnavailable("The mgp adapter needs the other gateway's address: give --backend-url.")
        return cls(context.read_options(MgpOptions))

    def describe(self) -> Description:
        return Description(
            backend_kind="mgp",
            has_search=False,
            erasure_leaves="The far gateway confirmed a purge. What its files and backups keep is for it to say.",
        )

    def refusal(self, record: Record) -> str | None:
        limit = self._options.max_memory_bytes
        if _ENVELOPE_BYTES + _MOST_BYTES_A_CHARACTER * (len(record.body) + len(record.text)) <= limit:
            return None
        if (size := len(to_json(self._carrier(record))) + _HEADROOM_BYTES) <= limit:
            return None
        return f"The far gateway takes memories of up to {limit} bytes, and would be sent {size} for this one."

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        if any(self._sender in senders(record) for record in records):
            raise errors.loop()
        for batch in _batches(records):
            partition = batch[0].partition
            carriers = await asyncio.to_thread(list, map(self._carrier, batch))
            for record, kept in zip(batch, await self._far.write(partition, carriers), strict=True):
                kept = kept or await self._far.get(partition, record.key)
                if kept is None or key_in(partition, kept) != record.key or body_of(kept) != record.body:
                    raise errors.redacted()
        return [record.key for record in records]

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        bodies = await self._exported(partition, set(handles)) if len(handles) > AT_ONCE else {}
        rest = [handle for handle in handles if handle not in bodies]
        for key, memory in zip(rest, await fan_out(partial(self._far.get, partition), rest, AT_ONCE), strict=True):
            if memory and (body := body_of(memory)) is not None:
                bodies[key] = body
        return bodies

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        await fan_out(partial(self._far.purge, partition), handles, AT_ONCE)

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        while True:
            page = await self._far.export(partition, cursor, limit)
            records, cursor = _records_in(partition, page), page.next_token or None
            if records or cursor is None:
                return Page(records=records, cursor=cursor)

    async def find_handle(self, partition: str, key: str) -> str | None:
        return key if await self._far.get(partition, key, raw=False) else None

    async def close(self) -> None:
        await self._far.close()

    def _carrier(self, record: Record) -> Json:
        return carrier(record, self._sender, self._options.tenant)

    async def _exported(self, partition: str, wanted: set[str]) -> dict[str, str]:
        """Those that an export gives before it has cost more than asking for each."""
        bodies: dict[str, str] = {}
        token, budget = None, _LISTED_A_GET * len(wanted)
        while budget > 0 and len(bodies) < len(wanted):
            try:
                page = await self._far.export(partition, token, min(budget, _EXPORT_PAGE))
            except BackendError as error:
                if error.retryable:
                    raise
                # A gateway need not offer export, nor allow it.
                break
            bodies |= {stored.key: stored.body for stored in _records_in(partition, page) if stored.key in wanted}
            budget -= _EXPORT_PAGE
            if not (token := page.next_token):
                break
        return bodies


def _records_in(partition: str, page: ExportPage) -> list[Stored]:
    return [
        Stored(handle=key, key=key, body=body)
        for memory in page.memories
        if (key := key_in(partition, memory)) and (body := body_of(memory)) is not None
    ]


def _batches(records: Sequence[Record]) -> Iterator[list[Record]]:
    for group in by_partition(records).values():
        batch: list[Record] = []
        size = 0
        for record in group:
            if len(batch) == _BATCH_RECORDS or size > _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
            batch.append(record)
            size += len(record.body) + len(record.text)
        yield batch
