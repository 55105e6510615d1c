"""The benchmarks at tiny sizes. Nothing here asserts a speed."""

import json
import os
import re
import sys
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest

from benchmarks import BenchmarkError, Skipped, corpus, servers, throughput
from benchmarks import __main__ as command
from benchmarks.load import Request, send_all
from benchmarks.report import Line, Report, Target
from benchmarks.stores import Stores
from benchmarks.workload import OPERATIONS, Workload

from .support.published import ROOT
from .support.servers import ThreadGateway


@pytest.fixture
def bench(monkeypatch, capsys):
    def run(*arguments, main=command.main):
        monkeypatch.setattr(sys, "argv", ["benchmarks", "--quick", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr()

    return run


@pytest.fixture
def parts(monkeypatch):
    """Replaces what the parts measure."""

    def replace(**outcomes):
        def part(outcome):
            def measure(_):
                if isinstance(outcome, Exception):
                    raise outcome
                return Report("A setup.", lines=[Line("Wait", outcome, "{:.1f} s", Target("under", 2))])

            return measure

        monkeypatch.setattr(command, "PARTS", {name: part(outcome) for name, outcome in outcomes.items()})

    return replace


@contextmanager
def in_a_thread(folder, *flags):
    """Starting a process for each of these gateways would take most of a minute."""
    settings = {flag[2:].replace("-", "_"): value for flag, value in zip(flags[::2], flags[1::2], strict=True)}
    gateway = ThreadGateway(servers.data_dir(folder), **settings)
    try:
        yield servers.Server(port_of(gateway), os.getpid(), 0)
    finally:
        gateway.stop()


def port_of(gateway):
    return int(gateway.url.rpartition(":")[2])


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")
def test_every_part_measures_real_servers(bench, tmp_path, monkeypatch):
    figures, plot = tmp_path / "figures.json", tmp_path / "plot.svg"
    assert bench("--json", figures, "--only", "start-up")[0] is None
    monkeypatch.setattr(servers, "memwarden_process", in_a_thread)
    others = [name for name in command.PARTS if name != "start-up"]
    problems, output = bench("--json", figures, "--plot", plot, "--only", *others)
    assert problems is None
    assert "Skipped. Recall needs --locomo DIR." in output.out
    stored = json.loads(figures.read_text())["parts"]
    if "postgres" not in stored and not os.environ.get("CI"):
        pytest.skip("PostgreSQL's server is not installed")
    assert set(stored) == set(command.PARTS) - {"recall"}
    targets = {
        name: [each["target"]["bound"] for each in part["lines"] if each["target"]] for name, part in stored.items()
    }
    assert targets == {
        "start-up": [2, 2, 0.3],
        "throughput": [12, 25, 12, 0.7, 0.7, 0.7],
        "latency": [],
        "subject": [50, 50],
        "postgres": [],
        "chain": [],
        "audit": [2],
        "million": [500, 2],
        "proxy": [10],
    }
    for name, count in {"throughput": 3, "latency": 2, "postgres": 2, "million": 1}.items():
        assert [tuple(each) for each in stored[name]["medians"].values()] == [OPERATIONS] * count
    assert stored["postgres"]["settings"]["fsync"] == "on"
    assert len(stored["chain"]["rounds"]) == 3
    assert stored["chain"]["rounds"]["A tenant to each gateway, 2 gateways"]["1"][0][0] > 0
    # Some questions match fewer than ten, and how many are asked depends on the machine.
    assert 1 <= stored["subject"]["medians"]["between_writes"]["items_per_reply"] <= 10
    assert ElementTree.parse(plot).getroot().tag.endswith("svg")
    assert all(line["name"] in output.out for name in set(others) & set(stored) for line in stored[name]["lines"])


def test_a_part_replaces_only_its_own_figures(bench, parts, tmp_path):
    figures = tmp_path / "figures.json"
    parts(first=1, second=1)
    bench("--json", figures)
    parts(first=3, second=3)
    problems, output = bench("--json", figures, "--only", "second", "--check")
    assert problems == "Missed: Wait: 3.0 s"
    assert re.search(r"\| Wait +\| 3.0 s +\| under 2.0 s \| \*\*missed\*\* \|", output.out)
    stored = json.loads(figures.read_text())["parts"]
    assert {name: part["lines"][0]["value"] for name, part in stored.items()} == {"first": 1, "second": 3}


def test_an_aborted_part_fails_the_run_and_stores_nothing(bench, parts, tmp_path):
    parts(first=BenchmarkError("A bad reply."), second=Skipped("No server."), third=1)
    problems, _ = bench("--json", tmp_path / "figures.json")
    assert problems == "Aborted first. A bad reply."
    assert list(json.loads((tmp_path / "figures.json").read_text())["parts"]) == ["third"]


@pytest.mark.parametrize("content", ["notes", "[]", '{"format": 2}'])
def test_a_file_that_holds_something_else_is_left_alone(bench, tmp_path, content):
    (figures := tmp_path / "figures.json").write_text(content)
    assert "Cannot add to" in bench("--json", figures)[0]
    assert figures.read_text() == content


@pytest.mark.parametrize("main", [command.main, throughput.main])
@pytest.mark.parametrize("flags", ["--seconds 0", "--seconds nan", "--rounds 0", "--locomo nowhere", "--json no/where"])
def test_bad_options_are_named(bench, main, flags):
    code, output = bench(*flags.split(), main=main)
    assert code == 2
    assert f"argument {flags.split()[0]}:" in output.err


@pytest.mark.parametrize(("kind", "is_missed"), [("at least", False), ("at most", False), ("under", True)])
def test_a_figure_on_its_bound(kind, is_missed):
    assert Line("Wait", 2, "{}", Target(kind, 2)).is_missed is is_missed


def test_a_failed_or_wrong_reply_aborts(start_gateway):
    port = port_of(start_gateway())
    workload = Workload(corpus.generated(20, 10), 20)
    get = next(workload.requests("get"))
    with pytest.raises(BenchmarkError, match="404 Not Found"):
        send_all(port, iter([get]))
    send_all(port, workload.filling())
    assert send_all(port, iter([get])).items_per_reply >= 1
    with pytest.raises(BenchmarkError, match="Wanted 200 with b'another-memory'"):
        send_all(port, iter([Request(get.wire, b"another-memory")]))


@pytest.mark.parametrize("operation", OPERATIONS)
def test_requests_reach_every_subject_and_never_repeat_an_id(operation):
    workload = Workload(corpus.generated(20, 10), 200)
    streams = [workload.requests(operation), workload.requests(operation)]
    bodies = [json.loads(next(stream).wire.partition(b"\r\n\r\n")[2]) for stream in streams * 200]
    assert len({body["policy_context"]["acting_for_subject"]["id"] for body in bodies}) == 20
    assert len({body["request_id"] for body in bodies}) == 400


def test_a_store_is_made_once_and_never_by_halves(tmp_path):
    def fail(folder):
        (folder / "half").touch()
        raise BenchmarkError("Interrupted.")

    stores = Stores(tmp_path, tmp_path, 1)
    with pytest.raises(BenchmarkError):
        stores.made("store", fail)
    assert not list(tmp_path.iterdir())
    assert stores.made("store", Path.touch) == stores.made("store", fail)


def test_the_manual_names_every_part():
    manual = (ROOT / "docs" / "benchmarks.md").read_text()
    assert [name for name in command.PARTS if f"`--only {name}" not in manual] == []
