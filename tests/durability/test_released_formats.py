"""A store written by each earlier release opens whole."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from alembic import command
from alembic.config import Config

from memwarden_adapters.sql.postgres.database import PostgresDatabase
from memwarden_gateway.backup.archive import Manifest, pack
from memwarden_gateway.backup.restoring import restore
from memwarden_gateway.ledger import migrations
from memwarden_gateway.settings import Settings

from ..graph.memories import fact, modes, near
from ..history.test_versions import texts
from ..support.postgres import sql
from ..support.servers import eventually
from ..transfer.helpers import statements, states

FORMATS = Path(__file__).parent / "formats"
# It opens nothing but the store in 0008.sql.
AUDITORS_KEY = "mwk_6tipIhJD_WWNJZgPfZ5nGlc8J24iFRGoBRm1BJzguNo"


def load(dump, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(dump.read_text(encoding="utf-8"))


def unpacked(name, folder):
    shutil.copytree(FORMATS / name, folder)
    for dump in folder.rglob("*.sql"):
        load(dump, dump.with_suffix(""))
        dump.unlink()
    return folder


def copy_into_postgresql(path, dsn, revision):
    """The same rows, in the tables that the released migrations make there."""
    config = Config()
    config.set_main_option("script_location", str(Path(migrations.__file__).parent))
    with closing(PostgresDatabase(dsn)) as database, database.schema_connection() as config.attributes["connection"]:
        command.upgrade(config, revision)
    with closing(sqlite3.connect(path)) as source, psycopg.connect(dsn, options="-c search_path=memwarden") as target:
        for (table,) in source.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'alem%'"):
            rows = source.execute(f"SELECT * FROM {table}")
            with target.cursor().copy(f"COPY {table} ({', '.join(c[0] for c in rows.description)}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        target.execute("UPDATE catalog SET backend = 'postgres' WHERE backend = 'sqlite'")
        target.execute("UPDATE meta SET value = 'postgres' WHERE name = 'serving_backend'")


def test_a_store_of_format_0001(start_gateway, tmp_path):
    load(FORMATS / "0001.sql", tmp_path / "memwarden.db")
    gateway = start_gateway(tmp_path)
    ana, admin = gateway.agent(), gateway.admin()

    ended = {"porto": "expired", "jazz": "revoked", "gone": "purged"}
    in_order = ["tea", "pay", "habit", "oslo", "porto", "jazz", "gone"]
    assert states(ana.synced(include_inactive=True)[0]) == [(name, ended.get(name, "active")) for name in in_order]
    assert statements(admin.exported(include_inactive=True)) == [
        *("Ana likes green tea", "Ana earns well", "Ana drinks tea twice daily"),
        *("Ana lives in Porto", "Ana lives in Oslo", "Ana dislikes jazz"),
    ]
    assert (ana.found("lives"), ana.found("earns")) == (["Ana lives in Oslo"], ["***"])
    retried = ana.call("write", "first-write", memory=ana.memory("Ana likes green tea", memory_id="tea"))
    assert retried.data["resolution"] == "created"
    assert ana.write(derived_from=["gone"]).refusal == (409, "source_purged")
    assert [event["action"] for event in ana.events(target_memory_id="habit")] == ["write", "update"]
    ana.end("purge", "tea")
    assert ana.get("habit").status == 404


@pytest.mark.parametrize("adapter", ["sqlite", "postgres"])
def test_a_store_of_format_0008(start_gateway, adapter, dsn_of, tmp_path):
    load(FORMATS / "0008.sql", ledger := tmp_path / "memwarden.db")
    records = "SELECT partition, key, memory_id, body FROM content_records ORDER BY key"
    with closing(sqlite3.connect(ledger)) as released:
        stored = released.execute(records).fetchall()
        assert released.execute("SELECT count(*) FROM content_postings WHERE term = 'zymurgi'").fetchone() == (1,)
    if adapter == "postgres":
        copy_into_postgresql(ledger, dsn_of(tmp_path), "0008")
        ledger.unlink()
    gateway = start_gateway(tmp_path, adapter=adapter)
    ana, bo, admin = gateway.agent(), gateway.agent("bo"), gateway.admin()

    assert (gateway.sql(records), len(stored)) == (stored, 12)
    ended = {"porto": "expired", "jazz": "revoked", "chess": "deleted", "gone": "purged"}
    in_order = ["tea", "pay", "habit", *ended, "turn0", "turn1", "turn2"]
    assert states(ana.synced(include_inactive=True)[0]) == [(name, ended.get(name, "active")) for name in in_order]
    assert {"Ana dislikes jazz", "Ana plays chess", "花生 Café 🥜"} < set(
        statements(admin.exported(include_inactive=True))
    )
    assert sorted(ana.found("teas")) == ["Ana drinks tea twice daily", "Ana likes green tea"]
    assert [ana.found(query)[0] for query in ("earns", "sailing", "花生")] == [
        "***",
        "We sailed to Madeira",
        "花生 Café 🥜",
    ]
    assert (ana.found("Porto jazz chess secret quinces zymurgy"), ana.found_with_expired("Porto")) == (
        [],
        ["Ana lives in Porto"],
    )
    assert texts(ana, "habit") == {1: "Ana drinks tea daily", 2: "Ana drinks tea twice daily"}
    assert ana.write(derived_from=["gone"]).refusal == (409, "source_purged")
    events = gateway.agent("auditor", key=AUDITORS_KEY).events(target_memory_id="chess")
    assert [event["action"] for event in events[:2]] == ["write", "delete"]
    (held,) = admin.call("ext/review/list").data["reviews"]
    assert admin.call("ext/review/approve", review_id=held["review_id"]).status == 200
    assert ana.found("quinces") == ["Ana likes quinces"]

    assert bo.end("purge", bo.results("zymurgy")[0]["memory"]["memory_id"]).status == 200
    eventually(lambda: not gateway.copies_of("zymurgi"))
    if adapter == "postgres":
        # The values of a dropped column would stay in the table's file.
        assert sql(dsn_of(tmp_path), "SELECT attrelid FROM pg_attribute WHERE attisdropped") == []


def test_a_folder_of_the_first_format_loses_its_index(start_gateway, tmp_path):
    data_dir = unpacked("file-1", tmp_path / "data")
    (data_dir / "file.used").touch()
    for suffix in ("-wal", "-shm", ".lock"):
        (data_dir / "memories" / f"index.memwarden.db{suffix}").write_text("zymurgi")
    gateway = start_gateway(data_dir, adapter="file")
    ana = gateway.agent()
    assert list(data_dir.glob("memories/index*")) == []
    assert (ana.found("zymurgy"), len(ana.exported())) == (["Cy studies zymurgies"], 4)
    assert ana.end("purge", "long").status == 200
    eventually(lambda: not gateway.files_holding("zymurgi"))


def test_a_graph_of_the_first_format(start_gateway, tmp_path):
    gateway = start_gateway(unpacked("graph-1", tmp_path / "data"), adapter="graph")
    ana = gateway.agent()
    assert modes(ana, "manager") == [("boss", "lexical"), ("tea", "graph"), ("job", "graph")]
    ana.write_many([fact(ana, "new", "Bo rows")])
    assert near(ana, memory_id="boss") == {"tea": 1, "job": 1, "new": 1}
    assert ana.end("purge", ana.results("zymurgy")[0]["memory"]["memory_id"]).status == 200
    eventually(lambda: not gateway.files_holding("zymurgi"))


@pytest.mark.parametrize("adapter", ["file", "graph"])
def test_a_backup_of_such_a_store_is_restored(start_gateway, adapter, tmp_path):
    folder = unpacked(f"{adapter}-1", tmp_path / "snapshot")
    # A backup never held the index.
    (folder / "memories" / "index.memwarden.db").unlink(missing_ok=True)
    manifest = Manifest(format=1, adapter=adapter, created_at="2030-01-01T00:00:00Z", memwarden_version="0", memories=4)
    with (tmp_path / "backup").open("wb") as output:
        pack(folder, manifest, output, lambda _: None)
    restore(tmp_path / "backup", Settings(data_dir=tmp_path / "new"), force=False, advance=lambda _: None)
    ana = start_gateway(tmp_path / "new", adapter=adapter).agent()
    assert (ana.found("likes")[0], len(ana.exported())) == ("Ana likes tea", 4)
