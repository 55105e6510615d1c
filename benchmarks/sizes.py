"""How large each measurement is."""

from dataclasses import dataclass

from . import corpus


@dataclass(frozen=True)
class Sizes:
    seconds: float = 3
    rounds: int = 5
    per_subject: int = corpus.PER_SUBJECT
    small_store: int = corpus.MEMORIES
    large_store: int = 100_000
    largest_store: int = 1_000_000
    long_subject: int = 50_000
    short_log: int = 10_000
    long_log: int = 1_000_000
    import_workers: int = 2
    gateways: tuple[int, ...] = (1, 2, 4)
    commit_delays_ms: tuple[int, ...] = (0, 5, 20)
    reference_adapters: tuple[str, ...] = ("memory", "graph")


QUICK = Sizes(
    seconds=0.03,
    rounds=1,
    per_subject=10,
    small_store=20,
    large_store=60,
    largest_store=100,
    long_subject=100,
    short_log=1000,
    long_log=1500,
    import_workers=1,
    gateways=(2,),
    commit_delays_ms=(1,),
    reference_adapters=("memory",),
)
