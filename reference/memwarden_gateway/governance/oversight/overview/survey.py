"""Reads many memories as the caller may see them. One that is not shown raw is never loaded."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from memwarden.protocol import Json, Memory
from memwarden.protocol._finding import Selection

from ....clock import format_time
from ....ledger.memories.catalog import Entry
from ...core.operation import Operation
from ...reading.finding.selecting import Selected, Selector

MOST_SURVEYED = 2000
_TEXT_CHARS = 240
_LOADED_AT_ONCE = 100


class Sighting(NamedTuple):
    entry: Entry
    memory: Memory | None = None
    """None where the caller is not shown it raw, or it is damaged."""
    text: str | None = None

    def sketch(self, now: int) -> Json:
        """The fields of a `MemorySketch`."""
        entry, text = self.entry, self.text
        return {
            "memory_id": entry.memory_id,
            "subject": {"kind": entry.subject_kind, "id": entry.subject_id},
            "type": entry.type,
            "sensitivity": entry.sensitivity,
            "state": entry.state_at(now),
            "created_at": format_time(entry.created_at),
            "text": f"{text[: _TEXT_CHARS - 1]}…" if text and len(text) > _TEXT_CHARS else text,
        }


async def survey(
    op: Operation, selection: Selection, most: int, *, newest_first: bool = True
) -> tuple[list[Sighting], bool]:
    """Also returns whether any were left out. Content counts against the size of a request body."""
    found: list[Selected] = []
    bytes_left, has_more = op.services.settings.max_body_bytes, False
    async for each in Selector(op, selection).listed(newest_first=newest_first):
        if has_more := len(found) == most or bytes_left <= 0:
            break
        found.append(each)
        bytes_left -= each.entry.size if _is_raw(each) else 0
    sightings: list[Sighting] = []
    for start in range(0, len(found), _LOADED_AT_ONCE):
        sightings += await _sight(op, found[start : start + _LOADED_AT_ONCE])
        await op.services.ledger.give_way()
    return sightings, has_more


def disclose_only(op: Operation, shown: Collection[Sighting]) -> None:
    """Makes the audit event list these, and not those that were only compared."""
    op.event.disclosed = {each.entry.memory_id: "raw" if each.memory else "metadata_only" for each in shown}
    op.event.result_count = len(op.event.disclosed)
    op.rely_on_standing([each.entry for each in shown])


async def _sight(op: Operation, found: Sequence[Selected]) -> list[Sighting]:
    memories = await op.load_intact([each.entry for each in found if _is_raw(each)])
    sightings = []
    for entry, decision, _ in found:
        memory = memories.get(entry.memory_id)
        view = op.show(entry, memory, decision, if_expired=True) if memory else None
        sightings.append(Sighting(entry, view.memory, view.consumable_text) if view else Sighting(entry))
    return sightings


def _is_raw(found: Selected) -> bool:
    return found.decision.return_mode == "raw"
