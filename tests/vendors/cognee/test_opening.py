"""What needs no Cognee."""

import asyncio
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from memwarden_adapters.embedder import ModelIdentity
from memwarden_adapters.interface import AdapterUnavailable
from memwarden_adapters.vendors.cognee import process
from memwarden_adapters.vendors.cognee.folder import environment

from ...support.servers import eventually
from .helpers import failure_of, open_adapter, wait_until_ready

MODEL = SimpleNamespace(identity=ModelIdentity("one", "1" * 64, 4))


@pytest.fixture
def open_with(tmp_path, monkeypatch):
    """Opens the adapter on our own Python, and perhaps on a script that stands for a faulty bridge."""
    opened = []

    def open_with(script=None, model=MODEL, data_dir=tmp_path, **options):
        if script:
            (tmp_path / "script.py").write_text(script)
            monkeypatch.setattr(process, "_BRIDGE", tmp_path / "script.py")
        opened.append(open_adapter(data_dir, model, **{"python": sys.executable, **options}))
        return opened[-1]

    yield open_with
    for adapter in opened:
        asyncio.run(adapter.close())


def greeting(version="1.6.5"):
    return f"print({json.dumps({'result': version})!r}, flush=True)\n"


def test_a_slow_start_gives_retryable_errors_and_closing_ends_it(open_with):
    adapter = open_with("input()")
    assert failure_of(adapter).details == {"reason": "starting", "retryable": True}
    asyncio.run(adapter.close())
    assert adapter._bridge._process.returncode is not None


@pytest.mark.parametrize("script", [None, greeting("2.0.0") + "input()"])
def test_a_python_without_the_right_cognee_is_named_as_the_fault(open_with, script):
    adapter = open_with(script)
    eventually(lambda: failure_of(adapter).details == {"reason": "misconfigured", "retryable": False})
    assert "cognee 1.6.x" in str(failure_of(adapter))


def test_a_bridge_that_is_stuck_is_replaced(open_with, monkeypatch):
    script = "import os, time\nwhile input():\n  if os.path.exists('stuck'): os.remove('stuck'); time.sleep(60)\n  "
    wait_until_ready(adapter := open_with(greeting() + script + greeting()))
    first = adapter._bridge._process
    (adapter._root / "stuck").touch()
    with monkeypatch.context() as patch:
        patch.setattr(process, "_STUCK_SECONDS", 0.5)
        assert failure_of(adapter).details == {"reason": "unavailable", "retryable": True}
    wait_until_ready(adapter)
    assert first.returncode < 0 and adapter._bridge._process is not first


def test_waiting_writes_go_as_one_for_each_partition_without_those_given_up(open_with):
    script = "import os, time\nwhile line := input():\n  while os.path.exists('hold'): time.sleep(0.01)\n"
    wait_until_ready(adapter := open_with(greeting() + script + """  print('{"result": %s}' % line, flush=True)"""))

    async def remove_while_it_is_busy():
        (adapter._root / "hold").touch()
        busy = asyncio.create_task(adapter._bridge.call("check"))
        removals = [("aa", "1"), ("bb", "2"), ("aa", "3"), ("aa", "4")]
        *calls, given_up = (
            asyncio.create_task(adapter._bridge.call("remove", partition=partition, keys=[key]))
            for partition, key in removals
        )
        await asyncio.sleep(0)
        given_up.cancel()
        await asyncio.wait([given_up])
        (adapter._root / "hold").unlink()
        await busy
        return [arguments["keys"] for _, arguments in await asyncio.gather(*calls)]

    assert asyncio.run(remove_while_it_is_busy()) == [["1", "3"], ["2"], ["1", "3"]]


def test_no_key_or_setting_is_inherited(monkeypatch):
    for name in ("LLM_API_KEY", "OPENAI_API_KEY", "DB_HOST", "TELEMETRY_DISABLED"):
        monkeypatch.setenv(name, "ambient")
    assert "ambient" not in environment(Path("/folder"), MODEL.identity).values()


def test_another_model_is_refused(open_with):
    open_with()
    with pytest.raises(AdapterUnavailable, match="another model, one"):
        open_with(model=SimpleNamespace(identity=ModelIdentity("two", "2" * 64, 4)))


def test_a_moved_folder_is_refused(open_with, tmp_path):
    asyncio.run(open_with(data_dir=tmp_path / "old").close())
    with pytest.raises(AdapterUnavailable, match="absolute paths"):
        open_with(data_dir=(tmp_path / "old").rename(tmp_path / "new"))


@pytest.mark.parametrize(("name", "named"), [("theirs.db", "not Memwarden's"), ("memwarden.json", "later Memwarden")])
def test_a_folder_that_is_not_ours_is_refused(open_with, tmp_path, name, named):
    (tmp_path / "cognee").mkdir()
    (tmp_path / "cognee" / name).write_text('{"format": 2}')
    with pytest.raises(AdapterUnavailable, match=named):
        open_with()


@pytest.mark.parametrize(
    ("options", "named"),
    [({"model": None}, "--embedding-model"), ({"python": "missing"}, "not a program"), ({"url": "x"}, "url")],
)
def test_a_bad_option_is_named(open_with, options, named):
    with pytest.raises(AdapterUnavailable, match=named):
        open_with(**options)
