"""Fails each call that a request makes to the ledger or a backend, in each manner."""

from collections import Counter
from functools import cache

import pytest
from structlog.testing import capture_logs

from memwarden_gateway.governance.background import housekeeping
from memwarden_gateway.governance.subjects import erasing
from memwarden_gateway.governance.transfer.tasks import runner

from .injecting import AFTER, AFTER_FOR_GOOD, BEFORE, MANNERS
from .scenarios import HER_TEXT, SCENARIOS
from .trial import Bench

_POLLS = ("TaskRunner._look", "_Erasing._stored")


async def _do_nothing(_):
    pass


@pytest.fixture(autouse=True)
def _without_pauses(monkeypatch):
    monkeypatch.setattr(housekeeping, "_REST_PER_SCRUB", 0)
    # Its commit at start-up would race with the request's, and take its number.
    monkeypatch.setattr(housekeeping.Housekeeper, "_sweep_retries", _do_nothing)
    monkeypatch.setattr(erasing, "_SCRUB_SECONDS", 0.1)
    monkeypatch.setattr(runner, "_LOOK_EVERY_SECONDS", 0.05)


@pytest.fixture(autouse=True)
def _with_a_clean_log():
    with capture_logs() as lines:
        yield
    assert not [line for line in lines if line["event"] == "unexpected failure" or HER_TEXT in str(line)]


@pytest.fixture(scope="module")
def bench_of(request, tmp_path_factory):
    @cache
    def bench_of(adapter):
        server = request.getfixturevalue("postgres_server") if adapter == "postgres" else None
        return Bench(tmp_path_factory.mktemp(adapter), adapter, server)

    return bench_of


def sweep(bench, name, manners_of):
    with bench.trial(SCENARIOS[name]) as trial:
        calls, before, after = trial.rehearse()
    outcomes, failures = Counter(), []
    # Polls come as often as time allows, and one is like another.
    calls = [call for call in calls if call.number == 1 or not call.name.endswith(_POLLS)]
    for call in calls:
        for manner in manners_of(call):
            with bench.trial(SCENARIOS[name]) as trial:
                try:
                    outcomes[trial.run(call, manner, before, after)] += 1
                except AssertionError as failure:
                    failures.append(f"{call.name} #{call.number} {manner}: {failure}"[:600])
    not_made = outcomes.pop(None, 0)
    print(
        f"\n{bench.adapter}, {name}: {len(calls)} calls; {outcomes.total()} faults: {dict(outcomes)}; {not_made} missed"
    )
    assert not failures, "\n".join(failures)
    return outcomes


@pytest.mark.parametrize("name", ["update", "approval", "purge", "erasure"])
def test_a_crash_just_after_each_lasting_effect(bench_of, name):
    outcomes = sweep(bench_of("file"), name, lambda call: [AFTER_FOR_GOOD] * call.has_lasting_effect)
    assert outcomes["applied"]


@pytest.mark.parametrize(("adapter", "name"), [("sqlite", "consolidation"), ("sqlite", "import"), ("file", "write")])
def test_each_lasting_effect_reported_as_a_failure(bench_of, adapter, name):
    # The gateway finds its own change when it goes to record the failure, and answers as if there had been none.
    assert sweep(bench_of(adapter), name, lambda call: [AFTER] * call.has_lasting_effect)["acknowledged"]


@pytest.mark.soak
@pytest.mark.parametrize("name", SCENARIOS)
@pytest.mark.parametrize("adapter", ["sqlite", "file", "graph", "postgres"])
def test_every_call_failing_in_every_manner(bench_of, adapter, name):
    def manners_of(call):
        # Any other call changes nothing on disk, so a crash there is a crash at the next one that does.
        return MANNERS if call.has_lasting_effect else [BEFORE]

    outcomes = sweep(bench_of(adapter), name, manners_of)
    assert outcomes["absent"] and outcomes["applied"] + outcomes["acknowledged"]
