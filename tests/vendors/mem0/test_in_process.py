"""Real Mem0 and embedded Qdrant, new or as an application left them."""

import asyncio
import logging
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from memwarden import BackendError
from memwarden_adapters.interface import AdapterUnavailable

from ...erasure.helpers import erase
from ...semantic.helpers import MINILM
from ...support.servers import clean_environment, eventually
from .helpers import HOME, SECRET, all_foreign, files_holding, record, request

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes")


@pytest.fixture
def theirs(tmp_path, minilm):
    """An application's own Mem0. Its `hand_over` closes it, and returns the options that name it."""
    from memwarden_adapters.vendors.mem0.sdk import Memory, spacy_models

    (folder := tmp_path / "theirs").mkdir()
    options = {"path": folder / "qdrant", "collection": "notes", "history_path": folder / "history.db"}
    store = {"path": str(options["path"]), "collection_name": "notes", "embedding_model_dims": 384, "on_disk": True}
    unused = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:0"}}
    config = {"vector_store": {"provider": "qdrant", "config": store}, "embedder": unused, "llm": unused}
    memory = Memory.from_config({**config, "history_db_path": str(options["history_path"])})
    memory.embedding_model = SimpleNamespace(embed=lambda text, *_: asyncio.run(minilm.embed([text]))[0].tolist())
    memory.vector_store._bm25_encoder = False
    spacy_models._load_failed_full = spacy_models._load_failed_lemma = True

    def hand_over():
        memory.vector_store.client.close()
        memory.close()
        return options

    def add(text, **scope):
        return memory.add(text, infer=False, **scope)["results"][0]["id"]

    return SimpleNamespace(memory=memory, folder=folder, add=add, hand_over=hand_over)


def other_model(minilm, **identity):
    async def embed(texts):
        return np.roll(await minilm.embed(texts), 1, axis=1)

    return SimpleNamespace(identity=minilm.identity._replace(digest="other", **identity), embed=embed)


def test_it_finds_by_meaning_after_a_restart_and_logs_no_text(opened, run, minilm, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    with opened(minilm) as mem0:
        handles = run(mem0.add([record("Alice is allergic to peanuts"), record(f"Bob drives a {SECRET} Volvo")]))
    with opened(minilm) as mem0:
        assert [hit.handle for hit in run(mem0.search(request("food allergy")))] == handles[:1]
        assert run(mem0.search(request("quarterly tax deadline"))) == []
    assert SECRET not in caplog.text
    assert (tmp_path / "data" / "mem0").stat().st_mode & 0o777 == 0o700


def test_a_scrub_clears_what_a_delete_leaves_in_the_file(opened, run, minilm, tmp_path):
    with opened(minilm) as mem0:
        # As on the builds of SQLite where this is the default.
        mem0._store._qdrant._client.collections["mem0"].storage.storage.execute("PRAGMA secure_delete = OFF")
        gone, kept = run(mem0.add([record(f"{SECRET} " * 2000), record()]))
        run(mem0.remove(HOME, [gone]))
        assert files_holding(tmp_path, SECRET)
        assert run(mem0.scrub()) and mem0.describe().erasure == "bytes_gone"
        assert files_holding(tmp_path, SECRET) == []
        (later,) = run(mem0.add([record()]))
    with opened(minilm) as mem0:
        assert set(run(mem0.fetch(HOME, [gone, kept, later]))) == {kept, later}


def test_an_erasure_reaches_an_adopted_memorys_history_and_entities(theirs, start_gateway):
    adopted, kept = theirs.add(f"Ana likes {SECRET} tea", user_id="ana"), theirs.add("Bo likes tea", user_id="bo")
    theirs.memory.update(adopted, text="Ana likes marigold tea")
    for name, links in ((SECRET, [adopted]), ("Tea", [adopted, kept])):
        theirs.memory.entity_store.insert(
            [[1.0] * 384], [{"data": name, "linked_memory_ids": links}], [str(uuid.uuid4())]
        )
    options = theirs.hand_over()
    gateway = start_gateway(adapter="mem0", embedding_model=MINILM, backends={"mem0": options})
    assert gateway.admin().call("ext/adopt", owners=["ana"]).data["items"][0]["outcome"] == "adopted"
    ana = gateway.agent("ana")
    ana.write("Ana brews samphire tea")
    assert set(ana.found("What tea does Ana like?")) == {"Ana likes marigold tea", "Ana brews samphire tea"}
    markers = (SECRET, "marigold", "samphire")
    assert [len(files_holding(theirs.folder, marker)) for marker in markers] == [2, 2, 1]
    assert erase(gateway.admin(), "ana").data
    eventually(lambda: not any(files_holding(theirs.folder, marker) for marker in (*markers, adopted)))
    assert len(files_holding(theirs.folder, kept)) == 3
    with closing(sqlite3.connect(options["history_path"])) as history:
        assert history.execute("SELECT new_memory FROM history").fetchall() == [("Bo likes tea",)]


def test_listing_pages_changes_nothing_and_takes_no_name_for_a_wildcard(theirs, opened, run, minilm):
    ids = {name: theirs.add("likes tea", user_id=name) for name in ("ana", "*", HOME)}
    theirs.add("liked tea", user_id="ana", expiration_date="2001-01-01")
    options = theirs.hand_over()

    def files():
        return {path: path.read_bytes() for path in theirs.folder.rglob("*") if path.is_file()}

    before = files()
    with opened(minilm, **options) as mem0:
        listed, _ = run(all_foreign(mem0, 2))
        assert {each.owner: each.memory_id for each in listed} == {name: f"mem0-{id_}" for name, id_ in ids.items()}
        assert len(listed) == 3 and all(each.created_at for each in listed) and files() == before
        assert [hit.memory_id for hit in run(mem0.search(request("tea", "user_id:*")))] == [f"mem0-{ids['*']}"]
        run(mem0.remove(HOME, [ids[HOME]]))
        run(mem0.add([record()]))
        assert run(all_foreign(mem0, 50))[0] == listed


def test_bytes_gone_is_claimed_only_where_no_copy_can_remain(theirs, opened, minilm):
    theirs.memory.db.save_messages([{"role": "user", "content": "I like tea"}], "user_id=ana")
    options = theirs.hand_over()

    def claim(**changes):
        with opened(minilm, **options | changes) as mem0:
            return mem0.describe().erasure, mem0.describe().erasure_leaves

    erasure, leaves = claim()
    assert erasure == "deleted_at_backend" and "chat messages" in leaves
    erasure, leaves = claim(history_path=None)
    assert erasure == "deleted_at_backend" and "history_path" in leaves
    with closing(sqlite3.connect(options["history_path"])) as history, history:
        history.execute("DELETE FROM messages")
    assert claim() == ("bytes_gone", "")


def test_vectors_of_two_models_are_never_mixed(theirs, opened, open_mem0, run, minilm):
    theirs.add("Ana likes tea", user_id="ana")
    options = theirs.hand_over()
    with pytest.raises(AdapterUnavailable, match="384 dimensions"):
        open_mem0(other_model(minilm, dimensions=768), **options)
    with opened(other_model(minilm), **options) as mem0:
        for call in (mem0.check(), mem0.add([record()]), mem0.search(request("tea"))):
            with pytest.raises(BackendError, match="another model"):
                run(call)
    with opened(minilm, **options) as mem0:
        run(mem0.add([record()]))
    with pytest.raises(AdapterUnavailable, match=f"another model: use {MINILM}"):
        open_mem0(other_model(minilm), **options)


def test_a_misnamed_collection_or_history_is_refused_and_not_made(theirs, open_mem0, minilm):
    options = theirs.hand_over()
    with pytest.raises(AdapterUnavailable, match="no Mem0 collection called 'nots'"):
        open_mem0(minilm, **options | {"collection": "nots"})
    with pytest.raises(AdapterUnavailable, match="history database"):
        open_mem0(minilm, **options | {"history_path": theirs.folder / "absent.db"})
    assert {path.name for path in theirs.folder.rglob("*")} & {"nots", "absent.db"} == set()


def test_a_second_process_is_refused_in_one_line_and_leaves_home_alone(opened, minilm, tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    (home := tmp_path / "home").mkdir()
    flags = ["--adapter", "mem0", "--embedding-model", MINILM, "--port", "0", "--data-dir", tmp_path / "data"]
    with opened(minilm):
        done = subprocess.run(
            [sys.executable, "-m", "memwarden_gateway", "serve", *flags],
            env=clean_environment(HOME=str(home), HF_HUB_CACHE=HF_HUB_CACHE, HF_HUB_OFFLINE="1"),
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
        )
    (line,) = done.stderr.splitlines()
    assert done.returncode and "Another process" in line and "--workers" in line
    assert list(home.iterdir()) == []
