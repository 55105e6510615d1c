"""Measures how long a lone client waits, on Memwarden and on mgp-gateway."""

from .bench import OURS, Bench, medians_of, table_of
from .report import Report


def measure(bench: Bench) -> Report:
    setup = bench.setup(1, bench.sizes.small_store, 1, is_compared=True)
    medians = medians_of(bench.compare({OURS: bench.ours, **bench.references()}, 1, 1))
    table = table_of("p50 / p99 ms", medians, "{p50_ms:,.2f} / {p99_ms:,.2f}")
    return Report(f"{setup}\nThere is no target.", {"medians": medians}, table)
