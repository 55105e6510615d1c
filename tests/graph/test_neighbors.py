"""`/mgp/ext/graph/neighbors`."""

import pytest

from memwarden import MGPClient, PolicyContextBuilder
from memwarden.protocol import NeighborsPayload

from .memories import fact, near, relationship, walk

EDGE = ("depth", "from_memory_id", "entity", "relation", "direction", "edge_type")


@pytest.fixture
def office(ana):
    ana.write_many(
        [
            relationship(ana, "boss", "Ana", "manager", "Bo"),
            relationship(ana, "job", "bo", "works_at", "Initech"),
            fact(ana, "town", "Initech is in Austin"),
            fact(ana, "note", "Since spring", to="boss"),
            fact(ana, "digest", "A short account", derived_from=["note"]),
        ]
    )


def test_each_neighbor_comes_with_its_edge_and_is_audited(ana, office):
    page = walk(ana, memory_id="boss", depth=2).data
    assert {item["memory"]["memory_id"]: tuple(map(item.get, EDGE)) for item in page["neighbors"]} == {
        "note": (1, "boss", None, "explains", "incoming", "note"),
        "job": (1, "boss", "bo", "works_at", "outgoing", None),
        "digest": (2, "note", None, "derived_from", "incoming", None),
        "town": (2, "job", "Initech", "mentions", "incoming", None),
    }
    assert page["truncated"] is False
    assert set(ana.entries(target_memory_id="boss")[-1]["disclosed"]) == {"boss", "note", "job", "digest", "town"}


def test_the_sdk_gets_the_same_walk(gateway, ana, office):
    context = PolicyContextBuilder("assistant", subject_id="ana", tenant_id="acme").build("read")
    with MGPClient(gateway.url) as client:
        page = client.graph_neighbors(context, NeighborsPayload(memory_id="boss")).data
    assert {each.memory_id: each.relation for each in page.neighbors} == {"note": "explains", "job": "works_at"}


def test_a_walk_starts_at_a_memory_or_an_entity_and_can_be_narrowed(ana, office):
    assert near(ana, memory_id="boss") == {"note": 1, "job": 1}
    assert near(ana, entity="BO") == {"boss": 1, "job": 1}
    assert near(ana, entity="Bo", direction="outgoing") == {"job": 1}
    assert near(ana, entity="Bo", relation="Works at") == {"job": 1}
    assert near(ana, memory_id="digest", direction="outgoing", depth=2) == {"note": 1, "boss": 2}
    assert near(ana, memory_id="digest", direction="incoming") == near(ana, entity="***") == {}


def test_a_reply_that_is_cut_short_says_so_and_filters_come_first(ana):
    ana.write_many([relationship(ana, "first", "Ana", "founded", "Initech")])
    ana.write_many([relationship(ana, f"r{n}", f"Person{n}", "joined", "Initech") for n in range(150)])
    for payload, expected in [
        ({}, (100, True)),
        ({"limit": 150}, (150, True)),
        ({"limit": 151, "depth": 2}, (151, False)),
        ({"limit": 1, "relation": "founded"}, (1, False)),
    ]:
        page = walk(ana, entity="Initech", **payload).data
        assert (len(page["neighbors"]), page["truncated"]) == expected


def test_a_walk_reads_a_bounded_amount(start_gateway):
    ana = start_gateway(adapter="graph", max_body_bytes=20_000).agent()
    for n in range(40):
        ana.write(f"Bo {n} " + "x" * 1000)
    page = walk(ana, entity="Bo").data
    assert 0 < len(page["neighbors"]) < 40 and page["truncated"]


@pytest.mark.parametrize(
    "payload",
    [{}, {"memory_id": "a", "entity": "a"}, {"entity": "a", "depth": 3}, {"entity": "a" * 32_001}, {"entity": ""}],
)
def test_a_bad_payload_is_refused(ana, payload):
    assert walk(ana, **payload).status == 400


def test_the_start_must_be_within_reach(gateway, ana, bo, admin, office):
    assert walk(ana, memory_id="absent").status == 404
    assert walk(bo, memory_id="boss").refusal == (403, "other_subject")
    assert walk(gateway.agent(tenant="other"), memory_id="boss").status == 403
    assert near(admin, memory_id="boss") == {"note": 1, "job": 1}


def test_only_an_adapter_with_a_graph_offers_one(start_gateway):
    for adapter, has_graph in [("graph", True), ("sqlite", False)]:
        gateway = start_gateway(adapter=adapter)
        offered = gateway.http.get("/mgp/capabilities").json()["manifest"]["capabilities"]
        assert (offered["supports_graph_relations"], "graph" in offered["search_modes"]) == (has_graph, has_graph)
        assert walk(gateway.agent(), entity="Bo").status == (200 if has_graph else 501)
