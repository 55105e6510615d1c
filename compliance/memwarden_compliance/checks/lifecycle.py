"""Expiry, revocation, deletion and purging."""

from ..checklist import Checklist
from ..sandbox import Sandbox
from ..verdicts import expect_equal

check = Checklist("lifecycle", "lifecycle", "supports_write")


def _end_one_of_two(box: Sandbox, operation: str, state: str) -> str:
    ended, kept = box.ana.write(), box.ana.write()
    data = box.ana.change(operation, ended, reason="a compliance check")
    expect_equal(f"{operation}: memory_id and state", [data["memory_id"], data["state"]], [ended, state])
    expect_equal(f"the ids found after {operation}", box.ana.found(), [kept])
    return ended


@check()
def an_expired_memory_leaves_search(box: Sandbox) -> None:
    _end_one_of_two(box, "expire", "expired")


@check()
def a_revoked_memory_leaves_search_and_get_shows_its_state(box: Sandbox) -> None:
    expect_equal("mgp_state", box.ana.state(_end_one_of_two(box, "revoke", "revoked")), "revoked")


@check("supports_delete")
def a_deleted_memory_leaves_search_and_get_shows_its_state(box: Sandbox) -> None:
    expect_equal("mgp_state", box.ana.state(_end_one_of_two(box, "delete", "deleted")), "deleted")


@check("supports_purge")
def a_purged_memory_leaves_search_and_is_not_found(box: Sandbox) -> None:
    box.ana.call("get", memory_id=_end_one_of_two(box, "purge", "purged")).expect_error("MGP_MEMORY_NOT_FOUND")


@check("supports_purge")
def a_purged_id_can_be_written_again(box: Sandbox) -> None:
    again = box.ana.memory(memory_id=box.ana.write())
    box.ana.change("purge", again["memory_id"])
    expect_equal("content", box.ana.get(box.ana.store(again))["content"], again["content"])


@check("supports_delete", "supports_purge")
def a_deleted_memory_can_be_purged(box: Sandbox) -> None:
    memory_id = box.ana.write()
    box.ana.change("delete", memory_id)
    box.ana.change("purge", memory_id)
    box.ana.call("get", memory_id=memory_id).expect_error("MGP_MEMORY_NOT_FOUND")


@check("supports_delete", "supports_update")
def a_tombstone_refuses_a_patch(box: Sandbox) -> None:
    memory_id = box.ana.write()
    box.ana.change("delete", memory_id)
    box.ana.call("update", memory_id=memory_id, patch={"confidence": 0.5}).expect_refusal()


@check("supports_delete", "supports_purge")
def ending_an_unknown_id_is_not_found(box: Sandbox) -> None:
    for operation in ("expire", "revoke", "delete", "purge"):
        box.ana.call(operation, memory_id=box.new_id("absent")).expect_error("MGP_MEMORY_NOT_FOUND")


@check("governance", "supports_delete", "supports_purge")
def each_ending_is_recorded_under_its_own_action(box: Sandbox) -> None:
    for operation in ("expire", "revoke", "delete", "purge"):
        memory_id = box.ana.write()
        box.ana.change(operation, memory_id)
        events = box.ana.events(target_memory_id=memory_id, action=operation)
        requests = 1 + box.lag.repeated_purges
        expect_equal("the actions recorded", [event["action"] for event in events], [operation] * requests)
