"""No audit record, no answer."""

from ...checklist import Checklist
from ...sandbox import Agent, Sandbox
from ...verdicts import expect, expect_equal
from ...wire import Json

check = Checklist("governance", "recording")


def _decisions(agent: Agent, operation: str, payload: Json) -> list[str]:
    """Makes a request, and reads what was recorded of it."""
    request = agent.envelope(operation, payload)
    agent.send(operation, request)
    return [event["decision"]["decision"] for event in agent.events(request_id=request["request_id"])]


@check()
def reads_and_changes_are_recorded_before_the_reply(box: Sandbox) -> None:
    target = {"memory_id": box.ana.write()}
    payloads: Json = {"get": target, "search": {"query": box.word}, "update": {**target, "patch": {"confidence": 0.5}}}
    for operation, payload in payloads.items():
        expect_equal(f"the decisions recorded for {operation}", _decisions(box.ana, operation, payload), ["allow"])


@check()
def a_refusal_is_recorded(box: Sandbox) -> None:
    decisions = _decisions(box.outsider, "get", {"memory_id": box.ana.write()})
    expect_equal("the decisions recorded for another tenant's get", decisions, ["deny"])


@check("interop")
def export_import_and_sync_are_recorded(box: Sandbox) -> None:
    payloads: Json = {"import": {"memories": [box.ana.memory()]}, "export": {"limit": 1}, "sync": {"limit": 1}}
    for operation, payload in payloads.items():
        decisions = _decisions(box.ana, operation, payload)
        expect("allow" in decisions, f"an event that allows {operation}", decisions)


@check()
def the_audit_log_holds_no_content_and_no_query(box: Sandbox) -> None:
    memory_id = box.ana.write(box.word)
    box.ana.search().expect_status(200)
    box.ana.change("update", memory_id, patch={"content": {"note": box.word}})
    reply = box.ana.call("audit/query", actor_id=box.ana.name)
    expect_equal("the actions", [event["action"] for event in reply.data["events"]], ["write", "search", "update"])
    reply.expect_without(box.word, "the text that was written and searched for")
