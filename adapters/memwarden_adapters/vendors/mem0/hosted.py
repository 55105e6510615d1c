"""Mem0's hosted service."""

from collections.abc import Mapping, Sequence
from typing import Any

from memwarden import BackendError

from ...interface import Description, Record, SearchRequest
from .connection import Connection, bad_reply
from .items import BODY, FORMAT, MARKER, SCOPE_FIELDS, Item, metadata_of, scope_in, text_of
from .options import Options
from .sdk import Mem0Error
from .store import Listing

_PAGE = 200
_MOST_HITS = 1000
_MIN_SIMILARITY = 0.1
_EVERYONE = {"OR": [{field: "*"} for field in SCOPE_FIELDS]}


class HostedStore:
    description = Description(
        backend_kind="mem0",
        retrieval_mode="semantic",
        erasure_leaves="Mem0 may keep the text in its history, event records and backups, which its API cannot delete.",
    )

    def __init__(self, key: str, options: Options) -> None:
        url = str(options.url).rstrip("/") if options.url else None
        self._mem0 = Connection(key, url, options.timeout_seconds)
        self._floor = _MIN_SIMILARITY if options.min_similarity is None else options.min_similarity

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        return await self._mem0.for_each(_add, records)

    async def get(self, ids: Sequence[str]) -> Sequence[Item]:
        return [item for item in await self._mem0.for_each(_get, ids) if item]

    async def delete(self, ids: Sequence[str]) -> None:
        await self._mem0.for_each(_delete, ids)

    async def forget_past(self, ids: Sequence[str]) -> None:
        """The service has no call for it."""

    async def own(self, partition: str, cursor: str | None, limit: int, key: str | None = None) -> Listing:
        return await self._list(_ours_in(partition, key), cursor, limit)

    async def others(self, cursor: str | None, limit: int) -> Listing:
        listing = await self._list(_EVERYONE, cursor, limit)
        ours = await self._list({"AND": [_EVERYONE, {"metadata": {MARKER: FORMAT}}]}, None, 1)
        return listing._replace(total=(listing.total or 0) - (ours.total or 0))

    async def search(self, request: SearchRequest) -> Sequence[Item]:
        scopes = [_ours_in(partition) for partition in request.partitions]
        scopes += [{field: name} for field, name in map(scope_in, request.adopted_places) if name]
        if not scopes:
            return []
        asked = {"filters": {"OR": scopes}, "top_k": min(request.limit, _MOST_HITS), "threshold": self._floor}
        items = await self._mem0.call(lambda client: _items(client.search(request.query, **asked)))
        if _MOST_HITS <= len(items) < request.limit:
            message = f"Mem0 gives only the best {_MOST_HITS:,} matches."
            request.failures.append(BackendError(message, {"reason": "over_limit", "retryable": False}))
        return items

    async def check(self) -> None:
        await self.own("0", None, 1)

    async def scrub(self) -> None:
        """The files are not ours."""

    async def close(self) -> None:
        await self._mem0.close()

    async def _list(self, filters: Mapping[str, Any], cursor: str | None, limit: int) -> Listing:
        """The cursor is an offset, since Mem0's page numbers mean nothing at another page size."""
        size, offset = min(limit, _PAGE), int(cursor or 0)
        page, skipped = divmod(offset, size)

        def read(client: Any) -> Listing:
            reply = client.get_all(filters=filters, page=page + 1, page_size=size)
            after = str((page + 1) * size) if reply["next"] else None
            return Listing(_items(reply)[skipped:], after, int(reply["count"]))

        return await self._mem0.call(read)


def _ours_in(partition: str, key: str | None = None) -> dict[str, Any]:
    return {"AND": [{"user_id": partition}, {"run_id": key or "*"}]}


def _item(memory: Mapping[str, Any]) -> Item:
    score = float(memory.get("score") or 0)
    return Item(memory["id"], memory["memory"] or "", memory, memory.get("metadata") or {}, score)


def _items(reply: Mapping[str, Any]) -> list[Item]:
    return [_item(memory) for memory in reply["results"]]


def _add(client: Any, record: Record) -> str:
    # A run of its own, because equal texts in one scope collapse into one memory.
    scope = {"user_id": record.partition, "run_id": record.key}
    (added,) = client.add(text_of(record), **scope, metadata=metadata_of(record), infer=False)["results"]
    # Mem0 publishes no size limits, so only reading it back shows that it was kept whole.
    item = _get(client, added["id"])
    if item is None or item.metadata.get(BODY) != record.body:
        raise bad_reply("Mem0 acknowledged a memory, and did not keep it whole.")
    return item.id


def _get(client: Any, id_: str) -> Item | None:
    try:
        return _item(client.get(id_))
    except Mem0Error as error:
        if error.debug_info.get("status_code") != 404:
            raise
        return None


def _delete(client: Any, id_: str) -> None:
    try:
        # Without delete_linked, which would take memories that this one superseded, and that nobody asked to remove.
        client.delete(id_)
    except Mem0Error as error:
        if error.debug_info.get("status_code") != 404:
            raise
