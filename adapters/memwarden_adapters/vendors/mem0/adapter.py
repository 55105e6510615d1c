"""The adapter. Mem0 checks no owner on a read or delete by id, so each record is looked at first."""

from collections.abc import Mapping, Sequence
from typing import Self

from ...adoption import Adoptable, ForeignPage
from ...interface import Adapter, AdapterContext, AdapterUnavailable, Description, Hit, Page, Record, SearchRequest
from .hosted import HostedStore
from .in_process import InProcessStore
from .items import Item, id_in, is_adopted
from .options import Options
from .sdk import telemetry
from .store import Store
from .whereabouts import Whereabouts


class Mem0Adapter(Adapter, Adoptable):
    _takes_embedder = True

    def __init__(self, store: Store, whereabouts: Whereabouts, max_record_bytes: int | None) -> None:
        self._store = store
        self._whereabouts = whereabouts
        self._max_record_bytes = max_record_bytes

    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        options = context.read_options(Options)
        # The gateway hands over the table's `path` as the location.
        options.path = context.location or options.path
        if telemetry.MEM0_TELEMETRY:
            raise AdapterUnavailable("Mem0 was already imported with its telemetry on: set MEM0_TELEMETRY=False.")
        if key := options.hosted_key():
            whereabouts = Whereabouts(context.data_dir, "hosted")
            return cls(HostedStore(key, options), whereabouts, options.max_record_bytes)
        if context._embedder is None:
            raise AdapterUnavailable(
                "The mem0 adapter needs --embedding-model NAME to run Mem0 in this process"
                + ("." if options.path else ", or --backend-api-key (or MEM0_API_KEY) for hosted Mem0.")
            )
        whereabouts = Whereabouts(context.data_dir, "in-process")
        folder = (options.path or context.data_dir / "mem0").expanduser()
        whereabouts.require(folder / "collection" / options.collection)
        store = InProcessStore(folder, context._embedder, options)
        return cls(store, whereabouts, options.max_record_bytes)

    def describe(self) -> Description:
        return self._store.description

    def refusal(self, record: Record) -> str | None:
        limit = self._max_record_bytes
        if limit and len(record.text.encode()) + len(record.body.encode()) > limit:
            return f"A memory and its searchable text may take {limit:,} bytes in Mem0 (max_record_bytes)."
        return None

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        if not records:
            return []
        handles = await self._store.add(records)
        await self._whereabouts.note()
        return handles

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        return {item.handle: item.body for item in await self._reached(partition, handles)}

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        # First, since the gateway stops asking once the record itself is gone.
        if adopted := [id_ for handle in handles if is_adopted(handle) and (id_ := id_in(handle))]:
            await self._store.forget_past(adopted)
        await self._store.delete([item.id for item in await self._reached(partition, handles)])

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        listing = await self._store.own(partition, cursor, limit)
        return Page(records=[item.stored() for item in listing.items if item.is_in(partition)], cursor=listing.cursor)

    async def find_handle(self, partition: str, key: str) -> str | None:
        listing = await self._store.own(partition, None, 10, key)
        return next((item.id for item in listing.items if item.is_in(partition) and item.stored().key == key), None)

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        if not (request.query.strip() and (request.partitions or request.adopted_places)):
            return []
        return sorted((item.hit() for item in await self._store.search(request)), key=lambda hit: -hit.score)

    async def foreign(self, cursor: str | None, limit: int) -> ForeignPage:
        listing = await self._store.others(cursor, limit)
        records = [item.foreign() for item in listing.items if item.is_adoptable]
        if records:
            await self._whereabouts.note()
        return ForeignPage(records=records, cursor=listing.cursor, total=listing.total)

    async def check(self) -> None:
        await self._store.check()

    async def scrub(self) -> bool:
        await self._store.scrub()
        return True

    async def close(self) -> None:
        await self._store.close()

    async def _reached(self, partition: str, handles: Sequence[str]) -> list[Item]:
        wanted = set(handles)
        items = await self._store.get(list({id_ for handle in wanted if (id_ := id_in(handle))}))
        return [item for item in items if item.handle in wanted and (item.is_in(partition) or not item.is_ours)]
