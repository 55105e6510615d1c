"""A replica that follows the documented recipe never sticks, and ends up equal to its source."""

import pytest

from memwarden_gateway.ledger.memories import catalog

from .helpers import UPSERT, by_id, ids, outcome, start_task, statements


class Replica:
    def __init__(self, source, target):
        self.source, self.target, self.cursor = source, target, None

    def follow(self):
        self.target.clock.now = self.source.clock.now
        for page in self.source.admin().pages("sync", include_inactive=True, limit=1, **(self.cursor or {})):
            self.cursor = {"cursor": page["cursor"]}
            assert not page["memories"] or self.target.admin().load(page["memories"], UPSERT).data
        assert by_id(self.target.admin().exported()) == by_id(self.source.admin().exported())


@pytest.fixture
def source(start_gateway):
    return start_gateway()


@pytest.fixture
def replica(source, start_gateway):
    return Replica(source, start_gateway())


@pytest.mark.parametrize(
    ("fields", "patch"),
    [
        ({"ttl_seconds": 60}, {"ttl_seconds": 600}),
        ({}, {"retention_policy": "session_bound"}),
        ({"extensions": {"memwarden:source_priority": 5}}, {"extensions": {"memwarden:source_priority": 1}}),
        ({"sensitivity": "restricted"}, {"sensitivity": "public"}),
    ],
)
def test_it_follows_any_patch(source, replica, fields, patch):
    source.agent().write(memory_id="a", **fields)
    replica.follow()
    assert source.admin(session_id="s1").patch("a", **patch).status == 200
    source.clock.advance(61)
    replica.follow()


def test_it_does_not_settle_conflicts_again(source, replica):
    ana = source.agent()
    ana.write("one", memory_id="a", content={"fact_key": "old"})
    replica.follow()
    ana.patch("a", content={"fact_key": "new"})
    ana.write("two", memory_id="b", content={"fact_key": "old"})
    ana.patch("a", confidence=1)
    replica.follow()
    assert ids(replica.target.agent().exported()) == ["a", "b"]


def test_it_takes_a_derivative_before_its_rewritten_source(source, replica):
    ana = source.agent()
    ana.write(memory_id="s")
    replica.follow()
    ana.end("purge", "s"), ana.write("new", memory_id="s"), ana.write(memory_id="d", derived_from=["s"])
    ana.patch("s", confidence=1)
    replica.follow()
    replica.target.agent().end("purge", "s")
    assert replica.target.agent().exported() == []


@pytest.mark.parametrize("hint", [None, UPSERT])
def test_citing_an_id_gives_its_writer_no_power_in_the_copy_either(source, replica, hint):
    source.agent("bo").write(memory_id="d", derived_from=["x"])
    source.agent().write(memory_id="x")
    replica.target.admin().load(source.admin().exported(), hint)
    replica.target.agent().end("purge", "x")
    assert ids(replica.target.admin().exported()) == ["d"]


def test_a_blank_says_that_it_is_one_until_the_memory_fills_it(source, replica):
    source.agent().end("revoke", source.agent().write("real").id)
    replica.follow()
    admin = replica.target.admin()
    assert admin.exported(include_inactive=True)[0]["backend_ref"]["policy_view"] == "metadata_only"
    whole = source.admin().exported(include_inactive=True)
    admin.load(whole)
    assert by_id(admin.exported(include_inactive=True)) == by_id(whole)
    assert admin.load([{**whole[0], "content": {"statement": "other"}}]).status == 409


def test_a_retry_after_an_unrelated_purge_undoes_nothing(source):
    ana = source.agent()
    ana.write(memory_id="x"), ana.write(memory_id="z")
    gone = [ana.memory(memory_id="x", backend_ref={"mgp_state": "purged"})]
    ana.load(gone, request_id="r1")
    ana.write("new", memory_id="x"), ana.end("purge", "z")
    assert ana.load(gone, request_id="r1").refusal == (409, "changed_since")
    assert statements(ana.exported()) == ["new"]


@pytest.mark.parametrize("order", [[["s", "d"]], [["s"], ["d"]], [["d"], ["s"]]])
def test_a_source_that_is_folded_keeps_its_derivatives(source, order):
    ana = source.agent()
    ana.write("same", memory_id="k")
    memories = {"s": ana.memory("same", memory_id="s"), "d": ana.memory("summary", memory_id="d", derived_from=["s"])}
    for names in order:
        ana.load([memories[name] for name in names], {"strategy": "dedupe"})
    ana.end("purge", "k")
    assert ana.exported() == []


def test_a_waiting_derivative_does_not_outlive_its_source(source):
    ana = source.agent()
    first = ana.memory("secret", memory_id="s")
    ana.load([first])
    task_id = start_task(ana, "import", memories=[first, ana.memory("secret too", derived_from=["s"])])
    ana.end("purge", "s"), ana.write("harmless", memory_id="s")
    assert outcome(ana, task_id)["error"]["details"]["reason"] == "source_purged"
    assert statements(ana.exported()) == ["harmless"]


def test_an_import_reads_a_slot_once(source, monkeypatch):
    reads, read = [], catalog.active_by
    monkeypatch.setattr(catalog, "active_by", lambda *arguments: reads.append(1) or read(*arguments))
    ana = source.agent()
    ana.load([ana.memory(content={"fact_key": "k", "fact_value": "v"}) for _ in range(50)])
    assert (len(ana.exported()), len(reads)) == (50, 2)


def test_it_follows_a_reinstatement_but_an_old_export_revives_nothing(source, replica):
    admin = source.admin()
    source.agent().write(memory_id="a")
    old = admin.exported()
    admin.end("revoke", "a")
    replica.follow()
    replica.target.admin().load(old, UPSERT)
    assert replica.target.admin().exported() == []
    source.clock.advance(1)
    assert admin.call("ext/reinstate", memory_id="a").status == 200
    replica.follow()
    assert ids(replica.target.agent().exported()) == ["a"]


def test_a_replica_keeps_a_citing_memory_that_its_source_spared(source, replica):
    source.agent("bo").write(memory_id="d", derived_from=["x"])
    for _ in range(2):
        source.agent().write(memory_id="x")
        source.agent("bo").patch("d", confidence=0.5)
        replica.follow()
        source.agent().end("purge", "x")
        replica.follow()
        assert ids(replica.target.admin().exported()) == ids(source.admin().exported()) == ["d"]
