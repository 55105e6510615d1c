"""Sync is a change feed: a replica that follows it ends up as the source is."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from ..support.adapters import each_ledger, every_adapter
from ..support.agents import in_parallel
from .helpers import UPSERT, ids, statements, states

pytestmark = each_ledger


def test_an_empty_feed_has_a_cursor_and_changes_follow_in_commit_order(ana):
    nothing, cursor = ana.synced()
    first, second = ana.write(memory_id="z").id, ana.write(memory_id="a").id
    changed, cursor = ana.synced(cursor)
    assert (nothing, ids(changed)) == ([], [first, second])
    assert ana.synced(cursor)[0] == []
    ana.patch(second, confidence=0.1), ana.patch(first, confidence=0.2)
    assert ids(ana.synced(cursor, limit=1)[0]) == [second, first]


@every_adapter
def test_a_replica_hears_of_every_ending_and_of_no_text(ana, bo, admin):
    for verb in ("revoke", "delete", "purge"):
        ana.write("secret text", memory_id=verb)
    cursors = {caller: caller.synced()[1] for caller in (ana, bo, admin)}
    for verb in ("revoke", "delete", "purge"):
        ana.end(verb, verb)
    for caller in (ana, admin):
        changed, _ = caller.synced(cursors[caller], include_inactive=True, limit=1)
        assert states(changed) == [("revoke", "revoked"), ("delete", "deleted"), ("purge", "purged")]
        assert "secret" not in json.dumps(changed)
    assert ana.synced(cursors[ana])[0] == bo.synced(cursors[bo], include_inactive=True)[0] == []


def test_a_purge_of_an_id_comes_before_its_new_memory_even_in_one_commit(ana):
    for name in "ab":
        ana.write("old", memory_id=name)
    _, cursor = ana.synced()
    gone = {"backend_ref": {"mgp_state": "purged"}}
    ana.load([ana.memory(memory_id="a", **gone), ana.memory("new", memory_id="a"), ana.memory(memory_id="b", **gone)])
    for limit in (1, 2, 9):
        changed, _ = ana.synced(cursor, include_inactive=True, limit=limit)
        assert states(changed) == [("a", "purged"), ("b", "purged"), ("a", "active")]


def test_a_memory_that_stops_being_shared_is_gone_for_the_others(ana, bo, admin):
    memory_id = ana.write(scope="org").id
    cursors = {caller: caller.synced()[1] for caller in (ana, bo, admin)}
    ana.patch(memory_id, scope="user")
    heard = [states(caller.synced(cursor, include_inactive=True)[0]) for caller, cursor in cursors.items()]
    assert heard == [[(memory_id, "active")], [(memory_id, "purged")], [(memory_id, "active")]]
    assert ana.write(derived_from=[memory_id]).status == 200


@pytest.mark.parametrize("scope", ["user", "org"])
def test_a_memory_that_becomes_bound_is_gone_for_other_sessions(gateway, admin, scope):
    here, elsewhere = gateway.agent(session_id="s1"), gateway.agent(session_id="s2")
    memory_id = here.write(scope=scope).id
    cursors = {caller: caller.synced()[1] for caller in (here, elsewhere, admin)}
    here.patch(memory_id, scope="user", retention_policy="session_bound")
    heard = [states(caller.synced(cursor, include_inactive=True)[0]) for caller, cursor in cursors.items()]
    assert heard == [[(memory_id, "active")], [(memory_id, "purged")], [(memory_id, "active")]]
    assert (here.found("tea"), elsewhere.found("tea")) == (["Ana likes tea"], [])


def test_nothing_is_skipped_under_concurrent_writers(ana):
    def write_then_change(number):
        ana.patch(ana.write("first", memory_id=f"m{number}").id, content={"statement": "second"})

    replica, cursor = {}, None
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(in_parallel, write_then_change, range(60), 8)
        while True:
            was_done = writing.done()
            changed, cursor = ana.synced(cursor, limit=7)
            replica |= dict(zip(ids(changed), statements(changed), strict=True))
            if was_done:
                break
    assert replica == {f"m{number}": "second" for number in range(60)}


def test_a_replica_that_imports_the_feed_converges(gateway, start_gateway):
    source, replica, chance = gateway.admin(), start_gateway().admin(), random.Random(7)
    ana, cursor = gateway.agent(), None
    for turn in range(150):
        gateway.clock.advance(2)
        name, verb = f"m{chance.randrange(12)}", chance.choice(["write"] * 4 + ["patch", "expire", "revoke", "purge"])
        if verb == "write":
            slot = {"fact_key": f"k{chance.randrange(3)}"} if chance.random() < 0.4 else {}
            ana.write(f"text {turn}", memory_id=name, content=slot, created_at=gateway.clock.text())
        elif verb == "patch":
            ana.patch(name, content={"statement": f"patched {turn}"})
        else:
            ana.end(verb, name)
        if turn % 10 == 9:
            changed, cursor = source.synced(cursor, include_inactive=True)
            replica.gateway.clock.now = gateway.clock.now
            for _ in range(2 if changed else 0):
                assert replica.load(changed, UPSERT).status == 200
            ours, theirs = (side.exported(include_inactive=True) for side in (source, replica))
            assert sorted(states(ours)) == sorted(states(theirs))
            assert sorted(statements(source.exported())) == sorted(statements(replica.exported()))


def test_a_cursor_from_after_a_restored_backup_is_refused(start_gateway, tmp_path):
    gateway = start_gateway()
    ana = gateway.agent()
    ana.write()
    _, early = ana.synced()
    gateway.stop()
    shutil.copytree(gateway.data_dir, tmp_path / "copy")
    gateway.start()
    ana.write()
    _, late = ana.synced()
    restored = start_gateway(tmp_path / "copy").agent()
    written = [restored.write().id for _ in range(4)]
    assert "no longer has" in restored.call("sync", cursor=late).error["message"]
    assert ids(restored.synced(early)[0]) == written
