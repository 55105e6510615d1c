"""Measures the resident memory, speed and start-up of a gateway whose store holds a million memories."""

import sys
from pathlib import Path

from . import Skipped, servers
from .bench import CONNECTIONS, OURS, Bench, Contender, rates_table
from .load import send_all
from .report import Line, Report, Target
from .start_up import READY
from .workload import Workload

_MEGABYTES = Target("under", 500)


def store(bench: Bench) -> Path:
    return bench.stores.of_size(bench.corpus, bench.sizes.largest_store, grown_from=bench.sizes.large_store)


def measure(bench: Bench) -> Report:
    if sys.platform != "linux":
        raise Skipped("Peak memory is read from /proc, which needs Linux.")
    memories = bench.sizes.largest_store
    with bench.gateway(store(bench)) as (server, key):
        at_start = servers.peak_megabytes(server)
        workload = Workload(bench.corpus, memories, key)
        cold = send_all(server.port, workload.first_searches(), CONNECTIONS)
        medians = bench.take_turns({OURS: Contender(server.port, workload)}, CONNECTIONS)
        peak = servers.peak_megabytes(server)
    on_disk = sum(file.stat().st_size for file in servers.data_dir(store(bench)).iterdir()) / 1e6
    lines = [
        Line(f"Peak resident memory, {memories:,} memories", peak, "{:,.0f} MB", _MEGABYTES),
        Line("The same, before any search", at_start, "{:,.0f} MB"),
        Line(f"Start-up to ready, {memories:,} memories", server.seconds_to_ready, "{:.2f} s", READY),
        Line(f"First searches of all {workload.subjects:,} subjects", cold.rate, "{:,.0f} a second"),
        Line("The store on disk", on_disk, "{:,.0f} MB"),
    ]
    figures = {"medians": medians, "first_searches": cold}
    return Report(bench.setup(CONNECTIONS, memories, 1), figures, rates_table(medians), lines)
