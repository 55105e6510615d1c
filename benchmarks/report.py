"""What a measurement found, as Markdown and as JSON."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, Self

from memwarden.protocol import Json

from . import BenchmarkError

FORMAT = 1


@dataclass(frozen=True)
class Target:
    kind: Literal["at least", "at most", "under"]
    bound: float

    def is_met_by(self, value: float) -> bool:
        return {"at least": value >= self.bound, "at most": value <= self.bound, "under": value < self.bound}[self.kind]


@dataclass(frozen=True)
class Line:
    """One figure. `shape` formats it, and its target."""

    name: str
    value: float
    shape: str
    target: Target | None = None

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        return cls(stored["name"], stored["value"], stored["shape"], stored["target"] and Target(**stored["target"]))

    @property
    def is_missed(self) -> bool:
        return self.target is not None and not self.target.is_met_by(self.value)

    @property
    def shown(self) -> str:
        return self.shape.format(self.value)

    def cells(self) -> list[str]:
        if self.target is None:
            return [self.name, self.shown, "", ""]
        target = f"{self.target.kind} {self.shape.format(self.target.bound)}"
        return [self.name, self.shown, target, "**missed**" if self.is_missed else "met"]


@dataclass(frozen=True)
class Report:
    setup: str
    figures: Json = field(default_factory=dict)
    table: Sequence[Sequence[str]] = ()
    lines: Sequence[Line] = ()

    def markdown(self) -> str:
        judged = [["Figure", "Measured", "Target", "Result"], *(line.cells() for line in self.lines)]
        return "\n\n".join([*(markdown_table(rows) for rows in (self.table, judged) if len(rows) > 1), self.setup])

    def to_json(self) -> Json:
        return {"setup": self.setup, **self.figures, "lines": self.lines}

    def missed(self) -> list[str]:
        return [f"{line.name}: {line.shown}" for line in self.lines if line.is_missed]


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def write_json(path: Path, content: Json) -> None:
    path.write_text(json.dumps({"format": FORMAT, **content}, indent=2, default=asdict) + "\n")


def stored_parts(path: Path) -> Json:
    """Each part's latest figures, by its name."""
    try:
        stored = json.loads((path.exists() and path.read_bytes()) or "{}")
    except (OSError, ValueError) as error:
        raise BenchmarkError(f"Cannot add to {path}: {error}") from None
    if not isinstance(stored, dict) or stored.get("format", FORMAT) != FORMAT:
        raise BenchmarkError(f"Cannot add to {path}: it does not hold figures of format {FORMAT}.")
    return dict(stored.get("parts", {}))
