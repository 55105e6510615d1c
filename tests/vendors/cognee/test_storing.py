import json
import socket
import subprocess
from pathlib import Path

import pytest

from memwarden import BackendError
from memwarden_adapters.vendors.cognee.adapter import MOST_CHARACTERS

from ...support.servers import eventually
from .helpers import Shared, failure_of, open_adapter, wait_until_ready

pytestmark = pytest.mark.vendors


def holding(data_dir, marker):
    found = subprocess.run(["grep", "-rlaF", "--", marker, data_dir], capture_output=True, text=True)
    return {Path(path).suffix or Path(path).name for path in found.stdout.splitlines()}


def test_a_scrub_leaves_no_byte_of_a_text_a_body_or_a_query(store, data_dir):
    gone, kept = store.add(store.record("tea zq7xkw3", body=json.dumps("vj9pm2r")), store.record())
    elsewhere = store.add(store.record(partition=store.other))
    assert gone in store.found("tea zq7xkw3")
    assert {".txt", ".lance"} <= holding(data_dir, "zq7xkw3")
    assert holding(data_dir, "vj9pm2r") & {"cognee_db", "cognee_db-wal"}
    store.remove([gone])
    assert ".lance" in holding(data_dir, "zq7xkw3")
    # As a write that was cut short would leave it.
    (data_dir / "cognee" / "data" / "text_0.txt").write_text("zq7xkw3")
    assert store.run(store.adapter.scrub())
    assert holding(data_dir, "zq7xkw3") == holding(data_dir, "vj9pm2r") == set()
    store.check_search([kept, *elsewhere, *store.add(store.record())], partitions=[store.home, store.other])


def test_equal_texts_share_a_file_until_the_last_is_removed(store, data_dir):
    first, second = store.add(store.record("tea h4tn8wc"), store.record("tea h4tn8wc", partition=store.other))
    store.remove([first])
    store.run(store.adapter.scrub())
    assert ".txt" in holding(data_dir, "h4tn8wc")
    store.remove([second], store.other)
    store.run(store.adapter.scrub())
    assert holding(data_dir, "h4tn8wc") == set()


def test_a_text_is_never_fetched_read_or_parsed(store, data_dir, tmp_path):
    (file := tmp_path / "note.txt").write_text("k2rb6yd")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/page"
        texts = [url, str(file), file.as_uri(), str(tmp_path), "%PDF-1.4 x", "a,b\n1,2", "<html><b>x</b></html>"]
        handles = store.add(*map(store.record, texts))
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert holding(data_dir, "k2rb6yd") == set()
    assert set(texts) <= {path.read_text() for path in (data_dir / "cognee" / "data").rglob("*.txt")}
    assert [store.found(text)[0] for text in texts] == handles


def test_meaning_finds_what_is_related_and_nothing_else(store):
    nuts, car = store.add(store.record("Alice is allergic to peanuts"), store.record(" Bob drives a Volvo\n"))
    assert (store.found("nut intolerance"), store.found("Which car does he own?")) == ([nuts], [car])
    assert store.found("quantum chromodynamics") == []


def test_a_long_text_is_one_hit_and_is_searched_to_its_end(store):
    text = ("tea " * 7000 + "Walruses live in the Arctic. " * 200)[:MOST_CHARACTERS]
    long, short = store.add(longest := store.record(text), store.record("a pot of tea on the table"))
    assert store.adapter.refusal(longest) is None
    assert "32,000" in store.adapter.refusal(store.record(f"{text}."))
    assert store.found("tea " * 250, limit=2) == [long, short]
    assert store.found("walrus") == [long]
    store.remove([long])
    assert store.found("walrus") == []


def test_a_killed_cognee_is_started_again_and_two_share_a_folder(store, cognee, data_dir, minilm):
    kept = store.add(store.record())
    cognee._bridge._process.kill()
    with pytest.raises(BackendError) as raised:
        store.fetch(kept)
    assert raised.value.details["retryable"]
    second = open_adapter(data_dir, minilm)
    try:
        assert eventually(lambda: failure_of(cognee).details == {"reason": "starting", "retryable": True})
        wait_until_ready(cognee)
        wait_until_ready(second)
        store.check_search(kept)
        store.adapter = Shared(second)
        gone, added = store.add(store.record(), store.record())
        store.remove([gone])
        store.run(second.scrub())
        store.adapter = Shared(cognee)
        store.check_search([*kept, added])
    finally:
        store.run(second.close())
    assert second._bridge._process.returncode == 0


def test_its_files_are_private_and_hold_no_log_or_download(store, data_dir):
    store.add(store.record())
    root = data_dir / "cognee"
    assert {path.stat().st_mode & 0o077 for path in root.rglob("*")} == {0}
    assert [path for name in ("logs", "cache", "home") for path in (root / name).rglob("*") if path.is_file()] == []
