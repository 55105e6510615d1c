"""Sets the recall that `recall.py` measures against its targets."""

from . import Skipped, locomo, recall
from .bench import Bench
from .report import Line, Report, Target

_TARGETS = {"Memwarden": 0.75, "Memwarden with MiniLM": 0.79}


def measure(bench: Bench) -> Report:
    if not bench.options.locomo:
        raise Skipped("Recall needs --locomo DIR.")
    found = recall.measure(bench.options.locomo, bench.options.reference)
    columns = list(found["Memwarden"])
    rows = [[system, *(f"{each[column]:.3f}" for column in columns)] for system, each in found.items()]
    lines = [
        Line(f"Recall@10, {system}", found[system]["all"], "{:.3f}", Target("at least", bound))
        for system, bound in _TARGETS.items()
    ]
    return Report(locomo.CREDIT, {"recall": found}, [["Recall@10", *columns], *rows], lines)
