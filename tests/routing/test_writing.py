"""Where memories go, and that they stay there."""

import pytest

from ..erasure.helpers import submit
from ..support.servers import eventually
from .helpers import holders, members, prefer

ZONES = """
routes = [{ data_zone = "eu", to = "europe" }, { tenant = "big", to = "own" }, { to = "rest" }]
backends.own.adapter = "service"
backends.rest.adapter = "service"
backends.paris.adapter = "service"
backends.vault.adapter = "sqlite"
backends.europe.routes = [{ sensitivity = "restricted", to = "vault" }, { to = "paris", mirrors = "vault" }]
"""


def test_the_first_route_that_matches_takes_the_memory(start_router):
    gateway = start_router(ZONES)
    for context, fields, expected in [
        ({"data_zone": "EU", "tenant": "big"}, {}, {"paris", "vault"}),
        ({"data_zone": "eu"}, {"sensitivity": "restricted"}, {"vault"}),
        ({"data_zone": "us", "tenant": "big"}, {}, {"own"}),
        ({"tenant": "Big"}, {}, {"rest"}),
    ]:
        assert holders(gateway, gateway.agent(**context).write(**fields).id) == expected
    assert [record._labels for record in members(gateway)["own"].added] == [None]


def test_a_new_sensitivity_moves_the_memory_and_leaves_no_copy(gateway, ana):
    memory_id = prefer(ana, "Ana likes tea").id
    assert holders(gateway, memory_id) == {"one", "two"}
    ana.patch(memory_id, sensitivity="restricted")
    assert holders(gateway, memory_id) == {"local"}
    eventually(lambda: not any(members(gateway)[name].holds("tea") for name in ("one", "two")))


def test_only_the_limits_of_a_memorys_own_backends_apply(ana):
    refused = ana.write("x" * 3000)
    assert refused.refusal == (400, "over_backend_limit")
    assert refused.error["message"] == "The service takes 2000 characters. (backend: one)"
    assert ana.write("x" * 3000, sensitivity="restricted").status == 200


def test_a_zone_sticks_through_changes_from_elsewhere(start_router):
    gateway = start_router(ZONES)
    inside, outside, admin = gateway.agent(data_zone="eu"), gateway.agent(data_zone="us"), gateway.admin(data_zone="us")
    written = inside.write()
    memory_id, moved = written.id, {"memwarden:data_zone": "us"}
    assert outside.get(memory_id).memory == written.memory
    again = outside.write(hint={"strategy": "replace"}, memory_id=memory_id)
    assert again.memory == written.memory
    for change in [
        lambda: outside.patch(memory_id, content={"statement": "Ana likes milk"}, backend_ref=moved),
        lambda: outside.write("Ana likes cola", {"strategy": "replace"}, memory_id=memory_id, backend_ref=moved),
        lambda: admin.call("ext/rollback", memory_id=memory_id, version=1),
        lambda: outside.end("revoke", memory_id) and admin.call("ext/reinstate", memory_id=memory_id),
        lambda: admin.load([outside.memory("Rum", memory_id=memory_id, backend_ref=moved)], {"strategy": "replace"}),
    ]:
        assert change().data
        assert holders(gateway, memory_id) == {"paris", "vault"}
    review_id = submit(inside, held := inside.memory("Ana likes gin"))
    assert admin.call("ext/review/approve", review_id=review_id).data
    assert holders(gateway, held["memory_id"]) == {"paris", "vault"}
    assert members(gateway)["rest"].added == []


def test_text_from_a_routed_zone_is_not_written_into_another_zones_memory(start_router):
    gateway = start_router(ZONES)
    inside, memory_id = gateway.agent(data_zone="eu"), gateway.agent(data_zone="us").write().id
    refused = [
        inside.write("Ana likes quince", {"strategy": each}, memory_id=memory_id) for each in ("upsert", "replace")
    ]
    refused.append(inside.patch(memory_id, content={"statement": "Ana likes quince"}))
    assert {reply.refusal for reply in refused} == {(409, "other_data_zone")}
    assert not members(gateway)["rest"].holds("quince")
    assert inside.patch(memory_id, confidence=0.5).status == 200


def test_an_admins_export_carries_the_zone_to_another_gateway(start_router):
    source, target = start_router(""), start_router(ZONES)
    memory_id = source.agent(data_zone="eu").write().id
    for _ in range(2):
        assert target.admin(data_zone="us").load(source.admin().exported(), {"strategy": "upsert"}).data
    assert holders(target, memory_id) == {"paris", "vault"}
    assert len(members(target)["paris"].added) == 1


@pytest.mark.parametrize(
    ("patch", "expected"), [({"confidence": 0.5}, {"rest"}), ({"content": {"statement": "new"}}, {"paris", "vault"})]
)
def test_a_memory_with_no_zone_takes_that_of_whoever_rewrites_it(start_router, patch, expected):
    gateway = start_router(ZONES)
    memory_id = gateway.agent().write().id
    gateway.agent(data_zone="eu").patch(memory_id, **patch)
    assert holders(gateway, memory_id) == expected


def test_a_write_fails_whole_if_a_copy_cannot_be_made(gateway, ana):
    members(gateway)["two"].state = "down"
    error = prefer(ana, "Ana likes tea", memory_id="m").error
    assert (error["details"]["backend"], error["details"]["retryable"]) == ("two", True)
    assert (ana.get("m").status, members(gateway)["one"].holds("tea")) == (404, False)
    assert ana.write("Ana likes milk").status == 200


def test_a_copy_that_arrives_after_its_write_failed_is_removed(gateway, ana):
    two = members(gateway)["two"]
    two.state = "slow to store"
    assert prefer(ana, "Ana likes tea").status == 502
    gateway.run(two.store_at_last())
    assert two.holds("tea")
    gateway.clock.advance(61)
    eventually(lambda: not two.holds("tea") and not gateway.sql("SELECT * FROM owed"))
