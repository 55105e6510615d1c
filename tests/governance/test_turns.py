"""`ext/search`: each result comes with the turns around it, and each turn is judged on its own."""

import asyncio
import json
import random

import pytest

from memwarden import AsyncMGPClient, MGPClient, PolicyContextBuilder, SearchQuery
from memwarden_gateway.governance.reading.turns import searching

from ..cli.conftest import at
from ..cli.conftest import cli as cli
from ..support.agents import user

on_sqlite = pytest.mark.parametrize("adapter", ["sqlite"])


def turn(agent, text, second=0, ref="chat-1", **fields):
    labels = {"type": "episodic_event", "source": {"kind": "chat", "ref": ref}, "memory_id": text[:20]}
    return agent.memory(text, created_at=f"2029-12-31T10:{second // 60:02}:{second % 60:02}Z", **labels | fields)


def talk(agent, *texts):
    assert agent.load([turn(agent, text, second) for second, text in enumerate(texts)]).status == 200


def search(agent, before=2, after=2, query="walrus", **payload):
    return agent.call("ext/search", query=query, turns_before=before, turns_after=after, **payload)


def sides(result):
    return tuple([view["consumable_text"] for view in result[side]] for side in ("before", "after"))


def around(agent, before=2, after=2, **payload):
    (best,) = search(agent, before, after, limit=1, **payload).data["results"]
    return sides(best)


def test_turns_come_from_the_same_subject_and_source_in_the_order_of_their_times(gateway, ana, bo):
    for text, second in (("five", 5), ("one", 1), ("walrus", 3), ("four", 4), ("six", 6), ("two", 2)):
        ana.call("write", memory=turn(ana, text, second, scope="org" if text == "four" else "user"))
    ana.call("write", memory=turn(ana, "another chat", 3, "chat-2"))
    ana.call("write", memory=turn(ana, "a fact", 3, type="semantic_fact"))
    bo.call("write", memory=turn(bo, "another subject", 3, scope="org"))
    elsewhere = gateway.agent("ana", tenant="globex")
    elsewhere.call("write", memory=turn(elsewhere, "another tenant", 3))

    assert around(ana) == (["one", "two"], ["four", "five"])
    assert around(ana, 1, 0) == (["two"], [])
    assert around(ana, 10, 10) == (["one", "two"], ["four", "five", "six"])
    assert around(ana, query="fact") == ([], [])
    # To anyone else, the shared turn stands alone.
    assert around(bo, query="four") == ([], [])
    assert around(gateway.admin(), 1, 1, query="four") == (["walrus"], ["five"])


@on_sqlite
def test_turns_of_one_instant_keep_the_order_of_writing_even_once_edited(ana):
    ana.write_many([turn(ana, text) for text in ("z", "y", "walrus", "b", "a")])
    ana.patch("z", confidence=0.5)
    assert around(ana) == (["z", "y"], ["b", "a"])


@on_sqlite
def test_the_results_and_their_pages_are_those_of_the_search(ana):
    talk(ana, "walrus", "one", "a walrus and a walrus", "two", "three", "a long tale of one walrus")
    pages = list(ana.pages("ext/search", query="walrus", limit=2, turns_after=1))
    results = [result for page in pages for result in page["results"]]
    assert len(pages) > 1 and not any(page["turns_truncated"] for page in pages)
    for result in results:
        assert sum(result.pop("score_parts").values()) == pytest.approx(result["score"], abs=0.001)
        assert (result.pop("before"), len(result.pop("after")) <= 1) == ([], True)
    assert results == ana.results("walrus")


@on_sqlite
def test_hidden_turns_are_passed_over_and_reduced_ones_come_reduced(gateway, admin):
    ana = gateway.agent("ana", session_id="s1")
    hidden = {
        "revoked": {},
        "deleted": {},
        "purged": {},
        "lapsed": {"ttl_seconds": 1},
        "not yet valid": {"valid_from": gateway.clock.text(60)},
        "bound": {"retention_policy": "session_bound"},
    }
    ana.write_many([turn(ana, "walrus"), *(turn(ana, text, 1, **fields) for text, fields in hidden.items())])
    for operation in ("revoke", "delete", "purge"):
        ana.end(operation, f"{operation}d")
    labels = ("confidential", "restricted", "internal")
    ana.write_many([turn(ana, f"{label} words", 2, sensitivity=label, memory_id=label) for label in labels])

    reduced = ["***", "episodic_event metadata only", "internal words"]
    assert around(gateway.agent("ana"), 0, 3) == ([], reduced)
    assert "confidential words" not in search(ana, 10, 10).text
    assert around(ana, 0, 2) == ([], ["bound", "***"])
    assert around(admin, 0, 2, subject=user("ana")) == ([], ["bound", "confidential words"])
    with_expired = {"query_text": "walrus", "time_scope": {"include_expired": True}}
    assert around(ana, 0, 1, intent=with_expired) == ([], ["lapsed"])


@on_sqlite
def test_the_filters_of_the_search_apply_to_turns(ana):
    ana.write_many([turn(ana, "early", 1, scope="org"), turn(ana, "walrus", 2, scope="org"), turn(ana, "private", 3)])
    since = {"query_text": "walrus", "time_scope": {"since": "2029-12-31T10:00:02Z"}}
    assert around(ana, scope="org") == (["early"], [])
    assert around(ana, intent=since) == ([], ["private"])


def test_turns_that_policy_denies_are_absent_however_many_they_are(start_gateway):
    ana, chance = start_gateway(policy="strict").agent(), random.Random(5)
    denied = {n for n in range(900) if 100 < n < 800 or chance.random() < 0.5}
    labels = [{"sensitivity": "restricted" if n in denied else "internal"} for n in range(900)]
    ana.load([turn(ana, f"walrus {n}", n, ref=f"chat-{n % 2}", **labels[n]) for n in range(900)])

    results = search(ana, 3, 10, limit=1000).data["results"]
    assert len(results) == 900 - len(denied)
    for result in results:
        number = int(result["consumable_text"].split()[1])
        thread = [f"walrus {n}" for n in range(number % 2, 900, 2) if n not in denied]
        place = thread.index(result["consumable_text"])
        assert sides(result) == (thread[:place][-3:], thread[place + 1 :][:10])


@on_sqlite
def test_one_search_event_lists_every_turn_shown(ana, admin):
    talk(ana, "one", "two", "walrus", "four", "five")
    ana.patch("four", sensitivity="confidential")
    ana.call("ext/search", "asked", query="walrus", limit=1, turns_before=1, turns_after=1)

    (entry,) = admin.entries(request_id="asked")
    assert (entry["operation"], entry["event"]["action"]) == ("ext/search", "search")
    assert entry["disclosed"] == {"walrus": "raw", "two": "raw", "four": "masked"}
    assert [event["request_id"] for event in admin.events(action="search", target_memory_id="two")] == ["asked"]


@on_sqlite
@pytest.mark.parametrize(
    ("change", "left"),
    [
        (lambda ana: ana.patch("two", sensitivity="confidential"), ["***", "three"]),
        (lambda ana: ana.end("expire", "two"), ["three"]),
    ],
)
def test_a_turn_that_is_hidden_during_the_search_is_not_shown(ana, monkeypatch, change, left):
    talk(ana, "walrus", "two", "three")
    real = searching.nearest_turns

    async def interrupted(*arguments):
        found = await real(*arguments)
        await asyncio.to_thread(change, ana)
        monkeypatch.undo()
        return found

    monkeypatch.setattr(searching, "nearest_turns", interrupted)
    assert around(ana) == ([], left)


def test_a_reply_keeps_to_the_size_limit_nearest_turns_first_and_says_so(start_gateway):
    gateway = start_gateway(max_body_bytes=60_000, max_memory_bytes=10_000)
    ana = gateway.agent()
    for second in range(21):
        ana.call("write", memory=turn(ana, "walrus" if second == 10 else f"{second:02} {'x' * 4000}", second))

    reply = search(ana, 10, 10, limit=1)
    before, after = ([text[:2] for text in side] for side in sides(reply.data["results"][0]))
    assert (before, after, reply.data["turns_truncated"]) == (["07", "08", "09"], ["11", "12", "13"], True)
    assert len(reply.text) <= 60_000
    assert search(ana, limit=1).data["turns_truncated"] is False
    with MGPClient(gateway.url) as client, pytest.warns(RuntimeWarning, match="turns were left out"):
        client.bind(agent="a", subject="ana", tenant="acme").recall_with_turns("walrus", limit=1, turns_after=10)


@on_sqlite
def test_a_damaged_turn_is_named_once_and_the_rest_are_served(gateway, ana):
    talk(ana, "one", "walrus", "three", "four")
    assert around(ana) == (["one"], ["three", "four"])
    gateway.sql("UPDATE content_records SET body = substr(body, 1, 40) WHERE memory_id = 'three'")

    for limit in (1, 10):
        page = search(ana, limit=limit).data
        (failure,) = page["partial_failure"]["failed_backends"]
        assert (sides(page["results"][0]), "'three'" in failure["message"]) == ((["one"], ["four"]), True)


@on_sqlite
def test_bad_counts_are_refused_by_name(ana):
    for field in ("turns_before", "turns_after"):
        for count in (-1, 11, 1.5, "2", None, True, 1e30):
            error = ana.call("ext/search", query="walrus", **{field: count}).error
            assert (error["code"], error["details"]["field"]) == ("MGP_INVALID_OBJECT", f"payload.{field}")
    assert "needs query or intent" in ana.call("ext/search", turns_before=1).error["message"]


@on_sqlite
def test_the_clients(gateway, ana):
    talk(ana, "one", "two", "walrus", "four")
    context = PolicyContextBuilder("assistant", subject_id="ana", tenant_id="acme").build("search")

    async def recalled():
        async with AsyncMGPClient(gateway.url) as client:
            return await client.bind(agent="assistant", subject="ana", tenant="acme").recall_with_turns("walrus")

    with MGPClient(gateway.url) as client:
        best = client.search_with_turns(context, SearchQuery("walrus"), turns_before=1).data.results[0]
    assert ([view.memory_id for view in best.before], best.after) == (["two"], [])
    assert sides(asyncio.run(recalled())[0].to_wire()) == (["one", "two"], ["four"])


@on_sqlite
def test_the_recall_command(gateway, ana, cli):
    talk(ana, "one", "two", "walrus", "four")
    ana.patch("four", content={"statement": "[bold]four\x1b[2J"})
    (result,) = ana.results("walrus", limit=1)
    percentage = f"{round(result['score'] * 100)}%"

    def recall(*flags):
        return cli("recall", "walrus", "-n", 1, "--subject", "ana", "--tenant", "acme", *at(gateway), *flags).stdout

    def rows(*flags):
        return [" ".join(line.split()) for line in recall(*flags).splitlines()[1:]]

    assert rows() == [f"walrus {percentage} walrus"]
    assert rows("--turns", 1) == ["two before two", *rows(), "four after [bold]four\\x1b[2J"]
    assert rows("--explain")[1] == f"why {result['explanation']}"
    assert json.loads(recall("--json")) == [result]
    (fuller,) = json.loads(recall("--json", "--turns", 1))
    assert fuller.keys() - result.keys() == {"before", "after", "score_parts"}
