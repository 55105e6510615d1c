"""Gone means gone."""

from ...checklist import Checklist
from ...sandbox import Sandbox, state_of
from ...verdicts import expect, expect_equal, expect_without
from ..tasks import completed

check = Checklist("governance", "erasure", "lifecycle", "supports_delete", "supports_purge")


@check()
def a_purge_reaches_what_was_derived(box: Sandbox) -> None:
    source, unrelated = box.ana.write(), box.ana.write()
    summary = box.ana.write(derived_from=[source])
    box.ana.write(derived_from=[summary])
    box.ana.change("purge", source)
    expect_equal("the ids found", box.ana.found(), [unrelated])
    box.ana.call("get", memory_id=summary).expect_error("MGP_MEMORY_NOT_FOUND")


@check()
def a_tombstone_does_not_come_back(box: Sandbox) -> None:
    memory = box.ana.memory()
    memory_id = box.ana.store(memory)
    box.ana.change("delete", memory_id)
    for operation, payload in (
        ("expire", {"memory_id": memory_id}),
        ("revoke", {"memory_id": memory_id}),
        ("write", {"memory": memory, "merge_hint": {"strategy": "reinforce"}}),
    ):
        box.ana.call(operation, **payload)
        expect_equal(f"the state after {operation}", box.ana.state(memory_id), "deleted")


@check()
def a_late_retry_does_not_undo_a_purge(box: Sandbox) -> None:
    memory = box.ana.memory()
    request = box.ana.envelope("write", {"memory": memory})
    box.ana.send("write", request).expect_status(200)
    box.ana.change("purge", memory["memory_id"])
    box.ana.send("write", request).expect_without(box.word, "the purged text")
    box.ana.call("get", memory_id=memory["memory_id"]).expect_error("MGP_MEMORY_NOT_FOUND")


@check("interop", "supports_async_operations")
def a_task_result_does_not_keep_purged_text(box: Sandbox) -> None:
    memory_id = box.ana.write()
    task_id = completed(box, "export", limit=1000)["task_id"]
    box.ana.change("purge", memory_id)
    box.task_call("get", task_id).expect_without(box.word, "the purged text")


@check("interop")
def a_replica_hears_of_revocations_and_purges(box: Sandbox) -> None:
    revoked, purged, unchanged = (box.ana.write() for _ in range(3))
    cursor = box.ana.pages("sync", include_inactive=True, limit=1000)[-1].get("cursor")
    expect(cursor, "a cursor at the end of the feed", cursor)
    box.ana.change("revoke", revoked)
    box.ana.change("purge", purged)
    pages = box.ana.pages("sync", cursor=cursor, include_inactive=True, limit=1000)
    # A purged memory's tombstone need not name its subject.
    news = [
        memory for page in pages for memory in page["memories"] if memory["memory_id"] in (revoked, purged, unchanged)
    ]
    states = [[memory["memory_id"], state_of(memory)] for memory in news]
    expect_equal("the changes since the cursor", states, [[revoked, "revoked"], [purged, "purged"]])
    expect_without("sync", news, box.word, "the text of a tombstone")
