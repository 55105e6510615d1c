"""Measures get, search and write on PostgreSQL, with one worker and with two."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from .bench import CONNECTIONS, Bench, Contender, Starter, medians_of, rates_table
from .postgres_server import PostgresServer, installed_binaries, sql
from .report import Report

_WORKERS = {"PostgreSQL, 1 worker": 1, "PostgreSQL, 2 workers": 2}
_MOST_ROUNDS = 3


def measure(bench: Bench) -> Report:
    count = min(bench.sizes.rounds, _MOST_ROUNDS)
    server = PostgresServer(installed_binaries(), {}, bench.options.data_parent)
    try:
        shown = ("server_version", "fsync", "synchronous_commit")
        settings = {name: sql(server.dsn(), f"SHOW {name}")[0][0] for name in shown}
        starters: dict[str, Starter] = {name: partial(_gateway, bench, server, n) for name, n in _WORKERS.items()}
        rounds = bench.compare(starters, CONNECTIONS, count)
    finally:
        server.destroy()
    medians = medians_of(rounds)
    setup = (
        f"{bench.setup(CONNECTIONS, bench.sizes.small_store, count)}\nThe database is on the same cores: "
        f"{', '.join(f'{name} {value}' for name, value in settings.items())}. There is no target."
    )
    return Report(setup, {"settings": settings, "medians": medians, "rounds": rounds}, rates_table(medians))


@contextmanager
def _gateway(bench: Bench, server: PostgresServer, workers: int) -> Iterator[Contender]:
    dsn = server.create_database()
    with bench.ours("--adapter", "postgres", "--postgres-dsn", dsn, "--workers", str(workers)) as contender:
        # Autovacuum does this within a minute, which is longer than a round.
        sql(dsn, "ANALYZE")
        yield contender
    server.drop_database(dsn)
