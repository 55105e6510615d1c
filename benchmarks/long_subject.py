"""Measures lexical search in one subject with very many memories, and what a subject's first search costs."""

from collections.abc import Iterator
from pathlib import Path

from . import corpus
from .bench import Bench
from .load import Figures, Request, drive, send_all
from .report import Line, Report, Target
from .stores import fingerprint
from .workload import Workload

_P95_MS = Target("under", 50)


def store(bench: Bench) -> Path:
    def fill(folder: Path) -> None:
        bench.stores.import_into(folder, lambda key: [each.importing() for each in _workloads(bench, key)])

    name = "-".join(map(fingerprint, _corpora(bench)))
    return bench.stores.made(f"subject-{bench.sizes.long_subject}-{name}", fill)


def measure(bench: Bench) -> Report:
    sizes, filled = bench.sizes, store(bench)
    rounds = [_one_round(bench, filled) for _ in range(sizes.rounds)]
    medians = {name: Figures.median([each[name] for each in rounds]) for name in rounds[0]}
    steady, between_writes, among = medians["steady"], medians["between_writes"], f"{sizes.long_subject:,} memories"
    lines = [
        Line(f"Search p50, {among}", steady.p50_ms, "{:,.1f} ms"),
        Line(f"Search p95, {among}", steady.p95_ms, "{:,.1f} ms", _P95_MS),
        Line(f"Search p50, {among}, between writes", between_writes.p50_ms, "{:,.1f} ms"),
        Line(f"Search p95, {among}, between writes", between_writes.p95_ms, "{:,.1f} ms", _P95_MS),
        Line(f"First search, {sizes.per_subject:,} memories", medians["first_of_usual"].p50_ms, "{:,.0f} ms"),
        Line(f"First search, {among}", medians["first_of_long"].p50_ms, "{:,.0f} ms"),
    ]
    setup = (
        f"1 connection, generated text, {steady.items_per_reply:.1f} results a search; "
        f"median of {sizes.rounds} x {sizes.seconds:g} s, each in a new process."
    )
    return Report(setup, {"medians": medians, "rounds": rounds}, lines=lines)


def _one_round(bench: Bench, filled: Path) -> dict[str, Figures]:
    with bench.gateway(filled) as (server, key):
        usual, long = _workloads(bench, key)
        searches = long.requests("search")
        return {
            "first_of_usual": send_all(server.port, usual.first_searches()),
            "first_of_long": send_all(server.port, long.first_searches()),
            "steady": drive(server.port, searches, 1, bench.sizes.seconds),
            "between_writes": drive(server.port, _after(long.requests("write"), searches), 1, bench.sizes.seconds),
        }


def _after(writes: Iterator[Request], searches: Iterator[Request]) -> Iterator[Request]:
    for write, search in zip(writes, searches, strict=True):
        yield write._replace(is_timed=False)
        yield search


def _corpora(bench: Bench) -> tuple[corpus.Corpus, corpus.Corpus]:
    """Always generated, since LoCoMo has too few turns."""
    sizes = bench.sizes
    return corpus.generated(sizes.small_store, sizes.per_subject), corpus.generated(*[sizes.long_subject] * 2)


def _workloads(bench: Bench, key: str | None) -> tuple[Workload, Workload]:
    usual, long = _corpora(bench)
    return Workload(usual, len(usual.stored), key), Workload(long, len(long.stored), key, prefix="long")
