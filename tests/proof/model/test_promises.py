"""The state machine, on each built-in adapter: seeded and quick here, and long under the `soak` mark."""

import itertools
import os
import shutil
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from .machine import Promises


@pytest.fixture
def run(request, adapter, tmp_path, new_database):
    numbers = itertools.count()

    def new_store():
        (data_dir := tmp_path / f"data-{next(numbers)}").mkdir(mode=0o700)
        if adapter == "postgres":
            dsn = new_database(f"TEMPLATE {request.getfixturevalue('postgres_template')}")
            return {"adapter": adapter, "data_dir": data_dir, "postgres_dsn": dsn}
        if adapter != "memory":
            shutil.copy(request.getfixturevalue("sqlite_template"), data_dir)
        return {"adapter": adapter, "data_dir": data_dir}

    def run(first_seed, runs, steps):
        tally = Counter()
        # A step is one seed, which does not shrink. A failure prints every request that led to it.
        limits = settings(
            max_examples=runs,
            stateful_step_count=steps,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
            report_multiple_bugs=False,
        )
        run_state_machine_as_test(seed(first_seed)(lambda: Promises(new_store(), first_seed, tally)), settings=limits)
        return tally

    return run


def test_random_requests_keep_the_promises(run, adapter):
    assert run(adapter, runs=2, steps=50)["steps"] >= 50


@pytest.mark.soak
def test_many_random_requests_keep_the_promises(run, adapter):
    first_seed = os.environ.get("MODEL_SEED") or os.urandom(4).hex()
    print(f"\n{adapter}: MODEL_SEED={first_seed}")
    tally = run(f"{first_seed} {adapter}", runs=int(os.environ.get("MODEL_RUNS", "15")), steps=150)
    print(f"{tally.pop('runs')} runs, {tally['steps']} steps, {tally.pop('requests')} requests with the checks")
    print(", ".join(f"{name}: {count}" for name, count in sorted(tally.items())))
    assert tally["steps"] > 100
