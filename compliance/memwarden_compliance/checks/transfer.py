"""Batches, export, import and sync."""

from ..checklist import Checklist
from ..sandbox import Sandbox, ids_of
from ..verdicts import expect, expect_equal

check = Checklist("interop", "transfer", "supports_write")


def _walk_in_small_pages(box: Sandbox, operation: str) -> None:
    ids = sorted(box.ana.write() for _ in range(3))
    # A gateway may list other memories too, so the limit is set to make about three pages of whatever is there.
    limit = max(2, sum(len(page["memories"]) for page in box.ana.pages(operation, limit=1000)) // 3)
    pages = box.ana.pages(operation, limit=limit)
    sizes = [len(page["memories"]) for page in pages]
    expect(max(sizes) <= limit, f"pages of at most {limit}", sizes)
    expect_equal("the ids listed", ids_of(box.ours(pages)), ids)


@check()
def a_batch_stores_each_item_and_answers_in_order(box: Sandbox) -> None:
    memories = [box.ana.memory() for _ in range(3)]
    results = box.ana.call("write/batch", items=[{"memory": memory} for memory in memories]).data["results"]
    answered = [result.get("memory", {}).get("memory_id") for result in results]
    expect_equal("the ids in the results", answered, [memory["memory_id"] for memory in memories])
    for memory in memories:
        expect_equal("content", box.ana.get(memory["memory_id"])["content"], memory["content"])


@check()
def a_failed_item_does_not_stop_a_batch(box: Sandbox) -> None:
    items = [{"memory": box.ana.memory(memory_id=box.ana.write())}, {"memory": box.ana.memory()}]
    results = box.ana.call("write/batch", items=items).data["results"]
    outcomes = [(result.get("error") or {}).get("code", result["status"]) for result in results]
    expect_equal("the outcomes", outcomes, ["MGP_CONFLICT_UNRESOLVED", "ok"])


@check()
def export_pages_hold_each_memory_once(box: Sandbox) -> None:
    _walk_in_small_pages(box, "export")


@check()
def sync_pages_hold_each_memory_once(box: Sandbox) -> None:
    _walk_in_small_pages(box, "sync")


@check("lifecycle")
def inactive_memories_are_listed_only_on_request(box: Sandbox) -> None:
    active, expired = box.ana.write(), box.ana.write()
    box.ana.change("expire", expired)
    for operation in ("export", "sync"):
        expect_equal(f"the ids in {operation}", ids_of(box.ana.listed(operation)), [active])
        everything = box.ana.listed(operation, include_inactive=True)
        expect_equal(f"the ids in {operation} with include_inactive", ids_of(everything), sorted([active, expired]))


@check()
def a_bad_page_token_is_refused(box: Sandbox) -> None:
    for operation in ("export", "sync"):
        box.ana.call(operation, limit=1, pagination_token="not a token").expect_error("MGP_INVALID_OBJECT")


@check()
def imported_memories_can_be_read_and_found(box: Sandbox) -> None:
    memories = [box.ana.memory() for _ in range(2)]
    data = box.ana.call("import", memories=memories).data
    expect_equal(
        "memory_ids and written_count", [sorted(data["memory_ids"]), data["written_count"]], [ids_of(memories), 2]
    )
    expect_equal("content", box.ana.get(memories[0]["memory_id"])["content"], memories[0]["content"])
    expect_equal("the ids found", box.ana.found(), ids_of(memories))


@check()
def an_import_follows_its_merge_hint(box: Sandbox) -> None:
    newer = box.ana.memory(memory_id=box.ana.write())
    box.ana.call("import", memories=[newer], merge_hint={"strategy": "upsert"}).expect_status(200)
    expect_equal("content", box.ana.get(newer["memory_id"])["content"], newer["content"])


@check()
def an_empty_or_invalid_import_is_refused(box: Sandbox) -> None:
    for memories in ([], [box.ana.memory(scope="galaxy")]):
        box.ana.call("import", memories=memories).expect_error("MGP_INVALID_OBJECT")


@check("supports_purge")
def an_export_can_be_imported_again(box: Sandbox) -> None:
    memory = box.ana.memory(confidence=0.25)
    memory_id = box.ana.store(memory)
    exported = box.ana.listed("export")
    expect_equal("the ids exported", ids_of(exported), [memory_id])
    box.ana.change("purge", memory_id)
    box.ana.call("import", memories=exported).expect_status(200)
    restored = box.ana.get(memory_id)
    for name in ("content", "source", "confidence"):
        expect_equal(name, restored.get(name), memory[name])
