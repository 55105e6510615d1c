"""The graph's own database."""

import asyncio
import sqlite3
import stat
from contextlib import closing

import pytest

from memwarden_adapters import AdapterContext, AdapterUnavailable
from memwarden_adapters.graph import GraphAdapter

from ..support.agents import in_parallel
from ..support.servers import eventually
from .memories import fact, ids, near, relationship, walk


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def opened(tmp_path, name="graph.db"):
    return GraphAdapter.open(AdapterContext(data_dir=tmp_path, location=tmp_path / name))


def test_the_first_format_is_pinned(gateway, ana):
    ana.write_many([relationship(ana, "r", "Ana's CAFÉ", "in", "北京", derived_from=["s"])])
    gateway.stop()
    path = gateway.data_dir / "graph.db"
    columns = """SELECT t.name, group_concat(c.name, ' ') FROM sqlite_master t, pragma_table_info(t.name) c
                 WHERE t.type = 'table' GROUP BY t.name"""
    assert dict(sql(path, columns)) == {
        "content_blocks": "id partition is_sealed records total_length",
        "content_postings": "block_id term entries",
        "content_records": "id partition key block_id memory_id length sequence counts body",
        "graph_nodes": "partition node key",
    }
    assert {row[0] for row in sql(path, "SELECT node FROM graph_nodes")} == {
        "is:r",
        "to:s",
        "of:ana s cafe",
        "of:北 京",
    }
    assert (sql(path, "PRAGMA user_version"), stat.S_IMODE(path.stat().st_mode)) == ([(1,)], 0o600)
    gateway.start()


def test_a_foreign_or_later_database_is_refused_and_left_alone(tmp_path):
    asyncio.run(opened(tmp_path, "later").close())
    sql(tmp_path / "later", "PRAGMA user_version = 2")
    sql(tmp_path / "foreign", "CREATE TABLE memories (id)")
    (tmp_path / "text").write_text("not a database " * 20)
    for name, message in [("later", "later Memwarden"), ("foreign", "not a Memwarden graph"), ("text", "Cannot open")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(AdapterUnavailable, match=message):
            opened(tmp_path, name)
        assert (tmp_path / name).read_bytes() == before


def test_a_mistyped_path_is_not_taken_for_an_empty_graph(gateway, ana):
    ana.write()
    # As after a restore, which brings back only the graph.
    (gateway.data_dir / "graph.used").unlink()
    gateway.restart()
    with pytest.raises(AdapterUnavailable, match="--graph-db-path"):
        opened(gateway.data_dir, "grpah.db")
    assert not list(gateway.data_dir.glob("grpah*"))


def test_a_purge_leaves_no_entity_in_any_file(gateway, ana):
    ana.write_many([relationship(ana, f"r{n}", "Ana", "knows", "Zymurgist" if n == 7 else f"P{n}") for n in range(99)])
    assert gateway.files_holding("of:zymurgist")
    ana.end("purge", "r7")
    eventually(lambda: not gateway.files_holding("ymurgist"))


def test_a_damaged_neighbor_is_named_and_the_rest_are_found(gateway, ana):
    ana.write_many([relationship(ana, "boss", "Ana", "manager", "Bo"), fact(ana, "a", "Bo"), fact(ana, "bad", "Bo")])
    sql(gateway.data_dir / "graph.db", "UPDATE content_records SET body = '{' WHERE memory_id = 'bad'")
    assert (ids(ana, "manager"), near(ana, memory_id="boss")) == (["boss", "a"], {"a": 1})
    for reply in (ana.call("search", query="manager"), walk(ana, memory_id="boss")):
        (failure,) = reply.data["partial_failure"]["failed_backends"]
        assert "'bad'" in failure["message"]
    assert walk(ana, memory_id="bad").refusal == (502, "damaged_record")


def test_an_edge_that_only_the_backend_claims_is_not_believed(gateway, ana):
    ana.write_many([relationship(ana, "boss", "Ana", "manager", "Bo"), fact(ana, "other", "Tea")])
    sql(gateway.data_dir / "graph.db", "UPDATE graph_nodes SET node = 'of:bo' WHERE node = 'is:other'")
    assert ids(ana, "manager") == ["boss"]


def test_two_processes_share_one_graph(start_process, tmp_path):
    flags = ("--adapter", "graph", "--graph-db-path", tmp_path / "elsewhere" / "g.db")
    agents = [gateway.agent() for gateway in in_parallel(lambda _: start_process(*flags), range(2))]

    def write_and_walk(n):
        agents[n % 2].write_many([relationship(agents[0], f"r{n}", f"P{n}", "joined", "Initech")])
        return near(agents[1 - n % 2], entity=f"P{n}")

    assert in_parallel(write_and_walk, range(30)) == [{f"r{n}": 1} for n in range(30)]
    assert len(near(agents[0], entity="Initech")) == 30
