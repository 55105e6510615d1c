"""The history operation: a memory's versions, newest first."""

from collections.abc import AsyncIterator
from typing import NamedTuple, get_args

from memwarden.protocol import AccessDecision, Memory, ReturnMode
from memwarden.protocol._history import HistoryPage, HistoryQuery, MemoryVersion

from ...clock import format_time
from ...ledger.memories.catalog import Entry
from ...ledger.memories.provenance import Stamp
from ..content.stored_form import encode
from ..core import reach
from ..core.operation import Operation
from ..core.tokens import make_token
from .earlier import as_labelled, load_versions, quarantined_versions, stamps_before, view_of_version
from .paging import page_size, position

_LOADED_AT_ONCE = 25
_RICHEST_FIRST = get_args(ReturnMode)


class _Visible(NamedTuple):
    stamp: Stamp
    content: tuple[Entry, Memory, AccessDecision] | None


async def readable_entry(op: Operation, memory_id: str) -> Entry:
    entry = await op.existing_entry(memory_id, to_change=False)
    reach.require_findable(op.caller, entry)
    op.require("view", entry)
    op.require("read_history", entry)
    op.rely_on_standing([entry])
    return entry


async def history(op: Operation, query: HistoryQuery) -> HistoryPage:
    entry = await readable_entry(op, query.memory_id)
    listed = f"{entry.memory_id}\0{entry.first_sequence}"
    before = position(op, listed, query.pagination_token, entry.version + 1)
    quarantined = await quarantined_versions(op, entry)
    limit, room = page_size(op, query.limit), op.services.settings.max_body_bytes
    versions: list[MemoryVersion] = []
    next_token = None
    async for visible in _visible_versions(op, entry, before):
        if len(versions) == limit or room <= 0:
            next_token = make_token(op, listed, str(versions[-1].version))
            break
        versions.append(_shown(op, entry, visible, any(visible.stamp.version in each for each in quarantined)))
        room -= len(encode(visible.content[1])) if visible.content else 0
    if modes := [version.view.return_mode for version in versions if version.view]:
        op.event.disclosed[entry.memory_id] = min(modes, key=_RICHEST_FIRST.index)
    op.event.result_count = len(versions)
    return HistoryPage(
        memory_id=entry.memory_id,
        state=entry.state_at(op.now),
        current_version=entry.version,
        versions=versions,
        next_token=next_token,
    )


async def _visible_versions(op: Operation, entry: Entry, before: int) -> AsyncIterator[_Visible]:
    while stamps := await stamps_before(op, entry, before, _LOADED_AT_ONCE):
        memories = await load_versions(op, entry, [stamp for stamp in stamps if stamp.version != entry.version])
        if stamps[0].version == entry.version and (intact := await op.load_intact([entry])):
            memories[entry.version] = intact[entry.memory_id]
        for stamp in stamps:
            if memory := memories.get(stamp.version):
                labelled = as_labelled(entry, stamp, memory)
                if (decision := view_of_version(op, entry, labelled)).decision != "deny":
                    yield _Visible(stamp, (labelled, memory, decision))
            elif op.caller.is_privileged or stamp.version == entry.version:
                # An earlier version's labels went with its content, so nobody can say whose it was.
                yield _Visible(stamp, None)
        before = stamps[-1].version
        await op.services.ledger.give_way()


def _shown(op: Operation, entry: Entry, visible: _Visible, is_quarantined: bool) -> MemoryVersion:
    stamp, view = visible.stamp, None
    if visible.content:
        labelled, memory, decision = visible.content
        if is_quarantined and labelled.state != "deleted":
            labelled = labelled._replace(state="revoked")
        view = op.show(labelled, memory, decision, if_expired=True, if_withdrawn=op.caller.is_privileged)
    # Naming a session or task reaches its private memories, so mere readers of a shared memory are not told.
    names_run = reach.can_change(op.caller, entry)
    return MemoryVersion(
        version=stamp.version,
        stored_at=format_time(stamp.stored_at),
        writer=stamp.writer,
        session_id=stamp.writer_session if names_run else None,
        task_id=stamp.writer_task if names_run else None,
        is_quarantined=is_quarantined,
        view=view,
    )
