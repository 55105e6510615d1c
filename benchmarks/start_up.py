"""Times the start of a gateway, and `memwarden --help`."""

import statistics
import subprocess
import sysconfig
import time
from pathlib import Path

from . import BenchmarkError, servers
from .bench import Bench
from .report import Line, Report, Target

READY = Target("under", 2)

_HELP = Target("under", 0.3)


def measure(bench: Bench) -> Report:
    rounds = [_one_round(bench) for _ in range(bench.sizes.rounds)]
    new, existing, help_seconds = map(statistics.median, zip(*rounds, strict=True))
    lines = [
        Line("Start-up to ready, new store", new, "{:.2f} s", READY),
        Line("Start-up to ready, existing store", existing, "{:.2f} s", READY),
        Line("`memwarden --help`", help_seconds, "{:.2f} s", _HELP),
    ]
    setup = f"From starting the process until /readyz answers, or until it ends; median of {len(rounds)}."
    return Report(setup, {"rounds": rounds}, lines=lines)


def _one_round(bench: Bench) -> tuple[float, float, float]:
    with bench.stores.scratch() as folder:
        return _seconds_to_ready(folder), _seconds_to_ready(folder), _seconds_for_help(folder)


def _seconds_to_ready(folder: Path) -> float:
    with servers.memwarden_process(folder) as server:
        return server.seconds_to_ready


def _seconds_for_help(folder: Path) -> float:
    command = [str(Path(sysconfig.get_path("scripts")) / "memwarden"), "--help"]
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=servers.default_environment())
    seconds = time.perf_counter() - started
    if done.returncode or "serve" not in done.stdout:
        raise BenchmarkError(f"`memwarden --help` failed:\n{done.stdout}{done.stderr}")
    return seconds
