"""Letta's traps, adoption and erasure, on a real server."""

import asyncio
import json

import pytest
from typer.testing import CliRunner

from memwarden import BackendError
from memwarden_adapters import AdapterContext
from memwarden_adapters.adoption import foreign_body
from memwarden_adapters.vendors.letta import LettaAdapter
from memwarden_compliance.adapters._driver import Driver
from memwarden_gateway.cli import app

from ...support.postgres import sql

pytestmark = pytest.mark.vendors


@pytest.fixture
def new_adapter(tmp_path, embedder, embedding_options):
    def new(options=embedding_options):
        return LettaAdapter.open(AdapterContext(data_dir=tmp_path, options=options, _embedder=embedder))

    return new


@pytest.fixture
def drive(new_adapter, owner):
    with asyncio.Runner() as runner:
        drivers = []
        yield lambda *options: drivers.append(Driver(new_adapter(*options), runner)) or drivers[-1]
        for driver in drivers:
            runner.run(driver.adapter.close())


@pytest.fixture
def store(drive):
    return drive()


@pytest.fixture
def their_archive(owner, letta):
    def make(*texts, name="theirs", embeds=True, agent=None, created_at=None):
        model = {"embedding_endpoint": letta.embeddings_url, "embedding_model": "local", "embedding_dim": 384}
        config = {"embedding_endpoint_type": "openai", **model} if embeds else None
        archive = owner.post("/v1/archives/", json={"name": name, "embedding_config": config}).json()["id"]
        passages = [{"text": text, "created_at": created_at} for text in texts]
        if embeds:
            owner.post(f"/v1/archives/{archive}/passages/batch", json={"passages": passages})
        for passage in () if embeds else passages:
            owner.post(f"/v1/archives/{archive}/passages", json=passage)
        if agent:
            owner.patch(f"/v1/agents/{agent}/archives/attach/{archive}")
        return archive

    return make


def new_agent(owner):
    model = {"model": "none", "model_endpoint_type": "openai", "context_window": 32000}
    return owner.post("/v1/agents/", json={"llm_config": model, "include_base_tools": False}).json()["id"]


def all_foreign(store, limit):
    pages = [store.run(store.adapter.foreign(None, limit))]
    while pages[-1].cursor:
        pages.append(store.run(store.adapter.foreign(pages[-1].cursor, limit)))
    assert max(len(page.records) for page in pages) <= limit
    return [record for page in pages for record in page.records]


def texts_in(letta):
    return sorted(text for (text,) in sql(letta.dsn, "SELECT text FROM archival_passages"))


def test_a_wrong_key_fails_the_check(drive, plain_options):
    store = drive(plain_options | {"api_key": "wrong"})
    with pytest.raises(BackendError, match="401"):
        store.run(store.adapter.check())


def test_scores_are_real_and_an_unrelated_query_finds_nothing(store):
    (car,) = store.add(store.record("Ana drives a red car"))
    (bike,) = store.add(store.record("Ana rides a motorbike to work", partition=store.other))
    hits = store.search("which automobile does Ana drive", partitions=[store.other, store.home])
    assert [hit.handle for hit in hits] == [car, bike] and 1 > hits[0].score > hits[1].score > 0.25
    assert store.found("quantum chromodynamics") == []


def test_the_cap_of_a_hundred_results_is_reported(store):
    store.add(*(store.record() for _ in range(101)))
    for limit, count, reasons in ((100, 100, []), (400, 100, ["over_limit"])):
        hits = store.run(store.adapter.search(request := store.request("tea", limit=limit)))
        assert (len(hits), [failure.details["reason"] for failure in request.failures]) == (count, reasons)


def test_a_nul_and_a_long_text_leave_the_body_whole(store):
    records = [store.record(text, body=json.dumps(text), memory_id="a\0b") for text in ("a\0b", "tea " * 5000)]
    handles = store.add(*records)
    assert store.fetch(handles) == {handle: record.body for handle, record in zip(handles, records, strict=True)}


def test_a_twin_goes_with_its_record(store, owner, letta):
    (handle,) = store.add(store.record("quokka"))
    passage = owner.post("/v1/passages/search", json={}).json()[0]["passage"]
    twin = {name: passage[name] for name in ("text", "metadata", "created_at")}
    owner.post(f"/v1/archives/{passage['archive_id']}/passages", json=twin)
    assert (texts_in(letta), store.found("quokka")) == (["quokka"] * 2, [handle])
    store.remove([handle])
    assert texts_in(letta) == []


def test_two_archives_with_one_name_are_both_read(drive, owner):
    first, second = drive(), drive()
    records = [first.record(), first.record()]
    (one,) = first.add(records[0])
    # As in a race, the second gateway does not see the first one's archive.
    owner.patch(path := f"/v1/archives/{one.partition('/')[0]}", json={"name": "unseen"})
    (two,) = second.add(records[1])
    owner.patch(path, json={"name": f"memwarden-{first.home}"})
    assert [archive["name"] for archive in owner.get("/v1/archives/").json()] == [f"memwarden-{first.home}"] * 2
    page = first.run(first.adapter.scan(first.home, None, 1))
    listed = [*page.records, *first.run(first.adapter.scan(first.home, page.cursor, 1)).records]
    assert sorted(first.found()) == sorted(stored.handle for stored in listed) == sorted([one, two])
    assert [second.run(second.adapter.find_handle(first.home, record.key)) for record in records] == [one, two]


def test_a_deleted_archive_is_made_again(store, owner):
    lost = store.add(store.record())
    owner.delete(f"/v1/archives/{lost[0].partition('/')[0]}")
    handles = store.add(store.record())
    assert list(store.fetch(lost + handles)) == store.found() == handles


def test_records_from_before_letta_had_a_model_are_still_found(drive, plain_options):
    before, after = drive(plain_options), drive()
    handles = before.add(before.record("Ana drives a car"))
    assert after.found("automobile", partitions=[before.home]) == handles


def test_others_passages_are_listed_found_and_removed_by_their_handles_alone(store, their_archive, owner, letta):
    agent = new_agent(owner)
    place = their_archive("Ana drives a car", "Ana likes tea", agent=agent)
    bare = their_archive("Bo sold his car", embeds=False)
    store.add(store.record("our own car"))
    listed = {record.text: record for record in all_foreign(store, 1)}
    assert {text: (record.owner, record.place) for text, record in listed.items()} == {
        "Ana drives a car": (agent, place),
        "Ana likes tea": (agent, place),
        "Bo sold his car": (None, bare),
    }
    for record in (listed["Ana drives a car"], listed["Bo sold his car"]):
        best = store.search("automobile", partitions=[store.other], adopted_places=[record.place])[0]
        assert (best.handle, best.memory_id) == (record.handle, record.memory_id)
        assert store.fetch([record.handle], store.other) == {record.handle: foreign_body(record.text)}
        store.remove([record.handle])
    assert len(store.found("automobile")) == 1
    assert texts_in(letta) == ["Ana likes tea", "our own car"]


@pytest.mark.parametrize("has_agent", [True, False])
def test_over_a_hundred_passages_with_one_time_are_all_listed(store, their_archive, owner, letta, has_agent):
    texts = sorted(f"note {number}" for number in range(105))
    their_archive(*texts, created_at="2030-01-01T00:00:00+00:00", agent=new_agent(owner) if has_agent else None)
    agents = sql(letta.dsn, "SELECT id FROM agents ORDER BY id")
    listed = all_foreign(store, 60)
    assert sorted(record.text for record in listed) == texts
    assert store.fetch([listed[-1].handle]) == {listed[-1].handle: foreign_body(listed[-1].text)}
    assert (sql(letta.dsn, "SELECT id FROM agents ORDER BY id"), texts_in(letta)) == (agents, texts)


@pytest.mark.parametrize("letta_searches", [True, False])
def test_adopted_passages_are_governed(
    start_gateway, new_adapter, plain_options, their_archive, owner, letta, letta_searches
):
    their_archive("Ana drives a car", "Ana likes tea")
    their_archive("Another agent's car", agent=new_agent(owner))
    gateway = start_gateway(adapter="letta", backend=new_adapter() if letta_searches else new_adapter(plain_options))
    ana = gateway.agent()
    assert ana.found("car") == []
    flags = ["--url", gateway.url, "--api-key", gateway.admin_key, "--tenant", "acme", "--unowned-subject", "ana"]
    done = CliRunner().invoke(app, ["adopt", *flags], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    (result,) = ana.results("car")
    assert result["consumable_text"] == "Ana drives a car"
    assert ana.end("purge", result["memory"]["memory_id"]).data["state"] == "purged"
    assert texts_in(letta) == ["Ana likes tea", "Another agent's car"]
