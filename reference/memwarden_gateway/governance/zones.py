"""A memory keeps the data zone that it was written in. Each stored version carries it, and no view shows it."""

from memwarden.protocol import Json, Memory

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


def without_zone(memory: Json) -> Json:
    """For telling whether two versions say the same."""
    rest = {key: value for key, value in (memory.get("backend_ref") or {}).items() if key != DATA_ZONE}
    return {**memory, "backend_ref": rest}
