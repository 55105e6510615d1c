import hashlib
import io
import json
import sqlite3
import tarfile
import threading
from contextlib import closing

import pytest

from memwarden_gateway.backup import snapshot
from memwarden_gateway.settings import Settings

EMBEDDED = ["sqlite", "file", "graph"]


def members_of(archive):
    with tarfile.open(archive) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def repack(archive, members, *, with_new_checksums=True, link=None):
    members = dict(members)
    if with_new_checksums:
        del members["SHA256SUMS"]
        sums = (f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in members.items())
        members["SHA256SUMS"] = "".join(sums).encode()
    with tarfile.open(archive, "w:gz") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if name == link:
                member.type, member.linkname = tarfile.SYMTYPE, "../outside"
            else:
                member.size = len(content)
            tar.addfile(member, io.BytesIO(content))


def stopped_store(start_gateway, statement, **settings):
    gateway = start_gateway(**settings)
    gateway.agent().write(statement)
    gateway.stop()
    gateway.is_tampered = True  # A stopped gateway cannot be asked to verify its chains.
    return gateway


@pytest.mark.parametrize("adapter", EMBEDDED)
def test_a_backup_under_concurrent_changes_restores_whole(run, cli, start_gateway, adapter, tmp_path):
    gateway = start_gateway(adapter=adapter)
    ana, admin = gateway.agent(), gateway.admin()
    ids = ana.write_many([ana.memory(f"tea {number}") for number in range(60)])
    ana.end("revoke", ids[0])
    ana.end("purge", ana.write("zanzibar").id)
    is_done = threading.Event()

    def churn():
        # Each patch removes the record that the ledger named a moment before.
        while not is_done.is_set():
            for memory_id in ids[1:6]:
                assert ana.patch(memory_id, confidence=0.5, content={"noise": ana.memory()["memory_id"]}).status == 200

    (writer := threading.Thread(target=churn)).start()
    done = run("backup", "b.tar.gz", "--data-dir", gateway.data_dir)
    is_done.set()
    writer.join()
    assert (done.returncode, done.stdout) == (0, f"Backed up 60 memories of the {adapter} adapter to b.tar.gz.\n")
    assert (tmp_path / "b.tar.gz").stat().st_mode & 0o777 == 0o600
    everything = b"".join(members_of(tmp_path / "b.tar.gz").values())
    assert [text in everything for text in (b"tea 7", b"zanzibar", gateway.admin_key.encode())] == [True, False, False]

    restored = cli("restore", "b.tar.gz", "--data-dir", "new")
    assert (restored.exit_code, "are back" in restored.stderr) == (0, True), restored.output
    assert [path for path in (tmp_path / "new").rglob("*.[dj]*") if path.stat().st_mode & 0o077] == []
    copy = start_gateway(tmp_path / "new", adapter=adapter)
    was, now = (each.exported(include_inactive=True) for each in (admin, copy.admin()))
    assert [memory["content"]["statement"] for memory in now] == [memory["content"]["statement"] for memory in was]
    assert (copy.agent().found("7"), copy.agent().state(ids[0])) == (["tea 7"], "revoked")


def test_files_that_change_during_the_copy_are_taken_as_the_ledger_ends_up(start_gateway, tmp_path, monkeypatch):
    gateway = start_gateway(adapter="file")
    ana = gateway.agent()
    patched, purged = ana.write("old words").id, ana.write("purged words").id
    write_lock = snapshot._write_lock

    def change_then_lock(settings):
        ana.patch(patched, content={"statement": "new words"}), ana.end("purge", purged), ana.write("late words")
        return write_lock(settings)

    monkeypatch.setattr(snapshot, "_write_lock", change_then_lock)
    (folder := tmp_path / "copy").mkdir()
    taken = snapshot.take_snapshot(Settings(data_dir=gateway.data_dir), folder, lambda _: None)
    files = "".join(path.read_text() for path in folder.rglob("*.json"))
    assert [f"{word} words" in files for word in ("old", "purged", "new", "late")] == [False, False, True, True]
    assert (taken.missing, taken.manifest.memories) == (0, 2)


@pytest.mark.parametrize(("adapter", "setting"), [("file", "file_storage_dir"), ("graph", "graph_db_path")])
def test_content_kept_elsewhere_must_be_named(cli, start_gateway, adapter, setting, tmp_path):
    flag = "--" + setting.replace("_", "-")
    old = stopped_store(start_gateway, "tea", adapter=adapter, **{setting: tmp_path / "content"})
    failed = cli("backup", "b", "--data-dir", old.data_dir)
    assert (failed.exit_code, flag in failed.stderr, (tmp_path / "b").exists()) == (1, True, False)
    assert cli("backup", "b", "--data-dir", old.data_dir, flag, "content").exit_code == 0
    assert "already there" in cli("restore", "b", "--data-dir", "new", flag, "content").stderr
    assert cli("restore", "b", "--data-dir", "new", flag, "moved").exit_code == 0
    copy = start_gateway(tmp_path / "new", adapter=adapter, **{setting: tmp_path / "moved"})
    assert copy.agent().found("tea") == ["tea"]


def test_lost_content_is_named_and_the_rest_is_backed_up(cli, start_gateway, tmp_path):
    gateway = start_gateway(adapter="file")
    lost = gateway.agent().write("tea").id
    next(gateway.data_dir.glob("memories/*/*.json")).unlink()
    gateway.agent().write("cake")
    done = cli("backup", "b", "--data-dir", gateway.data_dir)
    assert (done.exit_code, lost in done.stderr, len(members_of(tmp_path / "b"))) == (1, True, 4)


def test_other_stores_are_refused_with_the_way_out(cli, start_gateway):
    in_memory, plug_in = start_gateway(adapter="memory"), start_gateway()
    assert "memwarden export" in cli("backup", "b", "--data-dir", in_memory.data_dir).stderr
    postgres = {"MGP_ADAPTER": "postgres", "MGP_POSTGRES_DSN": "never used"}
    assert "use pg_dump and pg_restore" in cli("backup", "b", "--data-dir", plug_in.data_dir, env=postgres).stderr
    ledger = plug_in.data_dir / "memwarden.db"
    assert "part of the store" in cli("backup", ledger, "--data-dir", plug_in.data_dir).stderr
    plug_in.sql("UPDATE meta SET value = 'floppy' WHERE name = 'serving_backend'")
    assert "The floppy adapter keeps its content" in cli("backup", "b", "--data-dir", plug_in.data_dir).stderr


def test_a_store_is_replaced_only_by_force_and_never_while_in_use(cli, start_gateway, start_process):
    assert cli("backup", "b", "--data-dir", stopped_store(start_gateway, "from the backup").data_dir).exit_code == 0
    gateway = start_process()
    gateway.agent().write("from the live store")
    restore = ("restore", "b", "--data-dir", gateway.data_dir)
    assert "in use: stop the gateway" in cli(*restore, "--force").stderr
    assert gateway.agent().found("live") == ["from the live store"]
    # Killed, it leaves a journal that must not be played into the restored ledger.
    gateway.kill()
    assert "--force" in cli(*restore).stderr
    (set_aside,) = json.loads(cli(*restore, "--force", "--json").stdout)["set_aside"]
    gateway.start()
    assert gateway.agent().found("backup live") == ["from the backup"]
    with closing(sqlite3.connect(set_aside)) as earlier:
        assert "from the live store" in earlier.execute("SELECT body FROM content_records").fetchone()[0]


def test_a_folder_in_use_by_a_gateway_of_another_data_folder_is_not_replaced(cli, start_gateway, start_process):
    assert cli("backup", "b", "--data-dir", stopped_store(start_gateway, "tea", adapter="file").data_dir).exit_code == 0
    folder = start_process("--adapter", "file").data_dir / "memories"
    assert "in use: stop" in cli("restore", "b", "--data-dir", "new", "--file-storage-dir", folder, "--force").stderr


def test_a_bad_archive_touches_nothing(cli, start_gateway, tmp_path):
    store = stopped_store(start_gateway, "tea", adapter="file").data_dir
    cli("backup", "good", "--data-dir", store)
    whole, good, bad = (tmp_path / "good").read_bytes(), members_of(tmp_path / "good"), tmp_path / "bad"
    record = next(name for name in good if name.startswith("memories/"))

    def with_ledger(statement):
        (tmp_path / "edited.db").write_bytes(good["memwarden.db"])
        with closing(sqlite3.connect(tmp_path / "edited.db", isolation_level=None)) as ledger:
            ledger.execute(statement)
        return good | {"memwarden.db": (tmp_path / "edited.db").read_bytes()}

    def without(name):
        return {other: content for other, content in good.items() if other != name}

    def state():
        return {path: path.read_bytes() for path in store.rglob("*") if path.is_file() and path.suffix != ".lock"}

    hostile = ("../outside", str(tmp_path / "outside"), "memories/../../outside", "admin.key", "memwarden.db-wal")
    cases = [
        ("cut short", lambda: bad.write_bytes(whole[:-6])),
        ("not a Memwarden backup", lambda: bad.write_text("statement\ntea\n")),
        ("checksums", lambda: repack(bad, good | {record: b"{}"}, with_new_checksums=False)),
        ("checksums", lambda: repack(bad, without(record), with_new_checksums=False)),
        ("lacks memwarden.db", lambda: repack(bad, without("memwarden.db"))),
        ("later release", lambda: repack(bad, good | {"manifest.json": b'{"format": 2}'})),
        ("later release", lambda: repack(bad, with_ledger("UPDATE alembic_version SET version_num = '9999'"))),
        ("audit chain for 'acme' is broken", lambda: repack(bad, with_ledger("DELETE FROM audit_events"))),
        ("not a plain file", lambda: repack(bad, good, link=record)),
        *(("no part of a store", lambda name=name: repack(bad, good | {name: b"x"})) for name in hostile),
    ]
    before = state()
    for words, spoil in cases:
        spoil()
        failed = cli("restore", bad, "--data-dir", store, "--force")
        assert (failed.exit_code, words in failed.stderr) == (1, True), failed.stderr
        assert (state(), list(tmp_path.rglob("outside"))) == (before, [])
