"""Draws the stored figures as one picture. A panel whose part has not been measured is left out."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from memwarden.protocol import Json

from .report import Line
from .workload import OPERATIONS

_OURS, _OURS_LARGE, _OTHERS, _MISSED, _INK, _FAINT = "#0b6bcb", "#7db7f0", "#a9b1bb", "#d1491f", "#1f2328", "#59636e"
_PLURALS = {"get": "Gets", "search": "Searches", "write": "Writes"}
_WIDTH_INCHES = 10.5
_BAR_INCHES = 0.29
_TITLE_BARS = 2.3
# One bad miss must not flatten the other bars. Its label has the true figure.
_LONGEST_SHARE = 1.5


class _Bar(NamedTuple):
    name: str
    length: float
    label: str
    colour: str


class _Panel(NamedTuple):
    title: str
    bars: Sequence[_Bar]
    mark: float | None = None
    # The axis over the longest bar. The rest is for labels.
    room: float = 1.35


def draw(parts: Json, path: Path) -> bool:
    """Returns whether there was anything to draw."""
    rows = [row for row in (_throughput(parts), _recall(parts), _limits(parts)) if row]
    if not rows:
        return False
    heights = [len(row[0].bars) + _TITLE_BARS for row in rows]
    # With a fixed salt, the same figures give the same file.
    with matplotlib.rc_context({"text.color": _INK, "ytick.labelcolor": _INK, "svg.hashsalt": "memwarden"}):
        # A background of its own keeps it legible on a dark page.
        figure = Figure((_WIDTH_INCHES, _BAR_INCHES * sum(heights)), layout="constrained", facecolor="white")
        grid = figure.add_gridspec(len(rows), len(OPERATIONS), height_ratios=heights, hspace=0.12)
        for place, row in enumerate(rows):
            for column, panel in enumerate(row):
                axes = figure.add_subplot(grid[place, column] if len(row) > 1 else grid[place, :])
                _draw_panel(axes, panel, has_names=column == 0)
        figure.savefig(path, dpi=130, metadata={"Date": None}, bbox_inches="tight", pad_inches=0.25)
    return True


def _throughput(parts: Json) -> list[_Panel]:
    if (part := parts.get("throughput")) is None:
        return []
    panels = []
    for operation in OPERATIONS:
        rates = [(name, each[operation]["rate"]) for name, each in part["medians"].items()]
        colours = [_OURS, _OURS_LARGE, *[_OTHERS] * (len(rates) - 2)]
        bars = [_Bar(name, rate, f"{rate:,.0f}", colour) for (name, rate), colour in zip(rates, colours, strict=True)]
        bars[0] = bars[0]._replace(label=f"{bars[0].label} ({part['ratios'][operation]:.1f}×)")
        panels.append(_Panel(f"{_PLURALS[operation]} a second", bars, room=2.1))
    return panels


def _recall(parts: Json) -> list[_Panel]:
    if (part := parts.get("recall")) is None:
        return []
    overall = sorted(((each["all"], system) for system, each in part["recall"].items()), reverse=True)
    bars = [_Bar(name, it, f"{it:.3f}", _OURS if name.startswith("Memwarden") else _OTHERS) for it, name in overall]
    return [_Panel("Recall@10 on LoCoMo", bars)]


def _limits(parts: Json) -> list[_Panel]:
    bars = []
    for line in (Line.from_json(stored) for part in parts.values() for stored in part["lines"]):
        if line.target and line.target.kind != "at least":
            label = f"{line.shown} (limit {line.shape.format(line.target.bound)})"
            colour = _MISSED if line.is_missed else _OURS
            share = min(line.value / line.target.bound, _LONGEST_SHARE)
            bars.append(_Bar(line.name.replace("`", ""), share, label, colour))
    return [_Panel("Share of each limit used (shorter is better)", bars, mark=1)] if bars else []


def _draw_panel(axes: Axes, panel: _Panel, *, has_names: bool) -> None:
    names, lengths, labels, colours = zip(*panel.bars, strict=True)
    drawn = axes.barh(range(len(names)), lengths, height=0.68, color=colours, zorder=2)
    axes.bar_label(drawn, labels, padding=5, bbox={"facecolor": "white", "linewidth": 0, "pad": 1})
    if panel.mark:
        axes.axvline(panel.mark, color=_FAINT, linestyle=(0, (3, 3)), linewidth=1)
    axes.set_title(panel.title, loc="left", fontsize=11, fontweight="bold")
    axes.set_yticks(range(len(names)), names if has_names else [""] * len(names))
    axes.set(xticks=[], xlim=(0, panel.room * max(*lengths, panel.mark or 0)), ylim=(len(names) - 0.5, -0.5))
    axes.tick_params(length=0, pad=8)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.spines["left"].set_color(_OTHERS)
