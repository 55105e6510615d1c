"""The few MGP calls that the adapter makes, each on behalf of one partition."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from memwarden import AsyncMGPClient, MemoryNotFoundError, PolicyContextBuilder, RetryConfig
from memwarden._errors import error_from
from memwarden.protocol import Action, ExportPage, Json, Memory, PolicyContext

from . import errors
from .carrier import carrier_id, is_active, key_in, subject_id
from .options import MgpOptions

AT_ONCE = 8
_TIMEOUT_SECONDS = 25


class FarGateway:
    def __init__(self, options: MgpOptions) -> None:
        self._options = options
        self._client = AsyncMGPClient(
            str(options.url), headers=options.headers(), timeout=_TIMEOUT_SECONDS, retry=RetryConfig(2, 0.1)
        )
        # Not for writes: one that has come round in a loop would wait for a place that its sender holds.
        self._places = asyncio.Semaphore(2 * AT_ONCE)

    async def write(self, partition: str, carriers: Sequence[Json]) -> list[Memory | None]:
        """Each memory as the far side kept it. None where its id was taken, as when a reply was lost and we retried."""
        with errors.translated():
            # With no merge hint, equal texts stay separate memories.
            items = [{"memory": carrier} for carrier in carriers]
            results = (await self._client.write_batch(self._context(partition, "write"), items)).data.results
            for result in results:
                if result.status == "error" and result.error.code != "MGP_CONFLICT_UNRESOLVED":
                    raise error_from(result.error, 0)
        if held := [each.memory for each in results if each.status == "ok" and each.resolution == "pending_review"]:
            # Approved later, it would be a copy that no purge of ours knows of.
            for key in filter(None, (key_in(partition, memory) for memory in held)):
                await self.purge(partition, key)
            raise errors.lasting("held_for_review", "The far gateway's policy holds this write for review.")
        return [result.memory if result.status == "ok" else None for result in results]

    async def get(self, partition: str, key: str, *, raw: bool = True) -> Memory | None:
        async with self._places:
            with errors.translated():
                try:
                    reply = await self._client.get_memory(self._context(partition, "read"), carrier_id(partition, key))
                except MemoryNotFoundError:
                    return None
        if raw and reply.data.return_mode != "raw" and is_active(reply.data.memory):
            raise errors.redacted()
        return reply.data.memory

    async def purge(self, partition: str, key: str) -> None:
        async with self._places:
            with errors.translated(), suppress(MemoryNotFoundError):
                await self._client.purge_memory(self._context(partition, "purge"), carrier_id(partition, key))

    async def export(self, partition: str, token: str | None, limit: int) -> ExportPage:
        """Some gateways list every subject's memories here."""
        payload = {"limit": limit, **({"pagination_token": token} if token else {})}
        with errors.translated():
            page = (await self._client.export_memories(self._context(partition, "read"), payload)).data
        assert isinstance(page, ExportPage)
        return page

    async def close(self) -> None:
        await self._client.close()

    def _context(self, partition: str, action: Action) -> PolicyContext:
        agent, tenant = self._options.agent, self._options.tenant
        return PolicyContextBuilder(agent, subject_id=subject_id(partition), tenant_id=tenant).build(action)
