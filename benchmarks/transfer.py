"""Measures `memwarden import` and `export` against a gateway process on SQLite: speed, and peak resident memory."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from memwarden.protocol import Json

from . import BenchmarkError, corpus, machine, servers
from .load import Request, send_all
from .options import parse, parser_for, positive
from .report import markdown_table, write_json
from .stores import scratch_folder
from .workload import envelope, episode

TARGET_RATE = 5000
TARGET_MEGABYTES = 300

_BATCH_WRITTEN = 10_000
_BATCH = 500


@dataclass(frozen=True)
class Measured:
    seconds: float
    rate: float
    command_cpu_seconds: float
    command_megabytes: float
    gateway_megabytes: float


def main() -> None:
    options = _options()
    try:
        measured = _run(options)
    except BenchmarkError as error:
        sys.exit(f"Aborted. {error}")
    missed = [
        f"{name} took {peak:.0f} MB"
        for name, each in measured.items()
        if (peak := max(each.command_megabytes, each.gateway_megabytes)) >= TARGET_MEGABYTES
    ]
    if measured["import"].rate < TARGET_RATE:
        missed.append(f"import loaded {measured['import'].rate:,.0f} a second")
    if missed and options.check:
        sys.exit(f"Missed: {', '.join(missed)}")


def _run(options: argparse.Namespace) -> dict[str, Measured]:
    count, texts = options.memories, corpus.generated().fresh
    with scratch_folder(options.data_parent) as folder:
        given, exported = folder / "given.jsonl", folder / "exported.jsonl"
        with given.open("w") as file:
            file.writelines(json.dumps(memory) + "\n" for memory in _memories(texts, count))
        size = given.stat().st_size
        # Each step has a gateway process of its own, so that a peak belongs to that step.
        workers = ("--workers", str(options.workers))
        parallel = ("--parallel", str(1 if options.workers == 1 else min(4 * options.workers, 16)))
        measured = {
            "import": _measure(folder, ["import", str(given), *parallel], count, *workers),
            "export": _measure(folder, ["export", str(exported)], count, *workers),
        }
        _require_equal(given, exported)
        (other := folder / "other").mkdir()
        batch_rate = _write_batch_rate(other, texts, min(count, _BATCH_WRITTEN))
    ratio = measured["import"].rate / batch_rate
    columns = {
        "Seconds": "{0.seconds:.1f}",
        "Memories a second": "{0.rate:,.0f}",
        "Command's CPU seconds": "{0.command_cpu_seconds:.1f}",
        "Command's peak, MB": "{0.command_megabytes:.0f}",
        "Gateway's peak, MB": "{0.gateway_megabytes:.0f}",
    }
    rows = [[step, *(cell.format(each) for cell in columns.values())] for step, each in measured.items()]
    print(markdown_table([["Command", *columns], *rows]))
    print(f"\nImport is {ratio:.1f}x write/batch ({batch_rate:,.0f} a second, {_BATCH} a request, on an empty store).")
    setup = (
        f"{count:,} memories ({size / 1e6:,.0f} MB of generated text), {corpus.PER_SUBJECT} a subject; "
        f"{options.workers} worker(s); {machine.describe(options.data_parent)}"
    )
    print(setup)
    if options.json:
        report = {"setup": setup, "write_batch_rate": batch_rate, "import_to_write_batch": ratio, **measured}
        write_json(options.json, report)
    return measured


def _memories(texts: Sequence[str], count: int) -> Iterator[Json]:
    for number in range(count):
        subject = {"kind": "user", "id": f"user-{number // corpus.PER_SUBJECT}"}
        yield episode(f"memory-{number:08}", subject, number, f"{texts[number % len(texts)]} ({number})")


def _measure(folder: Path, arguments: list[str], count: int, *gateway_flags: str) -> Measured:
    with servers.memwarden_process(folder, *gateway_flags) as gateway:
        where = ["--url", f"http://{servers.HOST}:{gateway.port}", "--data-dir", str(servers.data_dir(folder))]
        log = folder / "command.log"
        started = time.perf_counter()
        with log.open("wb") as output:
            command = subprocess.Popen(
                [*servers.MEMWARDEN, *arguments, *where],
                stdout=output,
                stderr=output,
                cwd=folder,
                env=servers.default_environment(),
            )
            _, status, usage = os.wait4(command.pid, 0)
        seconds = time.perf_counter() - started
        command.returncode = os.waitstatus_to_exitcode(status)
        if command.returncode:
            raise BenchmarkError(f"`memwarden {arguments[0]}` failed:\n{log.read_text(errors='replace')[-2000:]}")
        cpu_seconds, gateway_peak = usage.ru_utime + usage.ru_stime, servers.peak_megabytes(gateway)
        return Measured(seconds, count / seconds, cpu_seconds, usage.ru_maxrss * 1024 / 1e6, gateway_peak)


def _require_equal(given: Path, exported: Path) -> None:
    """A batch is stored at one instant, so the export's order may differ from the file's."""

    def fingerprint(path: Path) -> tuple[int, int]:
        count = total = 0
        with path.open("rb") as file:
            for memory in map(json.loads, file):
                count += 1
                total += hash((memory["memory_id"], memory["created_at"], memory["content"]["statement"]))
        return count, total

    if fingerprint(given) != fingerprint(exported):
        raise BenchmarkError("The export does not hold the memories that were imported.")


def _write_batch_rate(folder: Path, texts: Sequence[str], count: int) -> float:
    memories, requests = _memories(texts, count), list[Request]()
    while batch := list(islice(memories, _BATCH)):
        payload = {"items": [{"memory": memory} for memory in batch]}
        wire = envelope("write/batch", "write", f"batch-{len(requests)}", batch[0]["subject"], payload, None)
        requests.append(Request(wire, b'"created"', len(batch)))
    with servers.memwarden(folder) as port:
        figures = send_all(port, iter(requests))
    return figures.rate * count / len(requests)


def _options() -> argparse.Namespace:
    parser = parser_for("benchmarks.transfer", __doc__)
    add = parser.add_argument
    add("--memories", type=positive, default=100_000, help="how many to import and export (default: 100000)")
    add("--workers", type=positive, default=1, help="the gateway's; with several, each is sent four batches at once")
    add("--check", action="store_true", help=f"fail below {TARGET_RATE} a second, or from {TARGET_MEGABYTES} MB")
    options = parse(parser)
    if sys.platform != "linux":
        parser.error("peak memory is read from /proc, so this runs only on Linux")
    return options


if __name__ == "__main__":
    main()
