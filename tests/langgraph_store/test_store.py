import os

os.environ.update(LANGSMITH_TRACING="false", LANGCHAIN_TRACING_V2="false", LANGSMITH_ENDPOINT="http://127.0.0.1:9")

import asyncio
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore

from memwarden import ConflictUnresolvedError, MGPClient, PolicyContextBuilder
from memwarden.langgraph import MemwardenStore, NotAsWrittenError, _items, _records
from memwarden_gateway.clock import system_clock

ANA, BO = ("notes", "ana"), ("notes", "bo")
CALLER = PolicyContextBuilder("assistant", subject_id="ana", tenant_id="acme")


@pytest.fixture
def server(start_gateway):
    return start_gateway()


@pytest.fixture
def client(server):
    with MGPClient(server.url) as client:
        yield client


@pytest.fixture
def store(client):
    return MemwardenStore(client, agent="assistant", tenant="acme", subject=1)


def only_memory(client):
    [memory] = client.export_memories(CALLER.build("read")).data.memories
    return memory


class State(TypedDict):
    user: str
    said: str
    known: list[str]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_graph_remembers_across_threads(store, is_async):
    def node(state, *, store):
        known = store.search(("notes", state["user"]), query=state["said"])
        store.put(("notes", state["user"]), state["said"], {"text": state["said"]})
        return {"known": [item.value["text"] for item in known]}

    async def anode(state, *, store):
        known = await store.asearch(("notes", state["user"]), query=state["said"])
        await store.aput(("notes", state["user"]), state["said"], {"text": state["said"]})
        return {"known": [item.value["text"] for item in known]}

    builder = StateGraph(State).add_node("talk", anode if is_async else node).add_edge(START, "talk")
    graph = builder.compile(store=store, checkpointer=InMemorySaver())

    def say(thread, user, said):
        arguments = {"user": user, "said": said}, {"configurable": {"thread_id": thread}}
        return (asyncio.run(graph.ainvoke(*arguments)) if is_async else graph.invoke(*arguments))["known"]

    assert say("1", "ana", "I drink green tea") == []
    assert say("2", "ana", "Which tea?") == ["I drink green tea"]
    assert say("3", "bo", "Which tea?") == []


def test_it_agrees_with_the_in_memory_store(client, monkeypatch):
    monkeypatch.setattr(_items, "PAGE", 5)
    ours, theirs = MemwardenStore(client, agent="assistant", subject="ana"), InMemoryStore()
    pick = random.Random(7).choice
    namespaces = [("a",), ("ab",), ("a", "b"), ("a", "b", "c"), ("é", "b")]
    filters = [None, {"n": 1}, {"tags": ["x"]}, {"in": {"n": {"$gt": 0, "$lt": 3}}}, {"absent": None}]
    filters += [{"n": {name: 2}} for name in ("$eq", "$ne", "$gt", "$gte", "$lt", "$lte")]

    def plain(items):
        return [item and (item.namespace, item.key, item.value) for item in items]

    def some_op():
        value = {"n": pick(range(4)), "tags": pick([[], ["x"]]), "in": {"n": pick(range(4))}}
        place = pick(namespaces), pick("kl")
        return pick([GetOp(*place), PutOp(*place, None), PutOp(*place, value), PutOp(*place, value, index=False)])

    for wanted in filters * 3:
        ops = [some_op() for _ in range(5)]
        assert plain(ours.batch(ops)) == plain(theirs.batch(ops))
        prefix, offset = pick([(), (), *namespaces]), pick([0, 0, 1])
        expected = sorted(plain(theirs.search(prefix, filter=wanted, limit=99)))
        assert plain(ours.search(prefix, filter=wanted, limit=4, offset=offset)) == expected[offset : offset + 4]
        # InMemoryStore goes on listing a namespace that is empty.
        live = InMemoryStore()
        live.batch([PutOp(*each) for each in plain(theirs.search((), limit=99))])
        asked = {"prefix": pick([None, ("a",), ("*", "b")]), "suffix": pick([None, ("b",), ("b", "*")])}
        asked |= {"max_depth": pick([None, 1, 2]), "offset": offset}
        assert ours.list_namespaces(**asked) == live.list_namespaces(**asked)


@pytest.mark.parametrize("index", [None, False])
def test_json_round_trips(store, client, index):
    namespace, key = (*ANA, "名/前 " * 500), "a.b/\U0001f600" * 500
    for value in ({}, {"": None, "a.b": [1.5, True, 2**70, {"x": None}], "statement": 3}, {"a": 1}):
        store.put(namespace, key, value, index=index)
        assert store.get(namespace, key).value == value
        assert [(item.namespace, item.key, item.value) for item in store.search(ANA)] == [(namespace, key, value)]
    assert "ana" not in only_memory(client).memory_id


@pytest.mark.parametrize("value", [{1: "a"}, {"a": float("nan")}])
def test_a_bad_value_stops_its_batch(store, value):
    with pytest.raises(ValueError):
        store.batch([PutOp(ANA, "good", {}), PutOp(ANA, "bad", value)])
    assert store.search(ANA) == []


def test_index_says_what_a_query_finds(store):
    for key, index in {"all": None, "none": False, "title": ["title"]}.items():
        store.put(ANA, key, {"title": "tea", "body": "oolong"}, index=index)
    assert {item.key for item in store.search(ANA, query="tea")} == {"all", "title"}
    assert [item.key for item in store.search(ANA, query="oolong")] == ["all"]
    assert len(store.search(ANA, query="tea", offset=1)) == 1


def test_the_subject_is_never_guessed(store, client):
    by_last_label = MemwardenStore(client, agent="assistant", subject=lambda namespace: namespace[-1])
    for call in (
        lambda: store.search(("notes",)),
        lambda: store.put(("notes",), "k", {}),
        lambda: store.list_namespaces(prefix=("notes", "*")),
        store.list_namespaces,
        lambda: by_last_label.put(ANA, "k", {}),
    ):
        with pytest.raises(InvalidNamespaceError):
            call()


def test_parallel_puts_leave_one_item(store):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: store.put(ANA, "k", {"n": n, str(n): n}), range(16)))
    [item] = store.search(ANA)
    assert item.value == {"n": item.value["n"], str(item.value["n"]): item.value["n"]}


def test_erasure_takes_one_subjects_items(store, server):
    store.batch([PutOp(ANA, "k", {"n": 1}), PutOp(BO, "k", {"n": 2})])
    with MGPClient(server.url, api_key=(server.data_dir / "admin.key").read_text().strip()) as admin:
        admin.erase_subject(CALLER.build("purge"), {"kind": "user", "id": "ana"})
    assert (store.get(ANA, "k"), store.search(ANA), store.get(BO, "k").value) == (None, [], {"n": 2})


def test_a_screened_value_is_not_passed_off(store):
    value = {"text": "use ghp_" + "a1B2c3D4e5F6" * 3}
    for call in (lambda: store.put(ANA, "k", value), lambda: store.get(ANA, "k")):
        with pytest.raises(NotAsWrittenError, match="credentials replaced"):
            call()
    with pytest.warns(UserWarning, match="left out"):
        assert store.search(ANA) == []
    store.put(ANA, "k", {"text": "clean"})
    assert store.get(ANA, "k").value == {"text": "clean"}


def test_a_masked_value_is_not_passed_off(store, client):
    store.put(ANA, "k", {"text": "tea"})
    client.update_memory(CALLER.build("update"), only_memory(client).memory_id, {"sensitivity": "confidential"})
    with pytest.raises(NotAsWrittenError, match="redacted"):
        store.get(ANA, "k")
    with pytest.warns(UserWarning, match="redacted"):
        assert store.search(ANA) == []


def test_a_put_does_not_undo_a_revocation(store, client):
    store.put(ANA, "k", {})
    client.revoke_memory(CALLER.build("revoke"), only_memory(client).memory_id)
    assert store.get(ANA, "k") is None
    with pytest.raises(ConflictUnresolvedError):
        store.put(ANA, "k", {})


def test_reads_refresh_a_ttl(store, server, monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls, tz=UTC):
            return datetime.fromisoformat(server.clock.text())

    def wait(minutes):
        server.clock.advance(minutes * 60)

    monkeypatch.setattr(_records, "datetime", Later)
    store.batch([PutOp(ANA, key, {}, ttl=10) for key in ("read", "unread")])
    for _ in range(3):
        wait(6)
        assert store.get(ANA, "read")
    assert [item.key for item in store.search(ANA)] == ["read"]
    wait(6)
    assert store.get(ANA, "read", refresh_ttl=False)
    wait(6)
    assert store.get(ANA, "read") is None
    store.put(ANA, "read", {"again": True})
    wait(60)
    assert store.get(ANA, "read").value == {"again": True}


def test_a_held_put_is_not_passed_off(start_gateway, tmp_path):
    (policy := tmp_path / "policy.cedar").write_text(
        'permit (principal, action, resource); permit (principal, action == Action::"propose", resource);'
        'forbid (principal, action == Action::"write", resource);'
    )
    with MGPClient(start_gateway(policy=policy).url) as client:
        store = MemwardenStore(client, agent="assistant", subject="ana")
        with pytest.raises(NotAsWrittenError, match="held for review"):
            store.put(ANA, "k", {})
        assert store.get(ANA, "k") is None


def test_a_late_refresh_does_not_undo_a_put(store, client, server, monkeypatch):
    server.clock.now = system_clock()
    store.put(ANA, "k", {"n": 1}, ttl=10)
    stale = only_memory(client).to_wire()
    server.clock.now = system_clock()
    store.put(ANA, "k", {"n": 2})
    monkeypatch.setattr(_items, "refreshed", lambda memory: {**stale, "backend_ref": {}})
    _items.Items(client, CALLER).refresh(stale)
    assert store.get(ANA, "k", refresh_ttl=False).value == {"n": 2}


def test_a_filter_reaches_past_a_querys_first_page(store, monkeypatch):
    monkeypatch.setattr(_items, "PAGE", 2)
    store.batch([PutOp(ANA, str(n), {"text": "tea", "n": n}) for n in range(9)])
    assert sorted(item.key for item in store.search(ANA, query="tea", filter={"n": {"$ne": 4}})) == list("01235678")
