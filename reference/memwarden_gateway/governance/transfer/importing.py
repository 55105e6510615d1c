"""The import operation: many writes and changes of state, judged together and committed together."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from memwarden import MGPError
from memwarden.protocol import ImportPayload, ImportResult, Memory, MergeHint
from memwarden_adapters.sql.session import Session

from ...contract.problems import invalid, over_limit
from ...ledger.memories import catalog, lineage
from ...ledger.work import tasks
from ..core.operation import Operation
from ..core.refusals import conflict
from ..ending.lifecycle import require_endable
from ..ending.purge import behind_aliases, confirm, destroy_with_derivatives
from ..writing.write import NO_HINT
from .import_item import apply_item
from .import_replay import earlier_import, import_key, remember_import
from .imported import read_imported

_FOR_ONE_MEMORY = ("dedupe_key", "conflict_key", "if_match_memory_id", "if_match_updated_at")
_BETWEEN_PAUSES = 50


async def import_memories(op: Operation, payload: ImportPayload) -> ImportResult:
    if len(payload.memories) > (limit := op.services.settings.max_import_items):
        raise over_limit("payload.memories", "max_import_items", limit, "memories, unless execution_mode is async")
    check_hint(payload)
    key, given = import_key(op, payload), [memory.memory_id for memory in payload.memories]
    if (answer := await earlier_import(op, key, given)) is not None:
        ids = [answer.get(str(place), memory_id) for place, memory_id in enumerate(given)]
    else:
        ids = await apply_import(op, dict(enumerate(payload.memories)), payload.merge_hint)
        remember_import(op, key, {str(place): ids[place] for place in range(len(ids)) if ids[place] != given[place]})
    return ImportResult(memory_ids=ids, written_count=len(ids))


def check_hint(payload: ImportPayload) -> None:
    if payload.merge_hint and len(payload.memories) > 1:
        for name in _FOR_ONE_MEMORY:
            if getattr(payload.merge_hint, name) is not None:
                raise invalid(f"payload.merge_hint.{name}", "names one memory, so it cannot go with several")


async def apply_import(op: Operation, memories: Mapping[int, Memory], hint: MergeHint | None) -> list[str]:
    """`memories` are keyed by their place in the request. Returns the id under which each is kept."""
    op.allow("nothing_to_change")
    ids = {place: memory.memory_id for place, memory in memories.items()}
    await op.read_ahead(set(ids.values()))
    place = 0
    try:
        items = {}
        for place, memory in memories.items():
            items[place] = read_imported(op, memory, hint)
        await _refuse_sources_purged_meanwhile(op, memories.values())
        # Purges go first, and cancel whatever came before them in the list.
        purged_at = {ids[place]: place for place, item in items.items() if item.state == "purged"}
        purged_at |= {real: purged_at[alias] for alias, real in (await behind_aliases(op, purged_at)).items()}
        for memory_id, place in purged_at.items():  # noqa: B007
            await _purge(op, memory_id, hint or NO_HINT)
        for place, item in items.items():
            if place > purged_at.get(ids[place], -1):
                ids[place] = await apply_item(op, item, hint or NO_HINT)
            if place % _BETWEEN_PAUSES == 0:
                await op.services.ledger.give_way()
    except MGPError as error:
        details = {**error.details, "index": place}
        raise type(error)(f"memories[{place}]: {error.message}", details, status=error.status) from None
    await op.run_deferred()
    for place, kept in ids.items():
        if (given := memories[place].memory_id) != kept and await op.entry(given) is None:
            op.on_commit(partial(_note_fold, op.tenant, given, kept))
    op.event.written = list(op.draft.entries)
    op.event.result_count = len(op.event.written)
    if len(ids) == 1:
        (op.event.target,) = ids.values()
    return list(ids.values())


def cancelling_before_purges(memories: Sequence[Memory]) -> list[Memory]:
    """For a task, whose steps cannot see ahead: a memory that a later tombstone cancels gives its place to that."""
    last = {each.memory_id: place for place, each in enumerate(memories) if _state_of(each) == "purged"}
    return [memories[max(place, last.get(each.memory_id, -1))] for place, each in enumerate(memories)]


def _state_of(memory: Memory) -> object:
    return (memory.backend_ref or {}).get("mgp_state")


def _note_fold(tenant: str, given: str, kept: str, session: Session, sequence: int) -> None:
    lineage.add_fold(session, tenant, given, kept, sequence)


async def _refuse_sources_purged_meanwhile(op: Operation, memories: Iterable[Memory]) -> None:
    """A waiting derivative must not outlive its source, even if the source's id has been written again."""
    since, cited = op.request.accepted_at, {source for each in memories for source in each.derived_from or ()}

    def is_any_purged(session: Session) -> bool:
        if not catalog.any_buried_since(session, op.tenant, cited, since):
            return False
        # A purge by anyone else has taken its memory out of the task.
        others = cited - tasks.among_items(session, op.tenant, since, cited)
        return catalog.any_buried_since(session, op.tenant, others, since)

    if len(cited) > 0 and await op.rely_on(is_any_purged):
        raise conflict("source_purged", "A memory that this import is derived from was purged while it waited.")


async def _purge(op: Operation, memory_id: str, hint: MergeHint) -> None:
    if entry := await op.entry(memory_id):
        require_endable(op, "purge", entry)
        op.record_side_effect(action="purge", target=memory_id, links=[])
        # Whether a memory that only cites this one goes too was settled at the source, by who purged it there.
        is_mirror = op.caller.is_privileged and hint.strategy in ("upsert", "replace")
        await destroy_with_derivatives(op, entry, spares_citers=is_mirror)
    elif not op.services.content.is_joined and await op.was_purged(memory_id):
        op.after_commit.append(partial(confirm, op, memory_id))
