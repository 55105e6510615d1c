"""Adapters with one fault each, of kinds that real backends have."""

import asyncio
import json
from dataclasses import replace

from memwarden_adapters import Adapter, Description, Page
from memwarden_adapters.graph import GraphAdapter

from ..support.searching import SearchingAdapter


class Rewriting(SearchingAdapter):
    async def add(self, records):
        return await super().add([replace(record, **self.changes(record)) for record in records])


class ReformatsJson(Rewriting):
    def changes(self, record):
        return {"body": json.dumps(json.loads(record.body))}


class CutsLongBodies(Rewriting):
    def changes(self, record):
        return {"body": record.body[:65535]}


class FoldsTheCaseOfIds(Rewriting):
    def changes(self, record):
        return {"memory_id": record.memory_id.lower()}


class IndexesTheBody(Rewriting):
    def changes(self, record):
        return {"text": record.body}


class UsesTheMemoryIdAsHandle(Rewriting):
    def changes(self, record):
        return {"key": record.memory_id}


class ReusesHandles(Rewriting):
    def changes(self, record):
        return {"key": str(len(self._bodies.get(record.partition, ())))}


class MisdescribesItself(SearchingAdapter):
    def describe(self):
        return Description(backend_kind="broken", retrieval_mode="fuzzy")


class ReversesHandles(SearchingAdapter):
    async def add(self, records):
        return (await super().add(records))[::-1]


class DropsRecordsWithNoText(SearchingAdapter):
    async def add(self, records):
        await super().add([record for record in records if record.text.strip()])
        return [record.key for record in records]


class LosesConcurrentAdds(SearchingAdapter):
    async def add(self, records):
        before = {partition: dict(bodies) for partition, bodies in self._bodies.items()}
        await asyncio.sleep(0.3)
        self._bodies = before
        return await super().add(records)


class FetchesOnePage(SearchingAdapter):
    async def fetch(self, partition, handles):
        return await super().fetch(partition, handles[:1000])


class FetchesFromAnyPartition(SearchingAdapter):
    async def fetch(self, partition, handles):
        return {handle: bodies[handle] for bodies in self._bodies.values() for handle in handles if handle in bodies}


class FailsOnAnAbsentHandle(SearchingAdapter):
    async def fetch(self, partition, handles):
        return {handle: self._bodies[partition][handle] for handle in handles}


class OnlyPretendsToRemove(SearchingAdapter):
    async def remove(self, partition, handles):
        pass


class LeavesTheIndexBehind(SearchingAdapter):
    async def remove(self, partition, handles):
        for handle in handles:
            self._bodies.get(partition, {}).pop(handle, None)


class TakesNoHandlesForAll(SearchingAdapter):
    async def remove(self, partition, handles):
        await super().remove(partition, handles or list(self._bodies[partition]))


class SearchesEveryPartition(SearchingAdapter):
    async def search(self, request):
        return await super().search(replace(request, partitions=list(self._bodies)))


class SearchesOnlyTheFirstPartition(SearchingAdapter):
    async def search(self, request):
        return await super().search(replace(request, partitions=request.partitions[:1]))


class FiltersPartitionsAfterTheLimit(SearchingAdapter):
    async def search(self, request):
        hits = await super().search(replace(request, partitions=list(self._bodies)))
        return [hit for hit in hits if any(hit.handle in self._bodies.get(name, ()) for name in request.partitions)]


class HidesAfterTheLimit(SearchingAdapter):
    async def search(self, request):
        hits = await super().search(replace(request, hidden=frozenset()))
        return [hit for hit in hits if hit.handle not in request.hidden]


class ReturnsAtMost100Hits(SearchingAdapter):
    async def search(self, request):
        return (await super().search(request))[:100]


class ReturnsTheWorstFirst(SearchingAdapter):
    async def search(self, request):
        return (await super().search(request))[::-1]


class ReadsQuotesAsSyntax(SearchingAdapter):
    async def search(self, request):
        return await super().search(replace(request, query=json.loads(f'"{request.query}"')))


class ScansOnePage(SearchingAdapter):
    async def scan(self, partition, cursor, limit):
        return Page(records=(await super().scan(partition, None, min(limit, 100))).records)


class ScansByPrefix(SearchingAdapter):
    async def scan(self, partition, cursor, limit):
        scan = super().scan
        pages = [await scan(name, cursor, limit) for name in self._bodies if name.startswith(partition)]
        return Page(records=[stored for page in pages for stored in page.records])


class TakesTheKeyForAHandleUnseen(SearchingAdapter):
    async def find_handle(self, partition, key):
        return key


class ScrubsEverything(SearchingAdapter):
    async def scrub(self):
        self._bodies.clear()
        return True


class KeepsOneNode(GraphAdapter):
    async def add(self, records):
        return await super().add([replace(record, nodes=record.nodes[:1]) for record in records])


class IgnoresNames(GraphAdapter):
    async def linked(self, anchors, request):
        found = await super().linked([replace(anchor, name="") for anchor in anchors], request)
        return {anchor: found.get(replace(anchor, name=""), []) for anchor in anchors}


class LinksWithoutRanking(GraphAdapter):
    async def linked(self, anchors, request):
        return await super().linked(anchors, replace(request, query="unrelated"))


class KeepsLinksOfRemovedRecords(GraphAdapter):
    async def remove(self, partition, handles):
        pass


class ClaimsASearchThatItLacks(SearchingAdapter):
    search = Adapter.search
