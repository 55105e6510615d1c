"""An adapter with a search of its own, which no built-in one has."""

from memwarden_adapters import Description, TextIndex
from memwarden_adapters.memory import MemoryAdapter


class SearchingAdapter(MemoryAdapter):
    def __init__(self):
        super().__init__()
        self._index = TextIndex()

    def describe(self):
        return Description(backend_kind="searching")

    async def add(self, records):
        for record in records:
            self._index.add(record.partition, record.key, record.memory_id, record.text)
        return await super().add(records)

    async def remove(self, partition, handles):
        for handle in handles:
            self._index.remove(partition, handle)
        await super().remove(partition, handles)

    async def search(self, request):
        return self._index.search(request)
