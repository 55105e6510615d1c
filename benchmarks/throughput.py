"""Measures get, search and write on Memwarden and on mgp-gateway's memory and graph adapters, in one run."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from . import BenchmarkError, machine
from .bench import CONNECTIONS, OURS, REFERENCE, Bench, Contender, Starter, medians_of, open_bench, rates_table
from .options import add_load_options, parse, parser_for
from .report import Line, Report, Target, write_json
from .workload import OPERATIONS, Workload

_TIMES_THE_REFERENCE = {"get": 12, "search": 25, "write": 12}
_SHARE_KEPT = Target("at least", 0.7)


def measure(bench: Bench) -> Report:
    sizes, references = bench.sizes, bench.references()
    # Before anything slow, since this finds out whether the reference runs.
    setup = bench.setup(CONNECTIONS, sizes.small_store, sizes.rounds, is_compared=True)
    large = f"{OURS}, {sizes.large_store:,} memories"
    starters: dict[str, Starter] = {large: partial(_on_the_large_store, bench), OURS: bench.ours, **references}
    bench.stores.of_size(bench.corpus, sizes.large_store)
    rounds = bench.compare(starters, CONNECTIONS, sizes.rounds)
    medians = medians_of({name: rounds[name] for name in (OURS, large, *references)})
    ours = {operation: each.rate for operation, each in medians[OURS].items()}
    ratios = {op: ours[op] / max(medians[name][op].rate for name in references) for op in OPERATIONS}
    shares = {op: medians[large][op].rate / ours[op] for op in OPERATIONS}
    lines = [
        Line(f"{op}, over the better {REFERENCE}", ratios[op], "{:.1f}x", Target("at least", _TIMES_THE_REFERENCE[op]))
        for op in OPERATIONS
    ]
    lines += [Line(f"{op}, kept at {sizes.large_store:,}", shares[op], "{:.0%}", _SHARE_KEPT) for op in OPERATIONS]
    found = "; ".join(f"{name}: {measured['search'].items_per_reply:.1f}" for name, measured in medians.items())
    busiest = max(each.generator_cores for measured in medians.values() for each in measured.values())
    setup += f"\nResults a search: {found}. The load generator took at most {busiest:.0%} of a core."
    figures = {"ratios": ratios, "shares_kept": shares, "medians": medians, "rounds": rounds}
    return Report(setup, figures, rates_table(medians), lines)


def too_low(ratios: Mapping[str, float], at_least: float) -> list[str]:
    return [f"Below {at_least:g}x: {operation} {ratio:.2f}x" for operation, ratio in ratios.items() if ratio < at_least]


@contextmanager
def _on_the_large_store(bench: Bench) -> Iterator[Contender]:
    memories = bench.sizes.large_store
    with bench.gateway(bench.stores.of_size(bench.corpus, memories)) as (server, key):
        yield Contender(server.port, Workload(bench.corpus, memories, key))


def main() -> None:
    parser = parser_for("benchmarks.throughput", __doc__)
    add_load_options(parser)
    options = parse(parser)
    try:
        with open_bench(options) as bench:
            report = measure(bench)
    except BenchmarkError as error:
        sys.exit(f"Aborted. {error}")
    hardware = machine.describe(options.data_parent)
    print(report.markdown(), hardware, sep="\n")
    if options.json:
        write_json(options.json, {"machine": hardware, **report.to_json()})
    sys.exit("\n".join(too_low(report.figures["ratios"], options.at_least)) or None)


if __name__ == "__main__":
    main()
