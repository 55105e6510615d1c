"""Measures get, search and write on Memwarden and on mgp-gateway's memory and graph adapters, in one run."""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TypeAlias

from . import BenchmarkError, corpus, locomo, machine, servers
from .load import Figures, drive
from .workload import AGENT, OPERATIONS, Workload

Starter: TypeAlias = Callable[[Path], AbstractContextManager[int]]
Round: TypeAlias = dict[str, Figures]

OURS = "Memwarden sqlite"
CONNECTIONS = 16

_REFERENCE = Path(__file__).resolve().parent.parent / ".venv-reference" / "bin" / "mgp-gateway"
_WARM_UP_SECONDS = 0.5
_FILL_SECONDS = 600


def main() -> None:
    options = _options()
    try:
        ratios = _run(options)
    except BenchmarkError as error:
        sys.exit(f"Aborted. {error}")
    missed = [f"{operation} {ratio:.2f}x" for operation, ratio in ratios.items() if ratio < options.at_least]
    if missed:
        sys.exit(f"Below {options.at_least:g}x: {', '.join(missed)}")


def _run(options: argparse.Namespace) -> dict[str, float]:
    texts = corpus.from_locomo(options.locomo) if options.locomo else corpus.generated()
    hardware = machine.describe(options.reference, options.data_parent)
    if machine.file_system(options.data_parent) in machine.IN_MEMORY:
        raise BenchmarkError(f"{options.data_parent} is in memory, where a sync costs nothing. Use --data-parent.")
    rounds = _measure(options, Workload(texts))
    medians = {
        name: {operation: Figures.median([each[operation] for each in measured]) for operation in OPERATIONS}
        for name, measured in rounds.items()
    }
    ratios = {
        operation: medians[OURS][operation].rate / max(medians[name][operation].rate for name in rounds if name != OURS)
        for operation in OPERATIONS
    }
    setup = (
        f"{CONNECTIONS} connections, {corpus.MEMORIES:,} memories ({texts.name}), {corpus.PER_SUBJECT} a subject, "
        f"one server process, Memwarden {'with a bound key' if options.keys else 'without keys'}; "
        f"median of {options.rounds} x {options.seconds:g} s"
    )
    _print_table(medians, ratios)
    print(setup, hardware, *([locomo.CREDIT] if options.locomo else []), sep="\n")
    if options.json:
        report = {"setup": setup, "machine": hardware, "ratios": ratios, "medians": medians, "rounds": rounds}
        options.json.write_text(json.dumps(report, indent=2, default=asdict) + "\n")
    return ratios


def _measure(options: argparse.Namespace, workload: Workload) -> dict[str, list[Round]]:
    flags = ("--auth-mode", "api_key") if options.keys else ()
    starters: dict[str, Starter] = {OURS: lambda folder: servers.memwarden(folder, *flags)}
    for adapter in ("memory", "graph"):
        starters[f"mgp-gateway {adapter}"] = partial(servers.reference, options.reference, adapter)
    rounds: dict[str, list[Round]] = {name: [] for name in starters}
    for number in range(1, options.rounds + 1):
        with ExitStack() as running:
            ports, keys = {}, {}
            for name, start in starters.items():
                folder = tempfile.TemporaryDirectory(prefix="memwarden-bench-", dir=options.data_parent)
                path = Path(running.enter_context(folder))
                ports[name] = running.enter_context(start(path))
                if name == OURS and options.keys:
                    keys[name] = servers.bound_key(path, ports[name], AGENT)
            for name, measured in _one_round(ports, keys, workload, options.seconds).items():
                rounds[name].append(measured)
                rates = ", ".join(f"{operation} {each.rate:,.0f}/s" for operation, each in measured.items())
                print(f"Round {number}/{options.rounds}, {name}: {rates}", file=sys.stderr)
    return rounds


def _one_round(ports: dict[str, int], keys: dict[str, str], workload: Workload, seconds: float) -> dict[str, Round]:
    for name, port in ports.items():
        filling = workload.filling(keys.get(name))
        drive(port, filling, 1, _FILL_SECONDS)
        if next(filling, None):
            raise BenchmarkError(f"The store was not filled within {_FILL_SECONDS} s.")
    measured: dict[str, Round] = {name: {} for name in ports}
    # Writes come last, so that every server is read at the same size.
    for operation in OPERATIONS:
        # The servers take turns at each operation, so that a slow spell of the machine falls on all of them.
        for name, port in ports.items():
            requests = workload.requests(operation, keys.get(name))
            drive(port, requests, CONNECTIONS, _WARM_UP_SECONDS)
            measured[name][operation] = drive(port, requests, CONNECTIONS, seconds)
    return measured


def _print_table(medians: dict[str, Round], ratios: dict[str, float]) -> None:
    rows = [["Requests a second (p50 / p99 ms)", *OPERATIONS]]
    for name, measured in medians.items():
        rows.append(
            [name, *(f"{each.rate:,.0f} ({each.p50_ms:.1f} / {each.p99_ms:.1f})" for each in measured.values())]
        )
    rows.append(["Memwarden / the better mgp-gateway", *(f"{ratio:.1f}x" for ratio in ratios.values())])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    for row in rows:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|")
    found = ", ".join(f"{name} {measured['search'].items_per_reply:.1f}" for name, measured in medians.items())
    busiest = max(each.generator_cores for measured in medians.values() for each in measured.values())
    print(f"\nResults a search: {found}. The load generator took at most {busiest:.0%} of a core.")
    print("Memwarden syncs each audit event to disk before the reply; mgp-gateway does not.")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.throughput", description=__doc__)
    add = parser.add_argument
    add("--seconds", type=float, default=3, help="length of each measurement (default: 3)")
    add("--rounds", type=int, default=5, help="rounds, each on a fresh store; the median is shown (default: 5)")
    add("--keys", action=argparse.BooleanOptionalAction, default=True, help="call Memwarden with a bound key (default)")
    add("--locomo", type=Path, metavar="DIR", help="use the turns and questions of these LoCoMo files")
    add("--json", type=Path, metavar="FILE", help="also write the figures here")
    add("--at-least", type=float, default=0, metavar="RATIO", help="fail if any operation's ratio is lower")
    add("--data-parent", type=Path, metavar="DIR", help="where data folders go, on a real disk (default: temp folder)")
    add(
        "--reference", type=Path, default=_REFERENCE, metavar="PROGRAM", help="mgp-gateway (default: .venv-reference's)"
    )
    options = parser.parse_args()
    if not (0 < options.seconds < math.inf and options.rounds > 0 and options.at_least >= 0):
        parser.error("--seconds, --rounds and --at-least take positive numbers")
    # The servers run in their own folders, where a relative path would not hold.
    options.data_parent = (options.data_parent or Path(tempfile.gettempdir())).resolve()
    options.reference = options.reference.absolute()
    for folder in (options.data_parent, options.locomo, options.json and options.json.parent):
        if folder and not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    return options


if __name__ == "__main__":
    main()
