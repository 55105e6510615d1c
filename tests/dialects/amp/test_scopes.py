from itertools import combinations

import pytest

from .clients import InScope

ISOLATING = ("agent_id", "user_id", "group_id", "workspace_id")


def test_a_flat_agent_id_counts_only_without_a_scope(server, amp, other, name):
    memory_id = server.call("encode", agent_id=name, content="tea")["id"]
    assert amp.recalled() == [memory_id] and amp.rows()[0]["scope"] == {"agent_id": name}
    assert other.recalled(agent_id=name) == []


@pytest.mark.parametrize(
    "scope",
    [
        *({}, {"session_id": "s", "app_id": "a", "org_id": "o"}, {"agent_id": None}, {"agent_id": ""}, "a", ["a"]),
        *({"agent_id": {"a": 1}}, {"agent_id": ["a"]}, {"agent_id": 7}, {"agent_id": "a", "team": "b"}),
        *({"agent_id": "a", "session_id": []}, {"agent_id": "a" * 513}, {"user_id": "a\0"}),
    ],
)
def test_a_bad_scope_is_refused(server, scope):
    assert server.refusal("encode", scope=scope, content="tea")["amp_error_code"] == "invalid_request"


def test_an_empty_agent_id_is_no_identity(server):
    assert server.refusal("stats", agent_id="")["amp_error_code"] == "invalid_request"


@pytest.mark.parametrize("key", [*ISOLATING, "session_id"])
def test_ids_are_opaque(amp, name, key):
    odd = [
        "",
        " ",
        "é",
        "e\u0301",
        "É",
        "代理/../🙂",
        "%_*'\"\\",
        "\n\u2028",
        " ghp_" + "a1B2c3" * 6,
        " ghp_" + "Z9y8X7" * 6,
    ]
    beside = amp.scope if key == "session_id" else {}
    places = [InScope(amp.client, **beside, **{key: name + each}) for each in odd]
    stored = [place.store() for place in places]
    for place, memory_id in zip(places, stored, strict=True):
        (result,) = place("recall", query="tea")["results"]
        assert (result["id"], result["scope"]) == (memory_id, place.scope)


def test_a_memory_matches_every_part_of_its_scope(server, name):
    keys = (*ISOLATING, "session_id")
    scopes = [set(some) for size in range(1, 6) for some in combinations(keys, size) if some != ("session_id",)]
    places = [InScope(server, **{key: f"{key}-{name}" for key in scope}) for scope in scopes]
    stored = [place.store() for place in places]
    for asked, place in zip(scopes, places, strict=True):
        # What an agent keeps about a user is private to those two, whatever team it also names.
        is_team_only = asked.isdisjoint({"agent_id", "user_id"})
        expected = {
            memory_id
            for memory_id, scope in zip(stored, scopes, strict=True)
            if asked <= scope and not (is_team_only and {"agent_id", "user_id"} <= scope)
        }
        assert set(place.recalled(top_k=50)) == set(place.ids()) == expected, asked


def test_an_org_id_refines_and_is_no_tenant(amp):
    first, second = amp.within(org_id="one", app_id="a").store(), amp.within(org_id="two", app_id="a").store()
    assert amp.within(org_id="one").ids() == [first] and amp.within(app_id="a").ids() == [first, second]


def test_an_id_from_another_scope_is_like_none(amp, other, name):
    memory_id = amp.store()
    for stranger in (other, amp.within(session_id="s"), amp.within(user_id=name), InScope(amp.client, group_id=name)):
        for asked in (memory_id, "never-existed", "x" * 600, "\0"):
            assert stranger("forget", id=asked) == stranger("pin", id=asked) == {"status": "not_found"}
            assert stranger("update", id=asked, content="coffee") == {"status": "not_found"}
        assert (stranger.recalled(), stranger.count()) == ([], 0)
    assert [(row["content"], row["status"]) for row in amp.rows()] == [("Ana likes tea", "active")]


@pytest.mark.parametrize(
    ("wide", "further"),
    [("agent_id", "user_id"), ("user_id", "agent_id"), ("group_id", "agent_id"), ("workspace_id", "group_id")],
)
def test_a_wider_scope_changes_what_it_sees(server, name, wide, further):
    amp = InScope(server, **{wide: name})
    narrow = amp.within(**{further: name})
    narrow.load(narrow.row("mxf-1"))
    for memory_id in ("mxf-1", narrow.store()):
        assert amp("update", id=memory_id, content="coffee", metadata={"a": 1})["status"] == "updated"
        assert amp("pin", id=memory_id) == {"status": "pinned"}
        assert [(row["id"], row["scope"]) for row in narrow.rows(status="pinned")] == [(memory_id, narrow.scope)]
        assert amp("forget", id=memory_id) == {"status": "forgotten"}
    assert narrow.count() == 0
