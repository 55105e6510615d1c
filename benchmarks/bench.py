"""What the parts of one run share, and how servers are set against each other."""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from . import corpus, locomo, machine, servers
from .load import Figures, drive, send_all
from .report import progress
from .sizes import QUICK, Sizes
from .stores import Stores
from .workload import AGENT, OPERATIONS, Workload

OURS = "Memwarden sqlite"
REFERENCE = "mgp-gateway"
CONNECTIONS = 16

WARM_UP_SHARE = 1 / 6


class Contender(NamedTuple):
    """A running server with a filled store."""

    port: int
    workload: Workload


Starter: TypeAlias = Callable[[], AbstractContextManager[Contender]]
Round: TypeAlias = dict[str, Figures]


class Bench:
    def __init__(self, options: argparse.Namespace, home: Path) -> None:
        self.options = options
        sizes = QUICK if options.quick else Sizes()
        self.sizes = replace(sizes, seconds=options.seconds or sizes.seconds, rounds=options.rounds or sizes.rounds)
        self.stores = Stores(home, options.data_parent, sizes.import_workers)

    @cached_property
    def corpus(self) -> corpus.Corpus:
        shape = self.sizes.small_store, self.sizes.per_subject
        return corpus.from_locomo(self.options.locomo, *shape) if self.options.locomo else corpus.generated(*shape)

    @contextmanager
    def gateway(self, store: Path | None, *flags: str) -> Iterator[tuple[servers.Server, str | None]]:
        """Runs Memwarden on a copy of the store, or else on a new one. Yields the key to call it with, too."""
        keys = self.options.keys
        with (
            self.stores.scratch(store) as folder,
            servers.memwarden_process(folder, *flags, *(("--auth-mode", "api_key") if keys else ())) as server,
        ):
            yield server, servers.bound_key(folder, server.port, AGENT) if keys else None

    @contextmanager
    def ours(self, *flags: str) -> Iterator[Contender]:
        with self.gateway(None, *flags) as (server, key):
            yield self._filled(server.port, key)

    def references(self) -> dict[str, Starter]:
        return {f"{REFERENCE} {name}": partial(self._reference, name) for name in self.sizes.reference_adapters}

    def compare(self, starters: Mapping[str, Starter], connections: int, rounds: int) -> dict[str, list[Round]]:
        measured: dict[str, list[Round]] = {name: [] for name in starters}
        for number in range(1, rounds + 1):
            with ExitStack() as running:
                contenders = {name: running.enter_context(start()) for name, start in starters.items()}
                for port, workload in contenders.values():
                    send_all(port, workload.first_searches(), connections)
                for name, figures in self.take_turns(contenders, connections).items():
                    measured[name].append(figures)
                    rates = ", ".join(f"{operation} {each.rate:,.0f}/s" for operation, each in figures.items())
                    progress(f"Round {number}/{rounds}, {name}: {rates}")
        return measured

    def take_turns(self, contenders: Mapping[str, Contender], connections: int) -> dict[str, Round]:
        measured: dict[str, Round] = {name: {} for name in contenders}
        # Writes come last, so that every server is read at the size that it was given.
        for operation in OPERATIONS:
            # A slow spell of the machine should fall on all of them.
            for name, (port, workload) in contenders.items():
                requests = workload.requests(operation)
                drive(port, requests, connections, self.sizes.seconds * WARM_UP_SHARE)
                measured[name][operation] = drive(port, requests, connections, self.sizes.seconds)
        return measured

    def setup(self, connections: int, memories: int, rounds: int, *, is_compared: bool = False) -> str:
        caller = "with a bound key" if self.options.keys else "without keys"
        length = f"median of {rounds} x {self.sizes.seconds:g} s" if rounds > 1 else f"{self.sizes.seconds:g} s"
        facts = [
            f"{connections} connection{'s' if connections > 1 else ''}, {memories:,} memories ({self.corpus.name}), "
            f"{self.sizes.per_subject} a subject, Memwarden {caller}; {length}."
        ]
        if is_compared:
            version = machine.version_of_reference(self.options.reference)
            facts.append(f"Memwarden syncs each audit event to disk before the reply; {REFERENCE} {version} does not.")
        return "\n".join([*facts, *([locomo.CREDIT] if self.options.locomo else [])])

    @contextmanager
    def _reference(self, adapter: str) -> Iterator[Contender]:
        with self.stores.scratch() as folder, servers.reference(self.options.reference, adapter, folder) as port:
            yield self._filled(port, None)

    def _filled(self, port: int, key: str | None) -> Contender:
        workload = Workload(self.corpus, self.sizes.small_store, key)
        send_all(port, workload.filling())
        return Contender(port, workload)


@contextmanager
def open_bench(options: argparse.Namespace, keep: Path | None = None) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="memwarden-stores-", dir=options.data_parent) as temporary:
        yield Bench(options, keep or Path(temporary))


def medians_of(rounds: Mapping[str, list[Round]]) -> dict[str, Round]:
    return {
        name: {operation: Figures.median([each[operation] for each in measured]) for operation in OPERATIONS}
        for name, measured in rounds.items()
    }


def table_of(heading: str, medians: Mapping[str, Round], cell: str) -> list[list[str]]:
    """`cell` is a format for the fields of `Figures`."""
    rows = [[name, *(cell.format(**vars(each)) for each in measured.values())] for name, measured in medians.items()]
    return [[heading, *OPERATIONS], *rows]


def rates_table(medians: Mapping[str, Round]) -> list[list[str]]:
    return table_of("Requests a second (p50 / p99 ms)", medians, "{rate:,.0f} ({p50_ms:,.1f} / {p99_ms:,.1f})")
