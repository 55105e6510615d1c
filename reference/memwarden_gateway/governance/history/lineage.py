"""The lineage operation: what a memory came from or replaced, and what came from it or replaced it."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Literal

from memwarden.protocol._history import LineageLink, LineagePage, LineageQuery

from ...ledger.memories import provenance
from ...ledger.memories.catalog import Entry
from ..core import reach
from ..core.operation import Operation
from ..core.tokens import make_token
from .listing import readable_entry
from .paging import in_batches, page_size, position


async def lineage(op: Operation, query: LineageQuery) -> LineagePage:
    root = await readable_entry(op, query.memory_id)
    walked = f"{root.memory_id}\0{query.depth}"
    start = position(op, walked, query.pagination_token, 0)
    end = start + page_size(op, query.limit)
    found: list[tuple[LineageLink, Entry]] = []
    for direction in ("earlier", "later"):
        async for step in _walk(op, root, direction, query.depth):
            found.append(step)
            if len(found) > end:
                break
    page = found[start:end]
    op.rely_on_standing([entry for _, entry in page])
    op.event.disclosed |= {entry.memory_id: "metadata_only" for _, entry in page}
    op.event.result_count = len(page)
    next_token = make_token(op, walked, str(end)) if len(found) > end else None
    return LineagePage(links=[link for link, _ in page], next_token=next_token)


async def _walk(
    op: Operation, root: Entry, direction: Literal["earlier", "later"], deepest: int | None
) -> AsyncIterator[tuple[LineageLink, Entry]]:
    """Stops at a memory that the caller cannot see, since going past it would show that it exists."""
    is_earlier = direction == "earlier"
    frontier, seen, depth = [root.memory_id], {root.memory_id}, 0
    while frontier and depth != deepest:
        depth += 1
        read = partial(provenance.links, tenant=op.tenant, end="source_id" if is_earlier else "target_id", ids=frontier)
        links, frontier = await op.read(read, heavy=True), []
        async for batch in in_batches(op, links):
            entries = await op.entries({target if is_earlier else source for source, _, target in batch})
            for source, relation, target in batch:
                entry = entries.get(target if is_earlier else source)
                if entry is None or not _can_name(op, entry):
                    continue
                ends = {"source_memory_id": source, "relation": relation, "target_memory_id": target}
                yield LineageLink(**ends, direction=direction, depth=depth, state=entry.state_at(op.now)), entry
                if entry.memory_id not in seen:
                    seen.add(entry.memory_id)
                    frontier.append(entry.memory_id)


def _can_name(op: Operation, entry: Entry) -> bool:
    return reach.can_find(op.caller, entry) and all(
        op.decide(question, entry).decision != "deny" for question in ("view", "read_history")
    )
