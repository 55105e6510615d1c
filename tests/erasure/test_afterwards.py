"""An erased person does not come back, here or on a replica."""

from functools import partial

import pytest

from .helpers import PERSON, erase, rows_holding

NAMED = f"{PERSON}/1"


@pytest.fixture
def gateway(start_gateway):
    return start_gateway()


def test_a_replica_purges_a_memory_whose_tombstone_has_only_an_alias(gateway, admin, start_gateway):
    replica = start_gateway().admin()
    gateway.agent(PERSON).write(memory_id=NAMED)
    kept = gateway.agent("bo").write().id
    memories, cursor = admin.synced(include_inactive=True)
    assert replica.load(memories).data["written_count"] == 2
    erase(admin)
    replica.load(admin.synced(cursor, include_inactive=True)[0])
    assert [memory["memory_id"] for memory in replica.exported()] == [kept]


def test_neither_a_late_import_nor_a_slow_summariser_brings_it_back(gateway, admin, bo):
    memories = [gateway.agent(PERSON).memory(memory_id=NAMED, scope="org")]
    admin.load(memories, request_id="once")
    erase(admin)
    assert admin.load(memories, request_id="once").refusal == (404, "purged_since")
    assert bo.write("summary", derived_from=[NAMED]).refusal == (409, "source_purged")


def test_a_request_to_erase_that_is_turned_away_does_not_record_the_id(gateway):
    callers = [gateway.agent(PERSON), gateway.admin(PERSON, headers={"MGP-Tenant-Id": "other"})]
    assert [erase(caller).refusal for caller in callers] == [(403, "role_required"), (403, "tenant_mismatch")]
    assert (len(gateway.sql("SELECT * FROM audit_events")), rows_holding(gateway, PERSON)) == (2, [])


def test_no_late_retry_records_the_id_again(gateway, admin):
    her = gateway.agent(PERSON)
    queued = her.memory(memory_id="turn", created_at=gateway.clock.text(-1), extensions={"memwarden:queued": True})
    requests = [
        partial(her.call, "write", "queued", memory=queued),
        partial(her.call, "write", "plain", memory=her.memory(memory_id=NAMED)),
        partial(her.call, "update", "changed", memory_id=NAMED, patch={"confidence": 0.5}),
        partial(her.load, [her.memory(memory_id="imported")], request_id="loaded"),
        partial(admin.call, "write", "for her", memory=her.memory(memory_id=f"{PERSON}/2")),
    ]
    assert [send().status for send in requests] == [200] * 5
    erase(admin)
    assert [send().refusal for send in requests] == [(409, "erased_since"), *[(404, "purged_since")] * 4]
    # Queued writes that would be refused anyway.
    assert (
        her.call("write", memory=queued | {"extensions": {"memwarden:queued": True, "memwarden:tier": 1}}).status > 399
    )
    mistaken = gateway.agent(PERSON, key=gateway.key("agent", subject="bo"))
    assert mistaken.call("write", memory=queued).refusal == (403, "subject_mismatch")
    assert (rows_holding(gateway, PERSON), gateway.chain_problems()) == ([], [])

    # What is new is recorded as ever.
    gateway.clock.advance(2)
    assert mistaken.call("write", memory=queued | {"created_at": gateway.clock.text()}).status == 403
    assert PERSON in str(admin.events()[-1])
    fresh = partial(her.call, "write", "fresh", memory=her.memory())
    her.end("purge", fresh().id)
    assert fresh().refusal == (404, "purged_since") and PERSON in str(admin.events()[-1]["policy_context"])
