"""Nobody sees what is not theirs."""

from ...checklist import Checklist
from ...sandbox import Agent, Sandbox, ids_of, new_word
from ...verdicts import expect_equal

check = Checklist("governance", "separation")


def _cannot_read(box: Sandbox, stranger: Agent) -> None:
    secret = new_word()
    memory_id = box.ana.write(f"{box.word} {secret}")
    expect_equal("the ids that the owner finds", box.ana.found(), [memory_id])
    reply = stranger.call("get", memory_id=memory_id)
    reply.expect_refusal()
    for answer in (reply, stranger.search(), stranger.search(subject=box.ana.subject)):
        answer.expect_without(secret, "the owner's text")


def _cannot_change(box: Sandbox, stranger: Agent) -> None:
    memory_id = box.ana.write()
    before = box.ana.get(memory_id)
    stranger.call("update", memory_id=memory_id, patch={"confidence": 0.5}).expect_refusal()
    for operation in ("expire", "revoke", "delete", "purge"):
        stranger.call(operation, memory_id=memory_id).expect_refusal()
    expect_equal("the owner's memory", box.ana.get(memory_id), before)


@check()
def another_tenant_cannot_read_a_memory(box: Sandbox) -> None:
    _cannot_read(box, box.outsider)


@check()
def another_user_cannot_read_a_memory(box: Sandbox) -> None:
    _cannot_read(box, box.bo)


@check("lifecycle", "supports_delete", "supports_purge")
def a_stranger_cannot_change_or_end_a_memory(box: Sandbox) -> None:
    for stranger in (box.outsider, box.bo):
        _cannot_change(box, stranger)


@check()
def a_write_cannot_take_over_or_reveal_the_memory_of_another(box: Sandbox) -> None:
    secret, key = new_word(), new_word()
    memory = box.ana.memory(secret)
    memory_id = memory["memory_id"]
    box.ana.call("write", memory=memory, merge_hint={"strategy": "dedupe", "dedupe_key": key}).expect_status(200)
    for stranger in (box.outsider, box.bo):
        for attempt, hint in (
            (stranger.memory(), {"strategy": "dedupe", "dedupe_key": key}),
            (stranger.memory(), {"strategy": "merge", "if_match_memory_id": memory_id}),
            (stranger.memory(memory_id=memory_id), {"strategy": "upsert"}),
        ):
            stranger.call("write", memory=attempt, merge_hint=hint).expect_without(secret, "the owner's text")
            expect_equal(f"the owner's content after {hint}", box.ana.get(memory_id)["content"], memory["content"])


@check()
def nobody_writes_into_another_tenant_or_for_another_user(box: Sandbox) -> None:
    for stranger in (box.outsider, box.bo):
        stranger.call("write", memory=box.ana.memory()).expect_refusal()
    expect_equal("the ids that the user finds", box.ana.found(), [])


@check("supports_update")
def a_patch_cannot_move_a_memory(box: Sandbox) -> None:
    for patch in ({"subject": box.bo.subject}, {"backend_ref": {"tenant_id": box.outsider.tenant}}):
        memory_id = box.ana.write()
        before = box.ana.get(memory_id)
        box.ana.call("update", memory_id=memory_id, patch=patch).expect_refusal()
        expect_equal("the memory", box.ana.get(memory_id), before)


@check()
def a_shared_memory_reaches_its_tenant_and_no_further(box: Sandbox) -> None:
    memory_id = box.ana.write(scope="org")
    expect_equal("the ids that a colleague finds", box.bo.found(), [memory_id])
    expect_equal("the ids that another tenant finds", box.outsider.found(), [])


@check("interop")
def export_and_sync_hold_only_what_the_caller_can_reach(box: Sandbox) -> None:
    own = box.ana.write()
    box.bo.write()
    box.outsider.write()
    for operation in ("export", "sync"):
        expect_equal(f"the ids in {operation}", ids_of(box.ana.listed(operation)), [own])


@check("governance")
def an_audit_query_shows_no_events_of_others(box: Sandbox) -> None:
    memory_id = box.ana.write()
    counts = [len(agent.events(target_memory_id=memory_id)) for agent in (box.ana, box.bo, box.outsider)]
    expect_equal("the events shown to the owner, another user and another tenant", counts, [1, 0, 0])
