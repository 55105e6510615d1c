"""The changes of one commit share the work of checking, and each is still judged for itself."""

import asyncio
import sqlite3
import threading
from functools import partial

import pytest

from memwarden_adapters.sql.database import Database
from memwarden_gateway.ledger.access import api_keys
from memwarden_gateway.ledger.checks import key_working, still_standing
from memwarden_gateway.ledger.commits import Change, Stale
from memwarden_gateway.ledger.memories import catalog, shelved


def outcomes(gateway, *changes):
    """Whether each change was applied, when all wait for the same commit."""

    async def together():
        return await asyncio.gather(*map(gateway.gateway.services.ledger.commit, changes), return_exceptions=True)

    return [{type(None): True, Stale: False}[type(outcome)] for outcome in gateway.run(together())]


def entry_of(gateway, memory_id):
    return gateway.run(gateway.gateway.services.ledger.read(partial(catalog.get, tenant="acme", memory_id=memory_id)))


def reading(entry, tenant="acme"):
    return Change(tenant, checks=[still_standing(tenant, [entry])])


def test_one_stale_read_among_many_is_the_only_one_dropped(start_gateway):
    gateway = start_gateway()
    ana = gateway.agent()
    kept, before = (entry_of(gateway, ana.write(text).id) for text in ("tea", "jazz"))
    ana.end("revoke", before.memory_id)
    after = entry_of(gateway, before.memory_id)
    assert outcomes(gateway, *map(reading, (kept, after, kept))) == [True, True, True]
    assert outcomes(gateway, *map(reading, (kept, before, kept))) == [True, False, True]
    assert outcomes(gateway, reading(before), reading(after)) == [False, True]
    assert outcomes(gateway, reading(after), reading(before)) == [True, False]
    assert outcomes(gateway, reading(kept), reading(kept, "globex")) == [True, False]


def test_a_read_is_judged_after_the_changes_ahead_of_it(start_gateway):
    gateway = start_gateway()
    entry = entry_of(gateway, gateway.agent().write().id)
    purge = Change("acme", steps=[lambda session, _: catalog.bury(session, entry, 99)])
    assert outcomes(gateway, reading(entry), purge, reading(entry)) == [True, True, False]


def test_a_changed_partition_stops_only_the_search_whose_result_changed(start_gateway):
    gateway = start_gateway()
    ana = gateway.agent()
    entries = [entry_of(gateway, ana.write(text).id) for text in ("tea", "jazz", "chess")]
    stamps = partial(shelved.stamps, tenant="acme", partitions=[*"abcdefghi", entries[0].partition])

    def searches():
        seen = gateway.run(gateway.gateway.services.ledger.read(stamps))
        assert list(seen) == [entries[0].partition]
        return [Change("acme", checks=[still_standing("acme", [entry], seen)]) for entry in entries]

    assert outcomes(gateway, *searches()) == [True, True, True]
    for ending in ("revoke", "purge"):
        waiting = searches()
        ana.end(ending, entries.pop().memory_id)
        assert outcomes(gateway, *waiting) == [True] * len(entries) + [False]


def test_a_key_that_lapses_within_a_commit_stops_only_its_later_uses(start_gateway):
    gateway = start_gateway()
    gateway.key("agent", expires_at=gateway.clock.text(60))
    ((key_id, expires_at),) = gateway.sql("SELECT key_id, expires_at FROM api_keys")
    in_time, late = (Change("acme", checks=[key_working("acme", key_id, expires_at + lag)]) for lag in (-1, 0))
    assert outcomes(gateway, in_time, late, in_time) == [True, False, True]
    revoke = Change("acme", steps=[lambda session, _: api_keys.revoke(session, "acme", key_id, 0)])
    assert outcomes(gateway, in_time, revoke, in_time) == [True, True, False]


def test_a_read_sees_nothing_uncommitted_and_does_not_wait_for_the_write_thread(tmp_path):
    database, may_go_on = Database(tmp_path / "store.db"), threading.Event()

    def sql(statement):
        return lambda session: session._connection.execute(statement).fetchall()

    async def scenario():
        async with database.transaction():
            await database.write(sql("CREATE TABLE notes (note)"))
        async with database.transaction():
            await database.write(sql("INSERT INTO notes VALUES (1)"))
            assert await database.read(sql("SELECT * FROM notes")) == []
            slow = asyncio.ensure_future(database.write(lambda _: may_go_on.wait(30), heavy=True))
            await asyncio.sleep(0)
            assert await database.read(sql("SELECT * FROM notes")) == []
            may_go_on.set()
            assert await slow
        assert await database.read(sql("SELECT * FROM notes")) == [(1,)]
        with pytest.raises(sqlite3.OperationalError, match="no such table"):
            async with database.transaction():
                await database.write(sql("DELETE FROM notes"))
                await database.write(sql("SELECT * FROM nowhere"), heavy=True)
        assert await database.read(sql("SELECT * FROM notes")) == [(1,)]

    try:
        asyncio.run(scenario())
    finally:
        database.close()
