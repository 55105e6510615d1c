"""The `file` adapter's folder: what is in it, and what happens when it is harmed."""

import asyncio
import itertools
import json
import shutil
import stat
import threading

import httpx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memwarden_adapters import AdapterContext, AdapterUnavailable, Record
from memwarden_adapters.file import FileAdapter, encoding, folder

from ..support.agents import in_parallel
from ..support.servers import eventually


@pytest.fixture
def gateway(start_gateway):
    return start_gateway(adapter="file")


def record_files(gateway):
    return {json.loads(path.read_bytes())["memory_id"]: path for path in gateway.data_dir.glob("memories/*/*.json")}


def record(number, text="tea", body="{}"):
    return Record(partition="aa", key=f"{number:04x}", memory_id=f"m{number}", text=text, body=body)


def opened(tmp_path):
    return FileAdapter.open(AdapterContext(data_dir=tmp_path))


def lost_ids(page):
    return [failure["message"].split("'")[1] for failure in page["partial_failure"]["failed_backends"]]


def test_a_record_is_a_private_readable_file(gateway, ana):
    memory = ana.memory("Café 花生", content={"fact_value": [1e100, 0.1, 2**70]})
    ana.write_many([memory])
    (path,) = record_files(gateway).values()
    assert '\n        "statement": "Café 花生"' in path.read_text(encoding="utf-8")
    stored = json.loads(path.read_bytes())
    assert (stored["format"], stored["text"], stored["body"]["memory"]) == (1, "Café 花生", memory)
    root = gateway.data_dir / "memories"
    assert {(p.is_dir(), stat.S_IMODE(p.stat().st_mode)) for p in [root, *root.rglob("*")]} == {
        (True, 0o700),
        (False, 0o600),
    }


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text())
@example('{"a": 1}')
@example('{"a":1.50,"a":"\\u00e9"}')
@example('{"a":"\\ud800"}')
@example("null")
@example("[" * 60 + "0," * 5000 + "0" + "]" * 60)
def test_any_body_comes_back_exactly_from_a_file_of_modest_size(body):
    contents = encoding.encode(record(1, body=body))
    assert encoding.body_of(contents) == body
    assert len(contents) < 10 * len(body) + 200


def test_an_id_is_never_a_path(gateway, ana, tmp_path):
    ids = ["../x", "../../../x", "a/b", "a\\b", "CON", "Case", "case", ".", str(tmp_path / "x"), "é" * 500]
    for number, memory_id in enumerate(ids):
        ana.write(f"note n{number}", memory_id=memory_id)
    gateway.restart()
    assert [ana.get(memory_id).data["consumable_text"] for memory_id in ids] == [f"note n{n}" for n in range(len(ids))]
    assert set(record_files(gateway)) == set(ids)
    assert list(tmp_path.iterdir()) == [gateway.data_dir]
    assert not {path.stem for path in tmp_path.rglob("*")} & {"x", "a", "b", "CON", "Case", "case"}


def test_one_bad_record_does_not_break_the_rest(start_process):
    gateway, acknowledged, numbers = start_process("--adapter", "file"), [], itertools.count()
    ana = gateway.agent()

    def keep_writing():
        for number in itertools.islice(numbers, 40):
            try:
                acknowledged.append(ana.write(f"note n{number}", memory_id=f"m{number}").id)
            except httpx.TransportError:
                return

    writers = [threading.Thread(target=keep_writing) for _ in range(50)]
    for writer in writers:
        writer.start()
    eventually(lambda: len(acknowledged) > 60)
    gateway.kill()
    for writer in writers:
        writer.join()
    assert next(numbers) > len(acknowledged)
    bad, *sound = acknowledged
    path = record_files(gateway)[bad]
    path.write_bytes(path.read_bytes()[:200])

    gateway.start()
    page = ana.call("search", query="note", limit=1000).data
    assert {result["memory"]["memory_id"] for result in page["results"]} >= set(sound)
    assert lost_ids(page) == [bad]
    assert (ana.get(bad).refusal, ana.get(bad).error["details"]["memory_id"]) == ((502, "damaged_record"), bad)
    assert (ana.end("purge", bad).status, path.exists()) == (200, False)


def test_what_a_killed_writer_left_goes_with_a_purge(gateway, ana, monkeypatch):
    with monkeypatch.context() as patched:
        # Nothing is renamed or cleared away, as if the process had died at the sync.
        patched.setattr(folder, "sync", lambda paths: 1 / 0)
        patched.setattr(folder.Path, "unlink", lambda *_, **__: 1 / 0)
        assert ana.write("Ana has zymurgitis", memory_id="m").status == 502
        gateway.stop()
    assert [path.rpartition(".")[2] for path in gateway.files_holding("zymurgit")] == ["tmp"]
    gateway.start()
    ana.write("Ana has zymurgitis", memory_id="m")
    assert ana.end("purge", "m").status == 200
    eventually(lambda: not gateway.files_holding("zymurgit"))


def test_a_start_reads_no_record_and_keeps_no_index(tmp_path, monkeypatch):
    store = opened(tmp_path)
    asyncio.run(store.add([record(n) for n in range(3)]))
    asyncio.run(store.close())
    monkeypatch.setattr(folder.Folder, "read_many", None)
    asyncio.run(opened(tmp_path).close())
    assert sorted(path.name for path in (tmp_path / "memories").iterdir()) == ["aa", "memwarden.format"]


def test_a_record_that_was_damaged_before_a_start_is_named_by_a_search(gateway, ana):
    ana.write_many([ana.memory("tea", memory_id=f"m{n}") for n in range(5)])
    gateway.stop()
    files = record_files(gateway)
    files["m1"].unlink()
    files["m3"].write_bytes(files["m3"].read_bytes()[:200])
    gateway.start()
    page = ana.call("search", query="tea").data
    assert (len(page["results"]), sorted(lost_ids(page))) == (3, ["m1", "m3"])


def test_processes_see_each_others_writes(start_process):
    gateways = in_parallel(lambda _: start_process("--adapter", "file"), range(2))
    agents = [gateway.agent() for gateway in gateways]

    def write_and_find(n):
        agents[n % 2].write(f"note n{n}")
        return agents[1 - n % 2].found(f"n{n}")

    assert in_parallel(write_and_find, range(40)) == [[f"note n{n}"] for n in range(40)]
    assert [len(agent.found("note", limit=99)) for agent in agents] == [40, 40]


def test_foreign_files_are_left_alone(start_gateway, tmp_path):
    root = tmp_path / "shared"
    foreign = [root / name for name in ("mem_1.json", "index.db", "notes/abc.json", "ab/readme.json", "cd", "x.tmp")]
    for path in foreign:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text('{"memory_id": "mem_1", "text": "tea"}')
    gateway = start_gateway(adapter="file", file_storage_dir=root)
    ana = gateway.agent()
    ana.end("purge", ana.write(memory_id="mem_1").id)
    gateway.restart()
    assert ana.found("tea") == []
    assert {path.read_text() for path in foreign} == {'{"memory_id": "mem_1", "text": "tea"}'}


def test_a_lost_or_mistyped_folder_does_not_look_empty(gateway, ana):
    ana.write()
    # As after a restore, which brings back only the records.
    (gateway.data_dir / "file.used").unlink()
    gateway.restart()
    with pytest.raises(AdapterUnavailable, match="--file-storage-dir"):
        FileAdapter.open(AdapterContext(data_dir=gateway.data_dir, location=gateway.data_dir / "memroies"))
    root = gateway.data_dir / "memories"
    for lose in (lambda: shutil.rmtree(root), root.mkdir):
        lose()
        assert ana.call("search", query="tea").refusal == (502, "folder_missing")
        assert ana.write("more").refusal == (502, "folder_missing")
        assert gateway.http.get("/readyz").status_code == 503
        with pytest.raises(AdapterUnavailable, match="--file-storage-dir"):
            opened(gateway.data_dir)


def test_a_purge_is_not_done_while_the_folder_is_out_of_reach(gateway, ana, tmp_path):
    memory_id = ana.write("Ana has zymurgitis").id
    root = gateway.data_dir / "memories"
    root.rename(tmp_path / "unmounted")
    root.mkdir()
    assert ana.end("purge", memory_id).status == 502
    (tmp_path / "unmounted").replace(root)
    assert ana.end("purge", memory_id).status == 200
    eventually(lambda: not gateway.files_holding("zymurgit"))


def test_a_folder_whose_memories_were_all_purged_is_not_taken_for_lost(gateway, ana):
    ana.end("purge", ana.write().id)
    # Tools that copy or tidy a folder may drop the empty ones in it.
    next(gateway.data_dir.glob("memories/*/")).rmdir()
    gateway.restart()
    assert gateway.agent().write().status == 200


def test_a_later_format_is_refused(tmp_path):
    path = tmp_path / "memories" / "memwarden.format"
    path.parent.mkdir()
    path.write_text("2\n")
    with pytest.raises(AdapterUnavailable, match="later Memwarden"):
        opened(tmp_path)
