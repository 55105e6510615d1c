"""Hidden means hidden on every hop."""

import pytest

from .memories import fact, ids, near, relationship, walk

BRIDGES = {
    "confidential": {"sensitivity": "confidential"},
    "restricted": {"sensitivity": "restricted"},
    "denied": {"source": {"kind": "tool", "ref": "t"}},
    "lapsed": {"ttl_seconds": 0},
    "not yet valid": {"valid_from": "2040-01-01T00:00:00Z"},
    "another session's": {"retention_policy": "session_bound"},
    "another subject's": {"subject": {"kind": "user", "id": "bo"}},
    **{ending: {} for ending in ("expire", "revoke", "delete", "purge", "another tenant's")},
}


def write_ends(ana):
    ana.write_many([relationship(ana, "boss", "Ana", "manager", "Bo"), relationship(ana, "far", "Zed", "in", "Oslo")])


def bridge(agent, **fields):
    link = {"graph:target_memory_id": "far", "graph:relation": "hush"}
    return relationship(agent, "bridge", "Bo", "courts", "Zed", extensions=link, **fields)


def test_an_ordinary_memory_is_a_bridge(ana):
    write_ends(ana)
    ana.write_many([bridge(ana)])
    assert ids(ana, "manager") == ["boss", "bridge", "far"]
    assert near(ana, memory_id="boss", depth=2) == {"bridge": 1, "far": 2}


@pytest.mark.parametrize("kind", BRIDGES)
def test_a_memory_that_is_not_shown_whole_joins_nothing(gateway, ana, kind):
    write_ends(ana)
    writer = gateway.admin("ana", session_id="s1", tenant="other" if kind == "another tenant's" else "acme")
    writer.write_many([bridge(writer, **BRIDGES[kind])])
    if kind in ("expire", "revoke", "delete", "purge"):
        assert ana.end(kind, "bridge").status == 200
    assert (ids(ana, "manager"), ids(ana, "Oslo")) == (["boss"], ["far"])
    assert ids(ana, "courts") == (["bridge"] if kind in ("confidential", "restricted") else [])
    assert near(ana, memory_id="boss", depth=2) == near(ana, memory_id="far", depth=2) == {}
    assert near(ana, entity="Bo", depth=2) == {"boss": 1}
    assert near(ana, entity="Zed", relation="courts") == {}
    from_it = walk(ana, memory_id="bridge", depth=2)
    assert from_it.status in (403, 404) or from_it.data == {"neighbors": [], "truncated": False}


def test_whoever_may_read_a_confidential_memory_can_cross_it(ana, admin):
    write_ends(ana)
    ana.write_many([bridge(ana, sensitivity="confidential")])
    assert ids(admin, "manager", subject=ana.subject) == ["boss", "bridge", "far"]


def test_a_visible_link_leads_to_a_redacted_memory_and_no_further(ana):
    write_ends(ana)
    ana.write_many([bridge(ana, sensitivity="confidential"), fact(ana, "note", "A rumour", to="bridge")])
    found, walked = ana.call("search", query="rumour"), walk(ana, memory_id="note", depth=2)
    assert [(result["return_mode"], result["retrieval_mode"]) for result in found.data["results"]] == [
        ("raw", "lexical"),
        ("masked", "graph"),
    ]
    assert [item["return_mode"] for item in walked.data["neighbors"]] == ["masked"]
    assert not [word for word in ("Zed", "courts", "hush", '"far"') if word in found.text + walked.text]


def test_hidden_neighbors_change_no_score_and_take_no_place(gateway, ana):
    ana.write_many([relationship(ana, "boss", "Ana", "manager", "Bo"), fact(ana, "job", "Bo is at Initech")])
    hidden = [
        relationship(ana, f"{kind}{n}", "Bo", "owes", f"P{n}", **BRIDGES[kind])
        for n in range(40)
        for kind in ("confidential", "denied", "lapsed")
    ]
    gateway.admin("ana").write_many(hidden)
    first, second = ana.results("manager")
    assert (second["memory"]["memory_id"], second["score"]) == ("job", first["score"] / 2)
    page = walk(ana, memory_id="boss", limit=1).data
    assert (len(page["neighbors"]), page["truncated"]) == (1, False)


def test_shared_memories_join_each_subjects_own_and_no_one_elses(ana, bo):
    ana.write_many([relationship(ana, "team", "Cy", "leads", "Sales", scope="org"), fact(ana, "anas", "Cy is kind")])
    bo.write_many([fact(bo, "bos", "Cy is late", to="anas")])
    assert (ids(ana, "leads"), ids(bo, "leads")) == (["team", "anas"], ["team", "bos"])
    assert ids(ana, "leads", scope="org") == ["team"]
    assert near(bo, memory_id="bos", depth=2) == {"team": 1}
