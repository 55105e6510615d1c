"""The cached partitions must never answer differently from ones that were just loaded."""

import asyncio
import random

import pytest

from memwarden import MGPClient
from memwarden_adapters.memory import MemoryAdapter
from memwarden_gateway.policy.cedar import DEFAULT_POLICY, CedarPolicy
from memwarden_gateway.policy.hook import denial

from ..erasure.helpers import erase
from ..support.agents import user

WORDS = ["tea", "walrus", "piano", "garden", "order-7"]


def cache_of(gateway):
    return gateway.gateway.services.shelves.cache


def ranking(agent, query, **payload):
    results = agent.results(query, limit=100, **payload)
    return [
        (result["memory"]["memory_id"], pytest.approx(result["score"]), result["return_mode"]) for result in results
    ]


def turn(agent, statement, second, **fields):
    return agent.memory(statement, type="episodic_event", created_at=f"2030-01-01T00:00:{second:02}Z", **fields)


@pytest.mark.parametrize("adapter", ["sqlite", "postgres"])
def test_a_cache_follows_whatever_another_gateway_changes(start_gateway, adapter):
    writer = start_gateway(adapter=adapter)
    warm, cold = (start_gateway(writer.data_dir, adapter=adapter, clock=writer.clock) for _ in range(2))
    chance, ana, ids = random.Random(5), writer.agent(session_id="s1"), []

    def text():
        return " ".join(chance.sample(WORDS, 2)) + f" n{chance.random()}"

    def write():
        extra = [{}, {}, {"scope": "org"}, {"ttl_seconds": 3}, {"retention_policy": "session_bound"}]
        extra.append({"valid_from": writer.clock.text(2)})
        ids.extend(ana.write_many([turn(ana, text(), 0, **chance.choice(extra)) for _ in range(2)]))

    changes = [
        write,
        write,
        lambda: writer.clock.advance(1),
        lambda: ana.patch(chance.choice(ids), content={"statement": text()}),
        lambda: ana.patch(chance.choice(ids), scope="org"),
        lambda: ana.patch(chance.choice(ids), scope="user"),
        lambda: ana.patch(chance.choice(ids), sensitivity="confidential"),
        lambda: ana.end(chance.choice(["expire", "revoke", "delete", "purge"]), chance.choice(ids)),
    ]
    write()
    found = 0
    for _ in range(60):
        chance.choice(changes)()
        cache_of(cold).clear()
        query, session = chance.choice(WORDS), chance.choice(["s1", "s2"])
        payload = chance.choice(
            [{}, {"scope": "user"}, {"intent": {"query_text": query, "time_scope": {"include_expired": True}}}]
        )
        expected = ranking(cold.agent(session_id=session), query, **payload)
        assert ranking(warm.agent(session_id=session), query, **payload) == expected
        found += len(expected)
    assert found > 100


def test_a_memory_that_becomes_shared_is_found_once(start_gateway):
    ana = start_gateway().agent()
    moved, _ = ana.write_many([ana.memory("green tea"), ana.memory("cake")])
    before = ranking(ana, "tea")
    assert ana.patch(moved, scope="org").status == 200
    assert (ranking(ana, "tea"), ranking(ana, "tea", scope="user")) == (before, [])


def test_erasing_a_session_unbinds_what_a_cache_holds(start_gateway):
    gateway = start_gateway()
    ana = gateway.agent(session_id="session-4711")
    ana.write("green tea", retention_policy="session_bound")
    assert ana.found("tea") == ["green tea"]
    assert erase(gateway.admin(), {"kind": "session", "id": "session-4711"}).status == 200
    warm = ana.found("tea")
    cache_of(gateway).clear()
    assert warm == ana.found("tea") == []


class OmitsMail:
    version = "omits-mail"

    def decide(self, request):
        if request.question == "view" and request.memory.creator == "mailer":
            return CedarPolicy("forbid (principal, action, resource);").decide(request)
        return CedarPolicy().decide(request)


OMITS_MAIL = f"""{DEFAULT_POLICY}
forbid (principal, action, resource is Memory) when {{ resource.creator == Agent::"mailer" }}
unless {{ action == Action::"write" }};
"""


@pytest.mark.parametrize("make_hook", [OmitsMail, lambda: CedarPolicy(OMITS_MAIL)])
def test_a_turn_that_policy_omits_is_as_if_absent(start_gateway, make_hook):
    gateway = start_gateway(hook=make_hook())
    ana, mailer = gateway.agent(), gateway.agent(name="mailer")
    ana.write_many([turn(ana, "we had tea", 0), turn(ana, "it was late", 10), turn(ana, "then cake", 20)])
    before = ranking(ana, "tea cake")
    mailer.write_many([turn(mailer, f"tea with a walrus {n}", n) for n in (1, 2, 3, 11)])
    assert (ranking(ana, "tea cake"), ana.found("walrus")) == (before, [])


@pytest.mark.parametrize("sensitivity", ["confidential", "restricted"])
def test_a_redacted_turn_lends_nothing_to_its_neighbours(start_gateway, sensitivity):
    ana = start_gateway().agent()
    secret = turn(ana, "a walrus", 1, sensitivity=sensitivity)
    ana.write_many([turn(ana, "good morning", 0), secret, turn(ana, "good night", 2)])
    assert [found[0] for found in ranking(ana, "walrus")] == [secret["memory_id"]]
    assert secret["memory_id"] not in [found[0] for found in ranking(ana, "morning")]


class Watched(MemoryAdapter):
    def __init__(self):
        super().__init__()
        self.fetched, self.lost, self.gate = 0, set(), None

    async def fetch(self, partition, handles):
        if self.gate:
            await self.gate.wait()
        self.fetched += len(handles)
        bodies = await super().fetch(partition, handles)
        return {handle: body for handle, body in bodies.items() if not any(text in body for text in self.lost)}


def test_after_a_change_only_the_change_is_read(start_gateway):
    ana = start_gateway(backend=(backend := Watched())).agent()
    ids = ana.write_many([ana.memory(f"note {n}") for n in range(30)])
    ana.found("walrus")
    ana.write("a new note")
    ana.end("purge", ids[0])
    backend.fetched = 0
    assert (ana.found("walrus"), backend.fetched) == ([], 1)


def test_a_memory_that_cannot_be_read_is_reported_until_it_can(start_gateway):
    ana = start_gateway(backend=(backend := Watched())).agent()
    lost, _ = ana.write_many([ana.memory("walrus tea"), ana.memory("green tea")])
    backend.lost.add("walrus")
    page = ana.call("search", query="tea").data
    assert len(page["results"]) == 1
    assert [lost in each["message"] for each in page["partial_failure"]["failed_backends"]] == [True]
    backend.lost.clear()
    page = ana.call("search", query="tea").data
    assert (len(page["results"]), "partial_failure" in page) == (2, False)


def test_loading_outlives_the_search_that_timed_out(start_gateway):
    gateway = start_gateway(backend=(backend := Watched()))
    ana = gateway.agent()
    ana.write_many([ana.memory(f"note {n}") for n in range(5)])
    backend.gate = asyncio.Event()
    for _ in range(2):
        late = ana.call("search", query="walrus", timeout_ms=20)
        assert (late.refusal, late.error["details"]["retryable"]) == ((502, "timeout"), True)

    async def open_gate():
        backend.gate.set()

    gateway.run(open_gate())
    assert (ana.found("walrus"), backend.fetched) == ([], 5)


def test_the_cache_stays_within_its_budget_and_loses_nothing(start_gateway):
    gateway = start_gateway(search_cache_mb=1)
    agents = [gateway.agent(f"user-{n}") for n in range(12)]
    for agent in agents:
        agent.write("filler " * 20_000 + "walrus")
    assert [len(agent.results("walrus")) for agent in agents * 2] == [1] * 24
    assert 2**19 < sum(kept.nbytes for kept in cache_of(gateway).values()) <= 2**20


def test_a_partition_of_several_steps_is_loaded_whole(start_gateway):
    ana = start_gateway().agent()
    ana.load([ana.memory(f"tea {n}") for n in range(1100)])
    ana.write_many([ana.memory(f"more tea {n}") for n in range(20)])
    pages = list(ana.pages("search", query="tea", limit=1000))
    assert len({result["memory"]["memory_id"] for page in pages for result in page["results"]}) == 1120


@pytest.mark.parametrize("parts", [3, 9, 15_000])
def test_a_phrase_of_any_length_is_found_where_it_stands_whole(start_gateway, parts):
    ana = start_gateway().agent()
    texts = ["x " + "0 " * (parts - 1), "y " + "0 " * 200_000, "z " + "0 " * parts, "0"]
    _, often, once, _ = ana.write_many([ana.memory(text) for text in texts])
    assert {found[0] for found in ranking(ana, "-".join("0" * parts))} == {often, once}


def test_a_long_query_reports_the_terms_that_matched(start_gateway):
    ana = start_gateway().agent()
    ana.write("w3 and order-7, but 8 order")
    query = " ".join([*(f"w{n}" for n in range(100)), "order-7", "order-8"])
    assert ana.results(query)[0]["matched_terms"] == ["w3", "order-7"]


class NotesSubjects:
    version = "notes-subjects"

    def __init__(self):
        self.asked, self._policy = [], CedarPolicy()

    def decide(self, request):
        if request.question == "view":
            self.asked.append(request.memory.subject_id)
            if request.memory.subject_id == "vip":
                return denial("policy_denied", [])
        return self._policy.decide(request)


def shared(agent, subject, statement, second=0, **fields):
    return turn(agent, statement, second, scope="org", subject=user(subject), **fields)


def test_policy_is_not_asked_about_every_one_of_many_subjects(start_gateway):
    gateway = start_gateway(hook=(hook := NotesSubjects()))
    ana = gateway.agent()
    crowd = [shared(ana, f"user-{n}", f"note {n}") for n in range(300)]
    vip = [shared(ana, "vip", "a walrus"), shared(ana, "vip", "a secret walrus", 1, sensitivity="restricted")]
    assert gateway.admin().load([*crowd, *vip, shared(ana, "bo", "the walrus")]).status == 200
    hook.asked.clear()
    assert ana.found("walrus") == ["the walrus"]
    assert sorted(hook.asked) == ["bo", "vip", "vip"]


def test_an_erased_subject_leaves_the_shelf(start_gateway):
    gateway = start_gateway(hook=(hook := NotesSubjects()))
    ana = gateway.agent()
    gateway.admin().load([shared(ana, name, f"tea {n}") for n, name in enumerate(("wilhelmina", "vip", "bo"))])
    assert len(ana.found("tea")) == 2
    erase(gateway.admin(), "wilhelmina")
    hook.asked.clear()
    assert (ana.found("tea"), set(hook.asked)) == (["tea 2"], {"vip", "bo"})


def test_episodes_remembered_without_a_session_are_no_conversation(start_gateway):
    with MGPClient(start_gateway().url) as client:
        for session, expected in ((None, 1), ("s1", 3)):
            ana = client.bind(agent="assistant", subject=f"ana-{session}", session_id=session)
            for text in ("Went to the dentist", "Bought a bicycle", "Filed the tax return"):
                ana.remember(text, type="episodic_event")
            assert len(ana.recall("bicycle")) == expected


def test_a_redacted_result_does_not_say_what_its_score_came_from(start_gateway):
    ana = start_gateway().agent()
    ana.write_many([ana.memory("green tea"), ana.memory("black tea", sensitivity="confidential")])
    results = ana.call("ext/search", query="tea").data["results"]
    assert {each["return_mode"]: list(each["score_parts"]) for each in results} == {"raw": ["words"], "masked": []}
