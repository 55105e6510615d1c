"""Audit queries, for a gateway that advertises MGP's `governance` profile."""

from ..checklist import Checklist
from ..sandbox import Sandbox
from ..verdicts import expect_equal

check = Checklist("core", "audit", "governance", "supports_write")


@check()
def a_write_is_recorded_with_its_actor_and_target(box: Sandbox) -> None:
    memory = box.ana.memory()
    request = box.ana.envelope("write", {"memory": memory})
    box.ana.send("write", request).expect_status(200)
    events = box.ana.events(request_id=request["request_id"])
    seen = [[event["action"], event["actor"], event["target_memory_id"]] for event in events]
    expect_equal("the events", seen, [["write", {"kind": "agent", "id": box.ana.name}, memory["memory_id"]]])


@check()
def audit_events_come_oldest_first_in_pages(box: Sandbox) -> None:
    ids = [box.ana.write() for _ in range(3)]
    pages = box.ana.pages("audit/query", actor_id=box.ana.name, action="write", limit=2)
    targets = [[event["target_memory_id"] for event in page["events"]] for page in pages if page["events"]]
    expect_equal("the targets, by page", targets, [ids[:2], ids[2:]])


@check()
def audit_queries_filter_by_target_and_correlation(box: Sandbox) -> None:
    correlation_id = box.new_id("correlation")
    first, second = box.ana.write(), box.ana.having(correlation_id=correlation_id).write()
    for filters, target in (({"target_memory_id": first}, first), ({"correlation_id": correlation_id}, second)):
        events = box.ana.events(actor_id=box.ana.name, action="write", **filters)
        expect_equal(f"the targets for {filters}", [event["target_memory_id"] for event in events], [target])
