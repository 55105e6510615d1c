"""Measures Memwarden against its targets, part by part. docs/benchmarks.md has the method."""

import argparse
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime

from . import (
    BenchmarkError,
    Skipped,
    audit_log,
    chain,
    latency,
    long_subject,
    machine,
    million,
    postgres,
    proxy,
    recall_targets,
    start_up,
    throughput,
)
from .bench import Bench, open_bench
from .options import ROOT, add_load_options, folder, output_file, parse, parser_for
from .report import Report, progress, stored_parts, write_json

PARTS: dict[str, Callable[[Bench], Report]] = {
    "start-up": start_up.measure,
    "throughput": throughput.measure,
    "latency": latency.measure,
    "subject": long_subject.measure,
    "postgres": postgres.measure,
    "chain": chain.measure,
    "audit": audit_log.measure,
    "million": million.measure,
    "proxy": proxy.measure,
    "recall": recall_targets.measure,
}
# Neither of these measures anything.
_CHORES = ("stores", "plot")


def main() -> None:
    options = _options()
    try:
        problems = _run(options)
    except BenchmarkError as error:
        sys.exit(f"Aborted. {error}")
    sys.exit("\n".join(problems) or None)


def _run(options: argparse.Namespace) -> list[str]:
    parts = stored_parts(options.json) if options.json else {}
    hardware, problems = machine.describe(options.data_parent), list[str]()
    with open_bench(options, options.keep) as bench:
        if "stores" in options.only:
            for make in (long_subject.store, audit_log.stores, million.store):
                make(bench)
        for name in filter(options.only.__contains__, PARTS):
            print(f"## {name}\n", flush=True)
            started = time.perf_counter()
            try:
                report = PARTS[name](bench)
            except Skipped as reason:
                print(f"Skipped. {reason}\n")
                continue
            except BenchmarkError as error:
                print("Aborted.\n")
                problems.append(f"Aborted {name}. {error}")
                continue
            print(report.markdown(), end="\n\n", flush=True)
            progress(f"Measured {name} in {time.perf_counter() - started:,.0f} s")
            problems += _shortfalls(name, report, options)
            parts[name] = {"date": datetime.now(UTC).date().isoformat(), "machine": hardware, **report.to_json()}
            if options.json:
                write_json(options.json, {"parts": parts})
    print(hardware)
    if options.plot:
        # matplotlib is slow to import.
        from . import plot

        if not plot.draw(stored_parts(options.json), options.plot):
            progress(f"{options.json} holds nothing to plot.")
    return problems


def _shortfalls(name: str, report: Report, options: argparse.Namespace) -> list[str]:
    too_low = throughput.too_low(report.figures["ratios"], options.at_least) if name == "throughput" else []
    return too_low + [f"Missed: {each}" for each in report.missed() if options.check]


def _options() -> argparse.Namespace:
    parser = parser_for("benchmarks", __doc__)
    add_load_options(parser)
    add, choices = parser.add_argument, [*PARTS, *_CHORES]
    add("--only", nargs="+", action="extend", choices=choices, metavar="PART", help=f"any of: {', '.join(choices)}")
    add("--keep", type=folder, metavar="DIR", help="keep the filled stores here, and use those that are there")
    add("--plot", type=output_file, metavar="FILE", help="draw the figures of --json here, as .svg or .png")
    add("--check", action="store_true", help="fail if a target is missed")
    parser.epilog = "Without --json or --quick, docs/benchmarks.json is updated and docs/benchmarks.svg is drawn."
    options = parse(parser)
    options.only = options.only or list(PARTS)
    if not (options.json or options.quick):
        options.json = ROOT / "docs" / "benchmarks.json"
        options.plot = options.plot or options.json.with_suffix(".svg")
    if (options.plot or "plot" in options.only) and not (options.json and options.plot):
        parser.error("a plot needs both --json and --plot")
    if options.plot and options.plot.suffix not in (".svg", ".png"):
        parser.error("--plot takes a file that ends in .svg or .png")
    if "stores" in options.only and not options.keep:
        parser.error("--only stores needs --keep")
    return options


if __name__ == "__main__":
    main()
