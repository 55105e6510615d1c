"""Follows bad content from the selected versions to later versions, and to the memories derived from them."""

import math
from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from ...ledger.memories import provenance
from ...ledger.memories.catalog import Entry
from ...ledger.memories.provenance import Criteria, Stamp
from ..core.operation import Operation
from ..core.replay import canonical_json
from .earlier import load_versions
from .paging import in_batches

_LOADED_AT_ONCE = 25


class Taint(NamedTuple):
    """The span of a memory's versions that hold bad content, or were built on it."""

    entry: Entry
    is_selected: bool
    first_bad: int
    last_bad: int
    good_version: int | None
    is_all_selected: bool
    """Whether going back to the good version would lose nothing but what was selected."""
    since: float
    until: float

    def covers(self, instant: int) -> bool:
        return self.since <= instant <= self.until


async def trace(op: Operation, criteria: Criteria) -> dict[str, Taint]:
    selected = await op.read(partial(provenance.selected, tenant=op.tenant, criteria=criteria), heavy=True)
    suspect = {memory_id: set(versions) for memory_id, versions in selected.items()}
    taints: dict[str, Taint] = {}
    waiting = set(selected)
    while waiting:
        examined, waiting = sorted(waiting), set()
        async for ids in in_batches(op, examined):
            entries, stamps = await op.entries(ids), await stamps_of(op, ids)
            for memory_id, entry in entries.items():
                own = [stamp for stamp in stamps.get(memory_id, ()) if stamp.version <= entry.version]
                if own and (taint := await _examine(op, entry, own, suspect[memory_id], selected.get(memory_id, ()))):
                    taints[memory_id] = taint
            waiting |= await _suspect_derivatives(op, {name: taints[name] for name in ids if name in taints}, suspect)
    return taints


async def stamps_of(op: Operation, ids: Collection[str]) -> dict[str, list[Stamp]]:
    return await op.read(partial(provenance.stamps_of, tenant=op.tenant, ids=ids), heavy=True)


async def _suspect_derivatives(op: Operation, sources: dict[str, Taint], suspect: dict[str, set[int]]) -> set[str]:
    """Suspects the versions that were stored while a source was bad. Returns the memories that gained any."""
    links = await op.read(partial(provenance.links, tenant=op.tenant, end="target_id", ids=sources), heavy=True)
    gained = set()
    async for batch in in_batches(op, (link for link in links if link[1] == "derived_from")):
        stamps = await stamps_of(op, {derived for derived, _, _ in batch})
        for derived, _, source in batch:
            versions = {stamp.version for stamp in stamps.get(derived, ()) if sources[source].covers(stamp.stored_at)}
            if not versions <= suspect.setdefault(derived, set()):
                suspect[derived] |= versions
                gained.add(derived)
    return gained


async def _examine(
    op: Operation, entry: Entry, stamps: list[Stamp], suspect: Collection[int], selected: Collection[int]
) -> Taint | None:
    """A version is bad if it is suspect or follows a bad one, unless it repeats a good one, as a rollback does."""
    substances = {} if stamps[0].version in suspect else await _substances(op, entry, stamps)
    good: set[object] = set()
    chosen: set[object] = set()
    bad: list[Stamp] = []
    good_version, follows_bad, is_all_selected, until = None, False, True, math.inf
    for stamp in stamps:
        substance = substances.get(stamp.version, stamp.version)
        if stamp.version in selected:
            chosen.add(substance)
        if substance not in good and (follows_bad or stamp.version in suspect or substance in chosen):
            bad.append(stamp)
            follows_bad, is_all_selected, until = True, is_all_selected and substance in chosen, math.inf
        else:
            good.add(substance)
            until = stamp.stored_at if follows_bad else until
            good_version, follows_bad, is_all_selected = stamp.version, False, True
    if not bad:
        return None
    since = -math.inf if bad[0] is stamps[0] else bad[0].stored_at
    return Taint(entry, bool(selected), bad[0].version, bad[-1].version, good_version, is_all_selected, since, until)


async def _substances(op: Operation, entry: Entry, stamps: list[Stamp]) -> dict[int, object]:
    found: dict[int, object] = {}
    async for batch in in_batches(op, stamps, _LOADED_AT_ONCE):
        for version, memory in (await load_versions(op, entry, batch)).items():
            found[version] = op.services.content.hash_of(canonical_json({**memory.to_wire(), "updated_at": None}))
    return found
