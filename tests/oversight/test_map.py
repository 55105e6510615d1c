import math
from itertools import combinations
from random import Random

import pytest

from memwarden_gateway.governance.oversight.mapping import drawing

from ..semantic.endpoint import Endpoint
from .conftest import POLICY

TOPICS = {
    "tea": ["kettle", "brew", "cup", "leaves", "milk", "pot"],
    "sailing": ["mast", "harbour", "anchor", "tide", "keel", "rope"],
    "chess": ["rook", "pawn", "gambit", "bishop", "endgame", "clock"],
}


def write_topics(agent, each=12):
    chance = Random(1)
    agent.write_many(
        [
            agent.memory(f"Ana: {topic} {' '.join(chance.sample(words, 3))}", memory_id=f"{topic}-{number}")
            for number in range(each)
            for topic, words in TOPICS.items()
        ]
    )


def edges_of(drawn, kind):
    ids = [node["memory_id"] for node in drawn["nodes"]]
    return {frozenset((ids[e["source"]], ids[e["target"]])) for e in drawn["edges"] if e["kind"] == kind}


def distance(one, other):
    return math.hypot(one["x"] - other["x"], one["y"] - other["y"])


def test_topics_lie_apart_and_are_named(ana, admin):
    write_topics(ana)
    ana.write("Zebras!", memory_id="odd")
    drawn = admin.call("ext/map").data
    assert drawn == admin.call("ext/map").data
    assert (drawn["basis"], drawn["is_partial"], len(drawn["nodes"])) == ("terms", False, 37)
    for node in drawn["nodes"]:
        cluster, topic = drawn["clusters"][node["cluster"]], node["memory_id"].partition("-")[0]
        assert (cluster["terms"][:1], cluster["kind"]) == (([topic], "topic") if topic in TOPICS else ([], "unrelated"))
        assert distance(node, cluster) <= cluster["radius"]
    assert all(distance(a, b) > a["radius"] + b["radius"] for a, b in combinations(drawn["clusters"], 2))
    assert all(distance(a, b) > 0.3 for a, b in combinations(drawn["nodes"], 2))
    assert {len({end.partition("-")[0] for end in edge}) for edge in edges_of(drawn, "similarity")} == {1}


@pytest.mark.parametrize("statements", [[], ["..."], ["tea", "tea"], ["the", "of", "a"], ["tea", "tea", "chess"]])
def test_the_smallest_maps(ana, admin, statements):
    for statement in statements:
        ana.write(statement)
    nodes = admin.call("ext/map").data["nodes"]
    assert len({(node["x"], node["y"]) for node in nodes}) == len(statements)


def test_lineage_and_relationship_edges(ana, admin):
    ana.write("one", memory_id="source")
    ana.write("two", memory_id="derived", derived_from=["source"])
    ana.write("three", memory_id="pointing", extensions={"graph:target_memory_id": "source"})
    for name, other in (("a", "Bo"), ("b", "BO")):
        ana.write(name, memory_id=name, type="relationship", content={"object_entity": other})
    ana.write("four", memory_id="without-history", type="profile", derived_from=["source"])
    ana.end("revoke", ana.write("five", derived_from=["source"]).id)
    drawn = admin.call("ext/map").data
    assert len(drawn["nodes"]) == 6
    assert edges_of(drawn, "lineage") == {frozenset({"derived", "source"})}
    assert edges_of(drawn, "relationship") == {frozenset({"pointing", "source"}), frozenset("ab")}


def test_what_is_hidden_changes_nothing(gateway, tenant):
    def drawn_with(name, secret, omitted):
        ana, admin = gateway.agent("ana", tenant=tenant + name), gateway.admin(tenant=tenant + name)
        write_topics(ana, each=5)
        ana.write("Bo is a friend", memory_id="friend", type="relationship", content={"object_entity": "Bo"})
        for number in range(3):
            hidden = {"content": {"object_entity": secret[:2]}, "extensions": {"graph:target_memory_id": f"{name}-1"}}
            ana.write(secret, memory_id=f"masked-{number}", type="relationship", sensitivity="confidential", **hidden)
        for _ in range(omitted):
            ana.write(secret, sensitivity="restricted", derived_from=["friend"])
        return admin.call("ext/map").data, admin.call("ext/upkeep").data

    one = drawn_with("tea", "Bo brews tea in a kettle", omitted=0)
    assert one == drawn_with("chess", "chess rook pawn " * 50, omitted=3)
    masked = [node for node in one[0]["nodes"] if "text" not in node]
    assert [one[0]["clusters"][node["cluster"]]["kind"] for node in masked] == ["redacted"] * 3


def test_a_map_of_one_subject_and_of_the_newest(gateway, tenant, ana, admin, monkeypatch):
    monkeypatch.setattr(drawing, "MOST_SURVEYED", 2)
    for day in (1, 2, 3):
        ana.write(f"day {day}", created_at=f"2029-01-0{day}T00:00:00Z")
    bo = gateway.agent("bo", tenant=tenant)
    bo.write("older", created_at="2028-01-01T00:00:00Z")
    for subject, shown, is_partial in (({}, ["day 3", "day 2"], True), ({"subject": bo.subject}, ["older"], False)):
        drawn = admin.call("ext/map", **subject).data
        assert ([node["text"] for node in drawn["nodes"]], drawn["is_partial"]) == (shown, is_partial)
    assert list(admin.call("ext/audit/tail", limit=1).data["entries"][-1]["disclosed"].values()) == ["raw"]


def test_embeddings_place_what_shares_no_word(start_gateway, request, tmp_path):
    """The model takes chai for tea and espresso for coffee. The masked memories have vectors too."""
    request.addfinalizer((endpoint := Endpoint()).close)
    (policy := tmp_path / "policy.cedar").write_text(
        POLICY + 'permit (principal, action == Action::"embed_remotely", resource);'
    )
    gateway = start_gateway(embedding_model="one", embedding_url=endpoint.url, policy=policy)

    def drawn_with(secret):
        ana = gateway.agent("ana", tenant=secret)
        for word in ("tea", "chai", "coffee", "espresso"):
            ana.write(word, memory_id=word)
        ana.write(secret, memory_id="masked", sensitivity="confidential")
        assert len(gateway.sql("SELECT * FROM vectors WHERE tenant = ?", secret)) == 5
        return gateway.admin(tenant=secret).call("ext/map").data

    drawn = drawn_with("tea")
    assert drawn == drawn_with("automobile")
    assert drawn["basis"] == "embeddings"
    assert edges_of(drawn, "similarity") == {frozenset({"tea", "chai"}), frozenset({"coffee", "espresso"})}
