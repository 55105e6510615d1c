"""Times audit queries through HTTP. Run by itself, it measures one log, and its verification too."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from . import BenchmarkError, audit_events, machine, servers
from .audit_events import Query
from .bench import Bench
from .load import Request, send_all
from .options import parse, parser_for, positive
from .report import Line, Report, Target, write_json
from .stores import scratch_folder
from .workload import envelope

_GROWTH = Target("at most", 2)
_QUERIES_PER_TURN = 9
_OPERATOR = {"kind": "user", "id": "operator"}


class _Log(NamedTuple):
    port: int
    key: str


def stores(bench: Bench) -> dict[int, Path]:
    counts = bench.sizes.short_log, bench.sizes.long_log
    return {n: bench.stores.made(f"events-{n}", partial(audit_events.write_log, count=n)) for n in counts}


def measure(bench: Bench) -> Report:
    with ExitStack() as running:
        logs = {}
        for count, store in stores(bench).items():
            folder = running.enter_context(bench.stores.scratch(store))
            logs[count] = _Log(running.enter_context(servers.memwarden(folder)), servers.admin_key(folder))
        times = _milliseconds(logs, bench.sizes.rounds)
    short, long = logs
    growth = {name: each[long] / each[short] for name, each in times.items()}
    table = [["Median ms", f"{short:,} events", f"{long:,} events", "Growth", "Target", "Result"]]
    for name, each in times.items():
        judged = Line(name, growth[name], "{:.1f}x", _GROWTH).cells()[1:]
        table.append([name, f"{each[short]:.1f}", f"{each[long]:.1f}", *judged])
    worst = Line(f"Worst audit query, {long:,} events over {short:,}", max(growth.values()), "{:.1f}x", _GROWTH)
    setup = (
        "1 connection, an admin's key, as many events in a reply from either log; "
        f"median of {bench.sizes.rounds} x {_QUERIES_PER_TURN} queries."
    )
    return Report(setup, {"milliseconds": times, "growth": growth}, table, [worst])


def _milliseconds(logs: Mapping[int, _Log], rounds: int) -> dict[str, dict[int, float]]:
    times: dict[str, dict[int, list[float]]] = {}
    for name in list(audit_events.queries(audit_events.SHORTEST)) * rounds:
        for count, log in logs.items():
            query = audit_events.queries(count)[name]
            figures = send_all(log.port, _repeated(query, log.key))
            if figures.items_per_reply != query.events:
                raise BenchmarkError(f"{name}: {figures.items_per_reply:g} events were found, not {query.events}.")
            times.setdefault(name, {}).setdefault(count, []).append(figures.p50_ms)
    return {name: {count: statistics.median(each[count]) for count in each} for name, each in times.items()}


def _repeated(query: Query, key: str) -> Iterator[Request]:
    wire = envelope(query.path, "read", "audit-query", _OPERATOR, query.payload, key)
    return iter([Request(wire, b'"event_id"', query.events)] * _QUERIES_PER_TURN)


def _one_log(folder: Path, count: int, dsn: str | None) -> Report:
    audit_events.write_log(folder, count, dsn)
    database = ["--postgres-dsn", dsn] if dsn else []
    with servers.memwarden(folder, "--adapter", "postgres" if dsn else "sqlite", *database) as port:
        times = _milliseconds({count: _Log(port, servers.admin_key(folder))}, 1)
    lines = [Line(name, each[count], "{:.1f} ms") for name, each in times.items()]
    command = [*servers.MEMWARDEN, "audit", "verify", *(database or ["--data-dir", str(servers.data_dir(folder))])]
    started = time.perf_counter()
    if subprocess.run(command, stdout=sys.stderr, cwd=folder, env=servers.default_environment()).returncode:
        raise BenchmarkError("`memwarden audit verify` failed.")
    lines.append(Line("`memwarden audit verify`", time.perf_counter() - started, "{:,.1f} s"))
    return Report(f"{count:,} events; median of {_QUERIES_PER_TURN} queries; {machine.describe(folder)}", lines=lines)


def main() -> None:
    parser = parser_for("benchmarks.audit_log", __doc__)
    parser.add_argument("--events", type=positive, default=1_000_000, help="the log's length (default: 1000000)")
    parser.add_argument("--postgres-dsn", help="an empty database (default: SQLite)")
    options = parse(parser)
    if options.events < audit_events.SHORTEST:
        parser.error(f"--events takes at least {audit_events.SHORTEST}")
    try:
        with scratch_folder(options.data_parent) as folder:
            report = _one_log(folder, options.events, options.postgres_dsn)
    except BenchmarkError as error:
        sys.exit(f"Aborted. {error}")
    print(report.markdown())
    if options.json:
        write_json(options.json, report.to_json())


if __name__ == "__main__":
    main()
