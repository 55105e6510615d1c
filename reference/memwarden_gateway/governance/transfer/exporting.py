"""Export and sync: pages of all that a caller can reach, in the order of creation or of change."""

import base64
import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from memwarden.protocol import ExportPage, ExportPayload, Json, Memory, SyncPage, SyncPayload
from memwarden_adapters.sql.session import Session

from ...contract.problems import invalid
from ...ledger.audit import audit_log
from ...ledger.memories import feed, lineage
from ...ledger.memories.catalog import Entry
from ...ledger.memories.feed import Position, Tombstone, Window
from ..content.extensions import BOUND_TO, CREATOR, DATA_ZONE, REINSTATED, UNSEEN_SOURCES
from ..content.zones import zone_of
from ..core import reach
from ..core.operation import Operation
from ..core.tokens import make_token, read_token
from .placeholders import for_damaged, for_tombstone

Row: TypeAlias = Entry | Tombstone

_DEFAULT_LIMIT = 100
_SMALLEST_READ = 100
# So that a page fits in an import, even from a client that escapes every character.
_BYTES_A_CHARACTER = 8


class Selection(NamedTuple):
    """A page before it is shown. A task keeps this much, and shows it anew at each poll."""

    rows: Sequence[Row]
    next_token: str | None
    cursor: str | None


async def export(op: Operation, payload: ExportPayload) -> ExportPage:
    return await show_page(op, payload, await select_page(op, payload))


async def select_page(op: Operation, payload: ExportPayload) -> Selection:
    after = await starting_position(op, payload)
    head, history = await op.read(lambda session: audit_log.head(session, op.tenant))
    window = Window(op.tenant, None if op.caller.is_privileged else reach.partitions_of(op.hasher, op.caller), head)
    is_sync = isinstance(payload, SyncPayload)
    read: Callable[[Session, Position, int], Sequence[Row]] = window.changed_after if is_sync else window.created_after
    limit = op.page_size(payload.limit or _DEFAULT_LIMIT)

    def position_of(row: Row) -> Position:
        return feed.creation_of(row) if isinstance(row, Entry) and not is_sync else feed.last_change_of(row)

    found: list[Row] = []
    batch_size = max(limit + 1, _SMALLEST_READ)
    while len(found) <= limit:
        batch = await op.read(lambda session, after=after: read(session, after, batch_size), heavy=True)  # type: ignore[misc]
        found += await _without_needless_moves(op, [row for row in batch if is_included(op, payload, row)])
        if len(batch) < batch_size:
            break
        after = position_of(batch[-1])
    rows = _within_size(found[:limit], op.services.settings.max_body_bytes // _BYTES_A_CHARACTER)
    has_more = len(found) > len(rows)
    token = _token(op, position_of(rows[-1]) if has_more else Position(head + 1), head, history)
    return Selection(rows, token if has_more else None, token if is_sync else None)


async def starting_position(op: Operation, payload: ExportPayload) -> Position:
    op.require("export")
    # A client that pages sets the token, and may leave its first cursor in place.
    field = "cursor" if isinstance(payload, SyncPayload) and not payload.pagination_token else "pagination_token"
    if (token := getattr(payload, field)) is None:
        return Position(0)
    state = read_token(op, _audience(op), token, field)
    head, history, *position = json.loads(base64.urlsafe_b64decode(state))
    if history != _fingerprint(op, await op.read(partial(feed.hash_at, tenant=op.tenant, sequence=head))):
        # A store restored from a backup uses sequence numbers again, for other changes.
        raise invalid(f"payload.{field}", "is from a history that this store no longer has; start again without it")
    return Position(*position)


def is_included(op: Operation, payload: ExportPayload, row: Row) -> bool:
    if isinstance(row, Tombstone):
        return bool(payload.include_inactive) and (row.is_purge or not op.caller.is_privileged)
    return (
        bool(payload.include_inactive or row.state_at(op.now) == "active")
        and reach.can_find(op.caller, row)
        and op.decide("view", row).decision != "deny"
    )


async def _without_needless_moves(op: Operation, rows: list[Row]) -> list[Row]:
    """A move to another scope, session or task is news only to a caller who will hear no more of the memory."""
    moves = [row for row in rows if isinstance(row, Tombstone) and not row.is_purge]
    if not moves:
        return rows
    entries, own = await op.entries({move.memory_id for move in moves}), reach.subjects_by_hash(op.hasher, op.caller)

    def is_followed(move: Tombstone) -> bool:
        entry = entries.get(move.memory_id)
        return reach.can_find(op.caller, entry) if entry else move.subject_hash in own

    needless = set(filter(is_followed, moves))
    return [row for row in rows if row not in needless]


async def show_page(op: Operation, payload: ExportPayload, selection: Selection) -> ExportPage:
    entries = [row for row in selection.rows if isinstance(row, Entry)]
    stored = await op.load_intact(entries)
    is_sync = isinstance(payload, SyncPayload)
    # A replica is told that a memory was withdrawn, never what it said.
    if_withdrawn = op.caller.is_privileged and not is_sync

    marks = await _marks_for_a_copy(op, entries, stored, is_sync) if op.caller.is_privileged else {}

    def shown(row: Row) -> Memory:
        if isinstance(row, Tombstone):
            op.event.disclosed[row.memory_id] = "metadata_only"
            return for_tombstone(op, row)
        if row.memory_id not in stored:
            return for_damaged(op, row)
        view = op.show(row, stored[row.memory_id], op.decide("view", row), if_expired=True, if_withdrawn=if_withdrawn)
        if marks and view.memory.backend_ref:
            view.memory.backend_ref |= marks[row.memory_id]
        return view.memory

    memories = list(map(shown, selection.rows))
    op.rely_on_standing(entries)
    op.event.result_count = len(memories)
    if is_sync:
        return SyncPage(memories=memories, next_token=selection.next_token, cursor=selection.cursor)
    return ExportPage(memories=memories, next_token=selection.next_token)


async def _marks_for_a_copy(
    op: Operation, entries: list[Entry], stored: dict[str, Memory], is_sync: bool
) -> dict[str, Json]:
    """What the ledger knows of each memory that an admin's import needs, to make it behave the same elsewhere."""
    marks: dict[str, Json] = {entry.memory_id: {CREATOR: entry.creator} for entry in entries}
    for name, memory in stored.items():
        if zone := zone_of(memory):
            marks[name][DATA_ZONE] = zone
    if derived := [name for name, memory in stored.items() if memory.derived_from]:
        # A source that was purged without its derivative has left no link, and counts as unseen.
        seen = set(await op.read(partial(lineage.seen_sources, tenant=op.tenant, ids=derived)))
        for name in derived:
            cited = set(stored[name].derived_from or ()) - {name}
            if unseen := sorted(source for source in cited if (name, source) not in seen):
                marks[name][UNSEEN_SOURCES] = unseen
    changed = [
        entry for entry in entries if is_sync and entry.state == "active" and entry.sequence != entry.first_sequence
    ]
    changed_at = await op.read(partial(feed.times_of, tenant=op.tenant, entries=changed)) if changed else {}
    for entry in entries:
        if entry.bound_to:
            marks[entry.memory_id][BOUND_TO] = entry.bound_to
    # Nothing else changes an active memory's row without storing a version.
    for entry in changed:
        if changed_at[entry.sequence] > entry.stored_at:
            marks[entry.memory_id][REINSTATED] = True
    return marks


def _within_size(rows: list[Row], limit: int) -> list[Row]:
    sizes = accumulate(row.size if isinstance(row, Entry) else 0 for row in rows)
    return [row for row, size in zip(rows, sizes, strict=True) if size <= limit] or rows[:1]


def _token(op: Operation, position: Position, head: int, history: bytes) -> str:
    state = json.dumps([head, _fingerprint(op, history if head else b""), *position], separators=(",", ":"))
    return make_token(op, _audience(op), base64.urlsafe_b64encode(state.encode()).decode())


def _fingerprint(op: Operation, history: bytes) -> str:
    return op.hasher.digest("history", history.hex())[:6].hex()


def _audience(op: Operation) -> str:
    """An agent's cursor has passed over changes that an admin must not miss."""
    return "tenant" if op.caller.is_privileged else "subject"
