import pytest

from ..support.adapters import any_adapter, each_ledger
from ..support.agents import user


def find(caller, **payload):
    return caller.call("ext/find", **payload)


def texts(caller, **payload):
    return [result["consumable_text"] for result in find(caller, **payload).data["results"]]


def on(name, operator, value=None):
    return {"path": ["memory", "extensions", name], "operator": operator, **({} if value is None else {"value": value})}


def at(second):
    return f"2029-01-01T00:{second // 60:02}:{second % 60:02}Z"


@each_ledger
def test_a_list_pages_by_time_in_either_direction_and_counts_all_pages(ana, bo):
    ana.load([ana.memory(f"note {n}", memory_id=f"n{n:03}", created_at=at(n // 2)) for n in reversed(range(300))])
    bo.write("note of Bo's")
    for newest_first in (False, True):
        pages = list(ana.pages("ext/find", limit=140, newest_first=newest_first, with_total=True))
        ids = [result["memory"]["memory_id"] for page in pages for result in page["results"]]
        assert ids == sorted((f"n{n:03}" for n in range(300)), reverse=newest_first)
        assert [page["total"] for page in pages] == [300] * 3
    assert find(ana, pagination_token=pages[0]["next_token"]).status == 400


@each_ledger
def test_each_label_filters_a_list_and_a_search_alike(gateway, ana):
    ana.write("tea plain", created_at=at(10))
    odd = {
        "tea early": ({"created_at": at(1)}, {"until": at(1)}),
        "tea late": ({"created_at": at(99)}, {"since": at(99)}),
        "tea typed": ({"type": "preference"}, {"types": ["preference"]}),
        "tea public": ({"sensitivity": "public"}, {"sensitivities": ["public"]}),
        "tea shared": ({"scope": "org"}, {"scope": "org"}),
        "tea doubted": ({"confidence": 0.2}, {"confidence_below": 0.5}),
        "tea named": ({"memory_id": "named"}, {"memory_ids": ["named", "absent"]}),
        "tea brief": ({"extensions": {"memwarden:tier": "short_term"}}, {"tier": "short_term"}),
        "tea pinned": ({"extensions": {"memwarden:pinned": True}}, {"is_pinned": True}),
        "tea lapsed": ({"ttl_seconds": 1}, {"states": ["expired"]}),
    }
    for text, (fields, _) in odd.items():
        ana.write(text, **{"created_at": at(10), **fields})
    gateway.agent("ana", name="other").write("tea of another agent", created_at=at(10), confidence=0.5)
    for text, (_, selection) in [*odd.items(), ("tea of another agent", ({}, {"creator": "other"}))]:
        assert texts(ana, **selection) == texts(ana, query="tea", **selection) == [text]
    assert len(texts(ana, tier="long_term", is_pinned=False, limit=50)) == 9


def test_tests_apply_before_the_limit(ana):
    ana.load([ana.memory("tea tea", extensions={"x:n": n}) for n in range(60)])
    ana.write("a long note that mentions tea once among many other words", extensions={"x:n": 60})
    for query in ({}, {"query": "tea"}):
        page = find(ana, where=[on("x:n", "gte", 60)], limit=1, **query).data
        assert [each["memory"]["extensions"]["x:n"] for each in page["results"]] == [60]
        assert "next_token" not in page
    pages = ana.pages("ext/find", query="tea", where=[on("x:n", "lt", 7)], limit=3)
    assert sorted(each["memory"]["extensions"]["x:n"] for page in pages for each in page["results"]) == [*range(7)]


@any_adapter
def test_operators_never_compare_across_types(ana):
    values = {"one": 1, "true": True, "text": "1 and 2", "list": [1, "a"], "null": None}
    for name, value in values.items():
        ana.write(name, extensions={"x:v": value})
    ana.write("missing")
    expected = [
        (("eq", 1.0), ["one"]),
        (("eq", True), ["true"]),
        (("ne", 2), ["one"]),
        (("gt", 0), ["one"]),
        (("lte", "2"), ["text"]),
        (("in", [True, "1 and 2"]), ["text", "true"]),
        (("contains", "a"), ["list", "text"]),
        (("contains", True), []),
        (("absent",), ["missing", "null"]),
    ]
    for test, wanted in expected:
        assert sorted(texts(ana, where=[on("x:v", *test)])) == wanted, test
    assert sorted(texts(ana, where_any=[[on("x:v", "eq", 1)], [on("x:v", "eq", True)]])) == ["one", "true"]


@any_adapter
def test_a_test_cannot_probe_what_a_view_hides(ana):
    ana.write("Ana earns 91000", sensitivity="confidential", extensions={"x:salary": 91000})
    hidden = {"path": ["memory", "content", "statement"], "operator": "contains", "value": "91"}
    assert texts(ana, where=[hidden]) == texts(ana, where=[on("x:salary", "gt", 0)]) == []
    assert texts(ana, where=[on("x:salary", "absent")]) == ["***"]
    revoked = ana.write("Ana earned 81000").id
    ana.end("revoke", revoked)
    assert texts(ana, states=["revoked"], where=[hidden | {"value": "81"}]) == []
    assert texts(ana, states=["revoked"]) == ["semantic_fact metadata only"]


def test_an_agent_reaches_only_its_own_writes_across_subjects(gateway, ana, bo):
    ana.write("tea for Ana")
    bo.write("tea for Bo")
    gateway.agent("bo", session_id="s").write("tea for a session", retention_policy="session_bound")
    gateway.agent("cy", tenant="other").write("tea elsewhere")
    alone = [each["score"] for each in find(ana, query="tea", across="own_writes").data["results"]]
    rival = gateway.agent("bo", name="rival")
    rivals = [rival.write(f"tea {n} by a rival").id for n in range(3)]
    for query in ({}, {"query": "tea"}):
        assert texts(ana, **query) == ["tea for Ana"]
        assert texts(ana, subject=user("bo"), **query) == []
        assert sorted(texts(ana, across="own_writes", **query)) == ["tea for Ana", "tea for Bo"]
        assert texts(ana, across="own_writes", subject=user("bo"), **query) == ["tea for Bo"]
        assert texts(ana, across="own_writes", memory_ids=rivals, **query) == []
    if gateway.settings.adapter != "graph":
        assert [each["score"] for each in find(ana, query="tea", across="own_writes").data["results"]] == alone
    bos = find(bo, creator="assistant").data["results"][0]["memory"]["memory_id"]
    assert bos not in str(ana.events())


@any_adapter
def test_an_admins_own_writes_are_only_its_own(gateway, bo):
    admin = gateway.admin(name="importer")
    own = admin.write("tea by the admin", subject=user("bo"), confidence=0.1).id
    bo.write("tea by another", confidence=0.1)
    for query in ({}, {"query": "tea"}):
        assert texts(admin, across="own_writes", **query) == ["tea by the admin"]
    rule = {"across": "own_writes", "confidence_below": 0.5}
    assert admin.call("ext/expire/matching", selection=rule).data["memory_ids"] == [own]


@any_adapter
def test_working_across_needs_the_right_credential(gateway, ana, bo, admin):
    ana.write("tea for Ana")
    bo.write("tea for Bo")
    bound = gateway.agent("ana", key=gateway.key("admin", subject="ana"))
    assert find(bound, across="own_writes").refusal == (403, "bound_to_subject")
    assert find(bound, across="tenant").refusal == (403, "bound_to_subject")
    assert find(ana, across="tenant").refusal == (403, "role_required")
    for query in ({}, {"query": "tea"}):
        assert texts(admin, **query) == []
        assert sorted(texts(admin, across="tenant", **query)) == ["tea for Ana", "tea for Bo"]
        assert texts(gateway.admin(tenant="other"), across="tenant", **query) == []


@each_ledger
def test_searches_count_as_recalls_and_nothing_else_does(gateway, ana):
    tea = ana.write("tea", memory_id="tea").id
    ana.write("coffee")
    ana.get(tea)
    texts(ana)
    ana.found("tea")
    gateway.clock.advance(60)
    texts(ana, query="tea")
    (result,) = find(ana, memory_ids=[tea]).data["results"]
    assert (result["recall_count"], result["last_recalled_at"]) == (2, gateway.clock.text())
    assert texts(ana, not_recalled_after=gateway.clock.text(-1)) == ["coffee"]
    assert len(texts(ana, not_recalled_after=gateway.clock.text())) == 2
    ana.end("purge", tea)
    ana.write("tea", memory_id="tea")
    assert find(ana, memory_ids=[tea]).data["results"][0]["recall_count"] == 0


@each_ledger
def test_marks_follow_a_memory_and_go_with_it(ana, admin):
    marked = {"memwarden:tier": "short_term", "memwarden:pinned": True}

    def marks():
        (result,) = find(ana).data["results"]
        return result["tier"], result["is_pinned"]

    ana.write("tea", memory_id="m", extensions=marked)
    assert marks() == ("short_term", True)
    ana.write("tea", {"strategy": "dedupe"})
    assert marks() == ("long_term", True)
    ana.write("green tea", {"strategy": "replace"}, memory_id="m")
    assert marks() == ("long_term", True)
    for destroy in (lambda: ana.end("purge", "m"), lambda: admin.call("ext/subject/erase", subject=user("ana"))):
        ana.patch("m", extensions=marked)
        assert destroy().status == 200
        ana.write("tea", memory_id="m")
        assert marks() == ("long_term", False)


@any_adapter
def test_turns_pass_the_same_filters(ana):
    for second, (text, tier) in enumerate([("a", "long"), ("b", "short"), ("walrus", "long"), ("c", "long")]):
        ana.write(text, type="episodic_event", created_at=at(second), extensions={"memwarden:tier": f"{tier}_term"})
    (result,) = find(ana, query="walrus", tier="long_term", turns_before=1, turns_after=1, limit=1).data["results"]
    assert [turn["consumable_text"] for turn in result["before"] + result["after"]] == ["a", "c"]
    assert len(ana.entries(action="search")[-1]["disclosed"]) == 3


@any_adapter
@pytest.mark.parametrize(
    "payload",
    [
        {"turns_before": 1},
        {"query": "tea", "with_total": True},
        {"query": "tea", "states": ["revoked"]},
        {"since": at(2), "until": at(1)},
        {"where": [{"path": ["extensions"], "operator": "absent"}]},
        {"where": [on("x:v", "eq")]},
        {"where": [on("x:v", "in", 1)]},
        {"where": [on("x:v", "gt", [1])]},
    ],
)
def test_what_cannot_be_honoured_is_refused(ana, payload):
    assert find(ana, **payload).status == 400
