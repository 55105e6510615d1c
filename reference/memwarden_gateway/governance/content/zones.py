"""A memory keeps the data zone that it was written in. Each stored version carries it, and no view shows it."""

from memwarden import ConflictUnresolvedError
from memwarden.protocol import Json, Memory
from memwarden_adapters.interface import Labels
from memwarden_adapters.routing.adapter import RouterAdapter

from ...ledger.memories.catalog import Entry
from .extensions import DATA_ZONE


def zone_of(memory: Memory) -> str | None:
    zone = memory.backend_ref.get(DATA_ZONE) if memory.backend_ref else None
    return zone if isinstance(zone, str) else None


def in_its_zone(memory: Memory, previous: Memory | None, writers_zone: str | None) -> Memory:
    """One that has no zone yet takes that of whoever gives it new content."""
    zone = (zone_of(previous) if previous else None) or zone_of(memory)
    if zone is None and writers_zone and (previous is None or previous.content != memory.content):
        zone = writers_zone
    if zone == zone_of(memory):
        return memory
    return memory.model_copy(update={"backend_ref": {**(memory.backend_ref or {}), DATA_ZONE: zone}})


def require_same_routing(routing: RouterAdapter, entry: Entry, zone: str | None, writers_zone: str | None) -> None:
    """Text from a zone that has a route of its own must not leave it by being written into another zone's memory."""
    own, writers, unzoned = (
        set(routing.destinations(Labels(entry.tenant, entry.type, entry.sensitivity, each)))
        for each in (zone, writers_zone, None)
    )
    if writers != unzoned and not own <= writers:
        message = "The memory is kept in another data zone. Write this content as a new memory."
        raise ConflictUnresolvedError(message, {"reason": "other_data_zone", "memory_id": entry.memory_id})


def without_zone(memory: Json) -> Json:
    """For telling whether two versions say the same."""
    rest = {key: value for key, value in (memory.get("backend_ref") or {}).items() if key != DATA_ZONE}
    return {**memory, "backend_ref": rest}
