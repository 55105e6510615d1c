"""Sets the recall that `recall.py` measures against its targets."""

from . import Skipped, locomo
from .bench import Bench
from .report import Line, Report, Target


def measure(bench: Bench) -> Report:
    if not bench.options.locomo:
        raise Skipped("Recall needs --locomo DIR.")
    from . import recall

    found = recall.measure(bench.options.locomo, bench.options.reference)
    columns = sorted(next(iter(found.values())), key=lambda column: (column == "all", column))
    rows = [[system, *(f"{each[column]:.3f}" for column in columns)] for system, each in found.items()]
    lines = [
        Line(f"Recall@10, {system}", each["all"], "{:.3f}", Target("at least", 0.79 if "MiniLM" in system else 0.75))
        for system, each in found.items()
        if system.startswith("Memwarden")
    ]
    return Report(locomo.CREDIT, {"recall": found}, [["Recall@10", *columns], *rows], lines)
