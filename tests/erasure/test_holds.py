"""A legal hold blocks purge and erasure, and nothing else."""

import pytest

from ..support.adapters import each_ledger
from ..support.agents import in_parallel, user
from .helpers import erase, submit

pytestmark = each_ledger

HELD = (409, "legal_hold")


def place(admin, reason="case 17", **on):
    return admin.call("ext/hold/place", reason=reason, **on)


@pytest.mark.parametrize("on", ["subject", "memory_id"])
def test_a_hold_blocks_purge_and_erasure_but_not_hiding(ana, admin, on):
    memory_id = ana.write().id
    hold = place(admin, **{on: {"subject": ana.subject, "memory_id": memory_id}[on]}).data["hold_id"]
    tombstone = ana.memory(memory_id=memory_id, backend_ref={"mgp_state": "purged"})
    refused = [ana.end("purge", memory_id), admin.end("purge", memory_id), erase(admin, "ana"), admin.load([tombstone])]
    assert [each.refusal for each in refused] == [HELD] * 4
    assert [each.error["details"].get("hold_ids") for each in refused] == [None, [hold], [hold], [hold]]
    assert erase(admin, "ana", dry_run=True).data["legal_holds"] == [hold]
    assert (ana.end("delete", memory_id).status, admin.state(memory_id)) == (200, "deleted")
    admin.call("ext/hold/release", hold_id=hold)
    assert ana.end("purge", memory_id).status == 200


def test_a_held_derivative_keeps_its_source(start_gateway):
    gateway = start_gateway()
    ana, bo, admin = gateway.agent(), gateway.agent("bo"), gateway.admin()
    source, unrelated = ana.write(scope="org").id, ana.write("unrelated").id
    derived = bo.write("note", derived_from=[source]).id
    place(admin, subject=bo.subject)
    refused = ana.end("purge", source)
    assert (refused.refusal, derived in refused.text, erase(admin, "ana").refusal) == (HELD, False, HELD)
    assert (ana.state(source), ana.end("purge", unrelated).status) == ("active", 200)


def test_holds_are_listed_once_each_and_only_in_their_tenant(start_gateway):
    gateway = start_gateway()
    admin, stranger = gateway.admin(), gateway.admin(tenant="other")
    placed = [place(admin, reason, subject=user("ana")).data["hold_id"] for reason in ("a", "b", "a", "c")]
    listed = [hold["hold_id"] for page in admin.pages("ext/hold/list", limit=2) for hold in page["holds"]]
    assert (listed, len(listed)) == (sorted(set(placed)), 3)
    assert stranger.call("ext/hold/list").data["holds"] == []
    assert stranger.call("ext/hold/release", hold_id=placed[0]).refusal == (404, "hold_not_found")
    assert erase(stranger, "ana").status == 200
    bad = [place(admin), place(admin, subject=user("ana"), memory_id="m"), place(admin, memory_id="absent")]
    assert [each.status for each in bad] == [400, 400, 404]


def test_of_a_hold_and_a_purge_that_race_exactly_one_wins(ana, admin):
    for memory_id in ana.write_many([ana.memory(f"note {n}") for n in range(15)]):
        calls = [lambda m=memory_id: ana.end("purge", m), lambda m=memory_id: place(admin, memory_id=m)]
        outcome = [reply.status for reply in in_parallel(lambda call: call(), calls)] + [ana.get(memory_id).status]
        assert outcome in ([200, 404, 404], [409, 200, 200])


def test_a_purge_withdraws_what_is_held_for_review(start_gateway):
    gateway = start_gateway()
    ana, admin = gateway.agent(), gateway.admin()
    source = ana.write().id
    held = [submit(ana, ana.memory(derived_from=[source])), submit(ana, ana.memory("new", memory_id="only-held"))]
    assert gateway.agent("bo").end("purge", "only-held").status == 404
    assert [ana.end("purge", each).status for each in (source, "only-held")] == [200, 200]
    statuses = [admin.call("ext/review/get", review_id=each).data["review"]["status"] for each in held]
    assert statuses == ["withdrawn", "withdrawn"]
