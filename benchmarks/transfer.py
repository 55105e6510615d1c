"""Measures `memwarden import` and `export` against a gateway process on SQLite: speed, and peak resident memory."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from memwarden import __version__
from memwarden.protocol import Json

from . import BenchmarkError, corpus, machine, servers
from .load import Request, drive, post

TARGET_RATE = 5000
TARGET_MEGABYTES = 300

_BATCH_WRITTEN = 10_000
_BATCH = 500
_BATCH_SECONDS = 600
_START = datetime(2024, 1, 1, tzinfo=UTC)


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
    if (file_system := machine.file_system(options.data_parent)) in machine.IN_MEMORY:
        raise BenchmarkError(f"{options.data_parent} is in memory, where a sync costs nothing. Use --data-parent.")
    count, texts = options.memories, corpus.generated().fresh
    with tempfile.TemporaryDirectory(prefix="memwarden-bench-", dir=options.data_parent) as name:
        folder = Path(name)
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
    print("| Command | Seconds | Memories a second | Command's CPU seconds | Command's peak, MB | Gateway's peak, MB |")
    print("|---|---|---|---|---|---|")
    for step, each in measured.items():
        peaks = f"{each.command_megabytes:.0f} | {each.gateway_megabytes:.0f}"
        print(f"| {step} | {each.seconds:.1f} | {each.rate:,.0f} | {each.command_cpu_seconds:.1f} | {peaks} |")
    print(f"\nImport is {ratio:.1f}x write/batch ({batch_rate:,.0f} a second, {_BATCH} a request, on an empty store).")
    setup = (
        f"{count:,} memories ({size / 1e6:,.0f} MB of generated text), {corpus.PER_SUBJECT} a subject; "
        f"{options.workers} worker(s), {os.cpu_count()} cores, data on {file_system}; "
        f"Python {sys.version.split()[0]}, Memwarden {__version__}"
    )
    print(setup)
    if options.json:
        report = {"setup": setup, "write_batch_rate": batch_rate, "import_to_write_batch": ratio, **measured}
        options.json.write_text(json.dumps(report, indent=2, default=asdict) + "\n")
    return measured


def _memories(texts: Sequence[str], count: int) -> Iterator[Json]:
    for number in range(count):
        yield {
            "memory_id": f"memory-{number:08}",
            "subject": {"kind": "user", "id": f"user-{number // corpus.PER_SUBJECT}"},
            "scope": "user",
            "type": "episodic_event",
            "content": {"statement": f"{texts[number % len(texts)]} ({number})"},
            "source": {"kind": "chat", "ref": f"session-{number // 25}"},
            "created_at": (_START + timedelta(minutes=number)).isoformat(),
        }


def _measure(folder: Path, arguments: list[str], count: int, *gateway_flags: str) -> Measured:
    with servers.memwarden(folder, *gateway_flags) as port:
        where = ["--url", f"http://{servers.HOST}:{port}", "--data-dir", str(servers.data_dir(folder))]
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
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Measured(seconds, count / seconds, cpu_seconds, usage.ru_maxrss * 1024 / 1e6, _gateway_peak())


def _gateway_peak() -> float:
    """Of its largest process. The gateway and its workers are this process's only descendants by now."""
    peaks, parents = [], [os.getpid()]
    for parent in parents:
        for path in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError):
                status = dict(line.split(":", 1) for line in path.read_text(errors="replace").splitlines())
                if int(status["PPid"]) == parent and "VmHWM" in status:
                    parents.append(int(status["Pid"]))
                    peaks.append(int(status["VmHWM"].split()[0]) * 1024 / 1e6)
    if not peaks:
        raise BenchmarkError("The gateway has gone.")
    return max(peaks)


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
        context = {"actor_agent": "benchmark", "acting_for_subject": batch[0]["subject"], "requested_action": "write"}
        payload = {"items": [{"memory": memory} for memory in batch]}
        body = {"request_id": f"batch-{len(requests)}", "policy_context": context, "payload": payload}
        requests.append(Request(post("/mgp/write/batch", json.dumps(body).encode()), b'"created"', len(batch)))
    with servers.memwarden(folder) as port:
        figures = drive(port, iter(requests), 1, _BATCH_SECONDS)
    return figures.rate * count / len(requests)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.transfer", description=__doc__)
    add = parser.add_argument
    add("--memories", type=int, default=100_000, help="how many to import and export (default: 100000)")
    add("--workers", type=int, default=1, help="the gateway's; with several, four batches are sent at once to each")
    add("--check", action="store_true", help=f"fail below {TARGET_RATE} a second, or from {TARGET_MEGABYTES} MB")
    add("--json", type=Path, metavar="FILE", help="also write the figures here")
    add("--data-parent", type=Path, metavar="DIR", help="where data folders go, on a real disk (default: temp folder)")
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("peak memory is read from /proc, so this runs only on Linux")
    if options.memories < 1:
        parser.error("--memories takes a positive number")
    options.data_parent = (options.data_parent or Path(tempfile.gettempdir())).resolve()
    for folder in (options.data_parent, options.json and options.json.parent):
        if folder and not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    return options


if __name__ == "__main__":
    main()
