"""What every reply carries, and requests that are not MGP."""

from ..checklist import Checklist
from ..sandbox import Sandbox
from ..verdicts import expect, expect_equal

check = Checklist("core", "envelopes")


@check()
def a_reply_names_its_request_and_the_version(box: Sandbox) -> None:
    for operation, payload in (("search", {"query": box.word}), ("get", {"memory_id": box.new_id("absent")})):
        request = box.ana.envelope(operation, payload)
        reply = box.ana.send(operation, request)
        expect_equal(f"{operation}: request_id", reply.body["request_id"], request["request_id"])
        for header in ("MGP-Request-Id", "MGP-Version"):
            expect(reply.headers.get(header), f"the header {header} from {operation}", reply.headers.get(header))


@check()
def a_request_needs_a_policy_context_with_the_right_action(box: Sandbox) -> None:
    request = box.ana.envelope("search", {"query": box.word})
    del request["policy_context"]
    box.ana.send("search", request).expect_error("MGP_INVALID_OBJECT")
    box.ana.having(requested_action="read").call("write", memory=box.ana.memory()).expect_refusal()


@check()
def an_invalid_memory_is_refused_and_not_stored(box: Sandbox) -> None:
    for fault in ({"scope": "galaxy"}, {"confidence": 1.5}, {"colour": "red"}, {"content": {"fact": "no statement"}}):
        memory = box.ana.memory(None, **fault)
        box.ana.call("write", memory=memory).expect_error("MGP_INVALID_OBJECT")
        box.ana.call("get", memory_id=memory["memory_id"]).expect_error("MGP_MEMORY_NOT_FOUND")


@check()
def a_write_holds_exactly_one_of_memory_and_candidate(box: Sandbox) -> None:
    box.ana.call("write").expect_error("MGP_INVALID_OBJECT")
    box.ana.call("write", memory=box.ana.memory(), candidate=box.ana.candidate()).expect_error("MGP_INVALID_OBJECT")


@check("supports_update")
def an_unknown_id_is_not_found(box: Sandbox) -> None:
    absent = box.new_id("absent")
    box.ana.call("get", memory_id=absent).expect_error("MGP_MEMORY_NOT_FOUND")
    box.ana.call("update", memory_id=absent, patch={"confidence": 0.5}).expect_error("MGP_MEMORY_NOT_FOUND")
