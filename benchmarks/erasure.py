"""Measures the erasure of one large subject from a gateway process on SQLite, while it answers other requests."""

import argparse
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from memwarden import MGPClient, MGPError, PolicyContextBuilder
from memwarden.protocol import Json

from . import BenchmarkError, corpus, machine, servers
from .options import parse, parser_for, positive
from .report import markdown_table, write_json
from .stores import scratch_folder
from .workload import episode

TARGET_SECONDS = 10

_ERASED = {"kind": "user", "id": "the-erased-person"}
_BYSTANDER = "bystander"
_BATCH = 1000
_TIMEOUT_SECONDS = 600


def main() -> None:
    options = _options()
    try:
        figures = _run(options)
    except (BenchmarkError, MGPError) as error:
        sys.exit(f"Aborted. {error}")
    setup = (
        f"{options.erased:,} of {options.memories:,} memories of generated text, spread evenly through the store; "
        f"{machine.describe(options.data_parent)}"
    )
    columns = {
        "Seconds to `bytes_gone`": "{seconds:.1f}",
        "Store, MB": "{megabytes:,.0f}",
        "Other requests answered": "{answered:,}",
        "Their median, ms": "{median_ms:,.1f}",
        "Their worst, ms": "{worst_ms:,.0f}",
    }
    print(markdown_table([list(columns), [cell.format(**figures) for cell in columns.values()]]), setup, sep="\n\n")
    if options.json:
        write_json(options.json, {"setup": setup, **figures})
    if options.check and figures["seconds"] >= TARGET_SECONDS:
        sys.exit(f"Missed: the erasure took {figures['seconds']:.1f} seconds")


def _run(options: argparse.Namespace) -> Json:
    with (
        scratch_folder(options.data_parent) as folder,
        servers.memwarden(folder) as port,
        ThreadPoolExecutor(1) as pool,
    ):
        data, url = servers.data_dir(folder), f"http://{servers.HOST}:{port}"
        operator, stop = PolicyContextBuilder("benchmark", subject_id="operator"), threading.Event()
        with MGPClient(url, api_key=servers.admin_key(folder), timeout=_TIMEOUT_SECONDS) as admin:
            texts = corpus.generated().fresh
            for start in range(0, options.memories, _BATCH):
                numbers = range(start, min(start + _BATCH, options.memories))
                batch = [_memory(n, texts[n % len(texts)], _subject_of(n, options)) for n in numbers]
                admin.import_memories(operator.build("write"), {"memories": batch})
            megabytes = sum(file.stat().st_size for file in data.glob("*.db")) / 1e6
            others = pool.submit(_keep_asking, url, stop)
            try:
                started = time.perf_counter()
                while (result := admin.erase_subject(operator.build("purge"), _ERASED).data).status == "pending":
                    if time.perf_counter() - started > _TIMEOUT_SECONDS:
                        raise BenchmarkError("The erasure stayed pending.")
                seconds = time.perf_counter() - started
            finally:
                stop.set()
        latencies = others.result()
        if result.counts.memories != options.erased:
            raise BenchmarkError(f"{result.counts.memories:,} memories were erased, not {options.erased:,}.")
        if any(_ERASED["id"].encode() in file.read_bytes() for file in data.rglob("*") if file.is_file()):
            raise BenchmarkError("The erased subject's id is still in the store's files.")
    spread = {"median_ms": 1000 * statistics.median(latencies), "worst_ms": 1000 * max(latencies)}
    return {"seconds": seconds, "megabytes": megabytes, "answered": len(latencies), **spread}


def _subject_of(number: int, options: argparse.Namespace) -> Json:
    is_erased = number * options.erased % options.memories < options.erased
    return _ERASED if is_erased else {"kind": "user", "id": f"user-{number // corpus.PER_SUBJECT}"}


def _memory(number: int, text: str, subject: Json) -> Json:
    memory = episode(f"memory-{number:08}", subject, number, f"{text} ({number})")
    return memory | {"created_at": "2024-01-01T00:00:00Z"}


def _keep_asking(url: str, stop: threading.Event) -> list[float]:
    """Writes and searches in turn on one connection, and returns how long each took."""
    caller, subject = PolicyContextBuilder("benchmark", subject_id=_BYSTANDER), {"kind": "user", "id": _BYSTANDER}
    latencies: list[float] = []
    with MGPClient(url, timeout=_TIMEOUT_SECONDS) as client:
        for turn in count():
            started = time.perf_counter()
            if turn % 2:
                client.search_memory(caller.build("search"), "tea")
            else:
                client.write_memory(caller.build("write"), _memory(-1 - turn, "likes tea", subject))
            latencies.append(time.perf_counter() - started)
            if stop.is_set():
                break
    return latencies


def _options() -> argparse.Namespace:
    parser = parser_for("benchmarks.erasure", __doc__)
    add = parser.add_argument
    add("--memories", type=positive, default=100_000, help="how many the store holds (default: 100000)")
    add("--erased", type=positive, default=10_000, help="how many are the erased subject's (default: 10000)")
    add("--check", action="store_true", help=f"fail from {TARGET_SECONDS} seconds")
    options = parse(parser)
    if options.erased > options.memories:
        parser.error("--erased takes a number from 1 to --memories")
    return options


if __name__ == "__main__":
    main()
