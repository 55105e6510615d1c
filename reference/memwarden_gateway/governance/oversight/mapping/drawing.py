"""The map operation."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import cache, partial

from memwarden.protocol._finding import Selection
from memwarden.protocol._oversight import MemoryMap, SurveyQuery

from ....embedding import Vectors
from ....ledger.memories import provenance, vectors
from ....ledger.memories.catalog import Entry
from ...core.operation import Operation
from ..overview.survey import MOST_SURVEYED, Sighting, disclose_only, survey
from .charting import chart


async def draw_map(op: Operation, query: SurveyQuery) -> MemoryMap:
    op.event.is_for_subject = False
    op.require("search")
    selection = Selection(across="tenant", subject=query.subject, states=["active", "expired"])
    sightings, is_partial = await survey(op, selection, MOST_SURVEYED)
    disclose_only(op, sightings)
    links = await _lineage(op, {each.entry.memory_id: each.entry for each in sightings})
    stored = await _vectors(op, [each for each in sightings if each.memory])
    drawn = await asyncio.to_thread(chart, sightings, stored, links, op.services.shelves.analyser, op.now)
    return MemoryMap(**drawn, is_partial=is_partial)


async def _lineage(op: Operation, entries: Mapping[str, Entry]) -> list[tuple[str, str]]:
    """The two ends of each link that the lineage operation would show."""

    @cache
    def is_traceable(memory_id: str) -> bool:
        return memory_id in entries and op.decide("read_history", entries[memory_id]).decision != "deny"

    links = await op.read(partial(provenance.links, tenant=op.tenant, end="source_id", ids=entries), heavy=True)
    return [(source, target) for source, _, target in links if is_traceable(target) and is_traceable(source)]


async def _vectors(op: Operation, readable: Sequence[Sighting]) -> dict[str, Vectors]:
    """By memory id."""
    ledger = op.services.ledger
    model = await op.read(vectors.stored_model) if op.services.meaning else None
    if model is None:
        return {}
    ids = [each.entry.memory_id for each in readable]
    load = partial(vectors.VectorForm(ledger.database).load, tenant=op.tenant, model=model.key, ids=ids)
    found = await op.read(load, heavy=True)
    return {each.entry.memory_id: vector for each in readable if (vector := found.get(each.entry.handle)) is not None}
