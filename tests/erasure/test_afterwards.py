"""An erased person does not come back, here or on a replica."""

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
