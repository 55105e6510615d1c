import json
import secrets

import lancedb
import pytest

from memwarden_adapters.vendors.lancedb import tables

from ...support.agents import in_parallel

MARKER = "zq7xkw3vj9"


def holding(folder, marker):
    """The folders, within a table, of the files that hold it."""
    files = (path for path in folder.rglob("*") if path.is_file() and marker in path.read_bytes())
    return {path.relative_to(folder).parts[1] for path in files}


def files_of(table):
    return {path: path.stat().st_mtime_ns for path in table.rglob("*")}


def token_files(table):
    """They hold words in a form that a byte search misses, so they are compared whole."""
    return [path.read_bytes() for path in table.glob("_indices/*/*tokens*")]


def table_of(tmp_path, partition):
    return tmp_path / "lancedb" / f"memwarden_{partition}.lance"


def test_a_scrub_reaches_old_versions_data_files_index_tokens_and_vectors(open_store, minilm, tmp_path):
    store, folder = open_store(minilm), tmp_path / "lancedb"
    secret = store.record(f"tea {MARKER}", body=json.dumps(MARKER), memory_id=MARKER)
    gone, spare, *kept = store.add(secret, *(store.record() for _ in range(99)))
    store.remove([spare])
    store.remove(store.add(*(store.record(partition=store.other) for _ in range(2)))[:1], store.other)
    store.run(store.adapter.scrub())
    never_held_it = token_files(table_of(tmp_path, store.other))
    vector = store.run(minilm.embed([secret.text]))[0].tobytes()
    store.remove([gone])
    assert holding(folder, MARKER.encode()) == holding(folder, vector) == {"data"}
    assert token_files(table_of(tmp_path, store.home)) != never_held_it

    assert store.run(store.adapter.scrub())
    assert holding(folder, MARKER.encode()) == holding(folder, vector) == set()
    assert token_files(table_of(tmp_path, store.home)) == never_held_it != []
    table = lancedb.connect(folder).open_table(f"memwarden_{store.home}")
    assert (len(table.list_versions()), table.count_rows()) == (1, 98)
    assert sum(any(index.iterdir()) for index in (table_of(tmp_path, store.home) / "_indices").iterdir()) == 1
    store.check_search(kept, limit=200)


def test_no_file_outlives_a_scrub_so_none_that_a_byte_search_cannot_read(open_store, tmp_path):
    store = open_store()
    # More than fills a file, which compaction would then leave alone.
    gone, *kept = store.add(*(store.record(f"tea {secrets.token_hex(8)}") for _ in range(5000)))
    store.remove([gone])
    before = {path for path in files_of(table_of(tmp_path, store.home)) if path.is_file() and "hint" not in path.name}
    store.run(store.adapter.scrub())
    assert before and not any(path.exists() for path in before)
    assert len(store.fetch([gone, *kept])) == 4999


def test_the_last_record_is_scrubbed_after_a_restart_and_the_table_still_works(open_store, tmp_path):
    store = open_store()
    store.remove(store.add(store.record(MARKER)))
    assert holding(tmp_path / "lancedb", MARKER.encode())
    store = open_store()
    store.run(store.adapter.scrub())
    assert not holding(tmp_path / "lancedb", MARKER.encode())
    store.check_search(store.add(store.record()))


def test_a_scrub_leaves_other_partitions_and_others_tables_untouched(open_store, tmp_path):
    theirs = lancedb.connect(tmp_path / "lancedb").create_table("theirs", [{"n": 1}])
    theirs.add([{"n": 2}])
    store = open_store()
    store.add(store.record(partition=store.other))
    before = files_of(table_of(tmp_path, store.other))
    store.remove(store.add(store.record()))
    store.run(store.adapter.scrub())
    assert files_of(table_of(tmp_path, store.other)) == before
    assert len(theirs.list_versions()) == 2


def test_a_write_that_never_committed_is_scrubbed(open_store, tmp_path, monkeypatch):
    store, table = open_store(), table_of(tmp_path, "aa" * 16)
    kept = store.add(store.record())

    def die_before_the_commit(*_):
        (table / "data" / f"{secrets.token_hex(25)}.lance").write_text(MARKER)
        raise OSError

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(tables.Tables, "_prepared", die_before_the_commit)
        store.add(store.record(MARKER))
    kept += store.add(store.record())
    assert holding(tmp_path / "lancedb", MARKER.encode())
    store.run(store.adapter.scrub())
    assert not holding(tmp_path / "lancedb", MARKER.encode())
    store.check_search(kept)


def test_a_scrub_that_leaves_an_old_version_is_still_owed(open_store, tmp_path, monkeypatch):
    store = open_store()
    store.remove(store.add(store.record(MARKER)))
    with monkeypatch.context() as patch:
        patch.setattr(tables.Tables, "_drop_old_versions", lambda *_: None)
        assert not store.run(store.adapter.scrub())
    assert holding(tmp_path / "lancedb", MARKER.encode())
    assert store.run(store.adapter.scrub())
    assert not holding(tmp_path / "lancedb", MARKER.encode())


def test_two_processes_write_and_search_while_each_purges_and_scrubs(start_process):
    gateways = [start_process("--adapter", "lancedb") for _ in range(2)]

    def work(n):
        writer, reader = gateways[n % 2].agent(), gateways[1 - n % 2].agent()
        doomed, kept = writer.write(f"tea {MARKER}").id, writer.write(f"tea number{n}").id
        assert reader.found(f"number{n}") == [f"tea number{n}"]
        assert reader.end("purge", doomed).status == 200
        return kept

    first = gateways[0].agent().write(f"tea {MARKER}").id
    assert gateways[0].files_holding(MARKER)
    kept = in_parallel(work, range(12), threads=4)
    assert gateways[1].agent().end("purge", first).status == 200
    for gateway in gateways:
        assert {result["memory"]["memory_id"] for result in gateway.agent().results("tea", limit=50)} == set(kept)
    for gateway in gateways:
        gateway.stop()
    assert not gateways[0].files_holding(MARKER)


def test_a_damaged_table_does_not_keep_the_others_from_being_scrubbed(open_store, tmp_path):
    store, partitions = open_store(), [f"{number:02}" * 16 for number in range(5)]
    for partition in partitions:
        store.remove(store.add(store.record(MARKER, partition=partition)), partition)
    damaged = table_of(tmp_path, next(iter(store.adapter._folder.unscrubbed())))
    kept = {file: file.read_bytes() for file in damaged.glob("_versions/*.manifest")}
    for file in kept:
        file.write_bytes(b"damaged")
    assert not store.run(store.adapter.scrub())
    assert len(store.adapter._folder.unscrubbed()) == 1
    for file, content in kept.items():
        file.write_bytes(content)
    assert store.run(store.adapter.scrub()) and not holding(tmp_path / "lancedb", MARKER.encode())
