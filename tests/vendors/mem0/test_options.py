"""Choosing a mode, and keeping to it."""

import shutil

import pytest

from memwarden_adapters.interface import AdapterUnavailable
from memwarden_gateway.settings.backends import with_paths_from

from .fake import KEY
from .helpers import record

NOWHERE = "http://127.0.0.1:0"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--embedding-model NAME .* or --backend-api-key"),
        ({"url": NOWHERE}, "needs a key"),
        ({"url": NOWHERE, "api_key": "a\nb"}, "cannot be sent in a header"),
        ({"url": "mem0", "api_key": KEY}, "option url"),
        ({"api_key": KEY, "path": "x"}, "option path is for Mem0 in this process and api_key for hosted"),
        ({"collection": "../x"}, "option collection"),
        ({"colection": "x"}, "no such option"),
    ],
)
def test_bad_options_get_one_line(open_mem0, options, message):
    with pytest.raises(AdapterUnavailable, match=message) as raised:
        open_mem0(**options)
    assert "\n" not in str(raised.value) and KEY not in str(raised.value)


@pytest.mark.parametrize("variables", [{"MEM0_API_KEY": KEY}, {"MGP_MEM0_API_KEY": KEY, "MEM0_API_KEY": "wrong"}])
def test_the_key_may_come_from_the_environment(opened, run, fake, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with opened(url=fake.url) as mem0:
        run(mem0.add([record()]))
    assert len(fake.memories) == 1


def test_memories_in_hosted_mem0_are_not_left_behind_by_a_missing_key(opened, open_mem0, run, fake, minilm):
    with opened(**fake.options) as mem0:
        run(mem0.add([record()]))
    with pytest.raises(AdapterUnavailable, match="are in hosted Mem0"):
        open_mem0(minilm)


def test_memories_in_this_process_are_not_left_behind(opened, open_mem0, run, fake, minilm, tmp_path):
    with opened(minilm) as mem0:
        run(mem0.add([record()]))
    with pytest.raises(AdapterUnavailable, match="are in in-process Mem0"):
        open_mem0(minilm, **fake.options)
    shutil.rmtree(tmp_path / "data" / "mem0")
    with pytest.raises(AdapterUnavailable, match="is missing"):
        open_mem0(minilm)


def test_both_paths_are_read_from_the_settings_files_folder(tmp_path):
    tables = with_paths_from(tmp_path, {"mem0": {"path": "q", "history_path": "h.db", "collection": "c"}})
    assert tables == {"mem0": {"path": tmp_path / "q", "history_path": tmp_path / "h.db", "collection": "c"}}
