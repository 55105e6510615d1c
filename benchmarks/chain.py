"""Finds where one tenant's audit chain, whose commits take turns, stops further gateways from helping."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, product
from typing import NamedTuple

import psycopg

from . import servers
from .bench import CONNECTIONS, WARM_UP_SHARE, Bench
from .load import Request, drive
from .postgres_server import PostgresServer, installed_binaries, sql
from .report import Report, progress
from .workload import AGENT, Workload

_MOST_ROUNDS = 3
_SAMPLE_SECONDS = 0.02
_WAITING = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
# For the gateway at a place, the tenants that it is sent, out of as many as there are gateways.
_SPREADS: dict[str, Callable[[int, int], Sequence[int]]] = {
    "One tenant": lambda place, gateways: [0],
    "Every tenant on every gateway": lambda place, gateways: range(gateways),
    "A tenant to each gateway": lambda place, gateways: [place],
}


class _Measured(NamedTuple):
    rate: float
    p50_ms: float
    waiting_share: float
    """Of the gateways' time, spent waiting for a chain that another holds."""


def measure(bench: Bench) -> Report:
    sizes, count = bench.sizes, min(bench.sizes.rounds, _MOST_ROUNDS)
    # With no siblings asked for, every commit is delayed.
    server = PostgresServer(installed_binaries(), {"commit_siblings": "0"}, bench.options.data_parent)
    rounds: dict[str, dict[int, list[_Measured]]] = {}
    try:
        for number in range(1, count + 1):
            for layout, delay, measured in _round(bench, server):
                rounds.setdefault(layout, {}).setdefault(delay, []).append(measured)
                progress(f"Round {number}/{count}, {layout}, {delay} ms: {measured.rate:,.0f}/s")
    finally:
        server.destroy()
    heading = ["Writes a second (p50 ms, time waiting for a chain)", *(f"+{ms} ms" for ms in sizes.commit_delays_ms)]
    rows = [[layout, *map(_cell, by_delay.values())] for layout, by_delay in rounds.items()]
    setup = (
        f"{CONNECTIONS} connections to each gateway; median of {count} x {sizes.seconds:g} s. The columns are "
        "PostgreSQL's commit_delay, which stands for a slower disk or a synchronous standby. There is no target."
    )
    return Report(setup, {"fields": _Measured._fields, "rounds": rounds}, [heading, *rows])


def _round(bench: Bench, server: PostgresServer) -> Iterator[tuple[str, int, _Measured]]:
    sizes, dsn = bench.sizes, server.create_database()
    flags = "--adapter", "postgres", "--postgres-dsn", dsn, "--auth-mode", "api_key"
    with ExitStack() as running:
        folders = [running.enter_context(bench.stores.scratch()) for _ in range(max(sizes.gateways))]
        ports = [running.enter_context(servers.memwarden(folder, *flags)) for folder in folders]
        keys = [servers.bound_key(folders[0], ports[0], AGENT, f"tenant-{n}") for n in range(len(ports))]
        # By gateway, then tenant. Each gateway has subjects of its own, so that only the chain is shared.
        writes = [
            [Workload(bench.corpus, sizes.small_store, key, f"user{place}").requests("write") for key in keys]
            for place in range(len(ports))
        ]
        for delay, gateways, (name, spread) in product(sizes.commit_delays_ms, sizes.gateways, _SPREADS.items()):
            if gateways == 1 and name != "One tenant":
                continue
            sql(dsn, f"ALTER SYSTEM SET commit_delay = {delay * 1000}")
            sql(dsn, "SELECT pg_reload_conf()")
            streams = [
                chain.from_iterable(zip(*(writes[place][tenant] for tenant in spread(place, gateways)), strict=True))
                for place in range(gateways)
            ]
            _drive_together(dsn, ports[:gateways], streams, sizes.seconds * WARM_UP_SHARE)
            sql(dsn, "ANALYZE")
            layout = f"{name}, {gateways} gateway{'s' if gateways > 1 else ''}"
            yield layout, delay, _drive_together(dsn, ports[:gateways], streams, sizes.seconds)
    server.drop_database(dsn)


def _drive_together(dsn: str, ports: Sequence[int], streams: Sequence[Iterator[Request]], seconds: float) -> _Measured:
    with ThreadPoolExecutor(len(ports)) as pool, psycopg.connect(dsn, autocommit=True) as watcher:
        runs = [pool.submit(drive, port, each, CONNECTIONS, seconds) for port, each in zip(ports, streams, strict=True)]
        waiting: list[int] = []
        while not waiting or not all(run.done() for run in runs):
            waiting += watcher.execute(_WAITING).fetchall()[0]
            time.sleep(_SAMPLE_SECONDS)
    figures = [run.result() for run in runs]
    p50_ms = statistics.median(each.p50_ms for each in figures)
    return _Measured(sum(each.rate for each in figures), p50_ms, statistics.mean(waiting) / len(ports))


def _cell(rounds: Sequence[_Measured]) -> str:
    rate, p50_ms, waiting_share = map(statistics.median, zip(*rounds, strict=True))
    return f"{rate:,.0f} ({p50_ms:,.0f}, {waiting_share:.0%})"
