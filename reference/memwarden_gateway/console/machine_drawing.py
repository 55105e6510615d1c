"""The geometry of a procedure's state machine. The macro in templates/machine.html turns it into SVG."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple
from unicodedata import east_asian_width

from memwarden import InvalidObjectError
from memwarden.protocol._procedures import ANY_STATE, Procedure, ProcedureTransition

from ..governance.writing.procedures.machine import read_machine, state_of
from .layering import Slot, lay_out

MOST_STATES = 30
MOST_TRANSITIONS = 60
_LONGEST_NAME = 28
# The stylesheet sets a monospaced font, so a text's width is known here.
_STATE_CHARACTER = 7.9
_LABEL_CHARACTER = 7.0
_STATE_HEIGHT = 36
_LINE_HEIGHT = 15
_LOOP_WIDTH = 34
_START_WIDTH = 34
_PORT_GAP = 16
_MARGIN = 8


class Line(NamedTuple):
    text: str
    is_guard: bool
    y: float = 0


class State(NamedTuple):
    name: str
    text: str
    box: Slot
    is_initial: bool
    is_current: bool
    is_any: bool


class Arrow(NamedTuple):
    path: str
    label: Slot
    lines: list[Line]
    is_available: bool
    """Its trigger applies in the current state."""
    is_from_any: bool


@dataclass
class Drawing:
    machine: Procedure
    current: str
    transitions: list[tuple[ProcedureTransition, list[str]]]
    """Each with its guards in words."""
    states: list[State] = field(default_factory=list)
    """Empty if the machine is too large for a picture to help."""
    arrows: list[Arrow] = field(default_factory=list)
    view_box: tuple[int, ...] = ()


def draw(fsm: Any) -> Drawing | None:
    """None if it is no valid machine, as when it is masked."""
    try:
        machine = read_machine(fsm)
    except InvalidObjectError:
        return None
    drawing = Drawing(machine, state_of(machine), [(each, _guards(each)) for each in machine.transitions])
    if len(machine.states) <= MOST_STATES and len(machine.transitions) <= MOST_TRANSITIONS:
        _fill(drawing)
    return drawing


def _fill(drawing: Drawing) -> None:
    machine = drawing.machine
    lines: dict[tuple[str, str], list[Line]] = defaultdict(list)
    for each, guards in drawing.transitions:
        lines[each.source, each.dest] += [Line(_short(each.trigger), False), *(Line(_short(g), True) for g in guards)]
    labels = {
        pair: Slot(_columns(line.text for line in texts) * _LABEL_CHARACTER + 10, len(texts) * _LINE_HEIGHT + 4)
        for pair, texts in lines.items()
    }
    for name in dict.fromkeys([machine.initial, *machine.states, *(source for source, _ in lines)]):
        text = "any state" if name == ANY_STATE else _short(name)
        box = Slot(max(_columns([text]) * _STATE_CHARACTER + 32, 76), _STATE_HEIGHT)
        if loop := labels.get((name, name)):
            box.room_beside, box.height = _LOOP_WIDTH + loop.width, max(box.height, loop.height)
        drawing.states.append(
            State(name, text, box, name == machine.initial, name == drawing.current, name == ANY_STATE)
        )
    boxes = {state.name: state.box for state in drawing.states}
    # The mark of the initial state is on its left, and a slot has as much room on one side as on the other.
    boxes[machine.initial].width += 2 * _START_WIDTH
    moves = [(source, dest) for source, dest in lines if source != dest]
    routes = lay_out(list(boxes.values()), [(boxes[move[0]], labels[move], boxes[move[1]]) for move in moves])
    slots = [*boxes.values(), *(slot for route in routes for slot in route)]
    left, top = min(s.x - s.width / 2 for s in slots), min(s.y - s.height / 2 for s in slots)
    right, bottom = max(s.x + s.width / 2 + s.room_beside for s in slots), max(s.y + s.height / 2 for s in slots)
    bounds = (left - _MARGIN, top - _MARGIN, right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN)
    drawing.view_box = tuple(map(round, bounds))
    boxes[machine.initial].width -= 2 * _START_WIDTH
    for box in boxes.values():
        box.height = _STATE_HEIGHT
    paths = dict(zip(moves, map(_path, routes), strict=True))
    for (source, dest), label in labels.items():
        path = _loop(boxes[source], label) if source == dest else paths[source, dest]
        first = label.y - (len(lines[source, dest]) - 1) * _LINE_HEIGHT / 2
        placed = [line._replace(y=first + place * _LINE_HEIGHT) for place, line in enumerate(lines[source, dest])]
        drawing.arrows.append(Arrow(path, label, placed, source in (drawing.current, ANY_STATE), source == ANY_STATE))


def _path(route: list[Slot]) -> str:
    """It runs straight through each row and bends only between rows, so it crosses no state and no other label."""
    source, *between, dest = route
    way = 1 if dest.y > source.y else -1
    stops = [
        (_port(source, between[0]), source),
        *((slot.x, slot) for slot in between),
        (_port(dest, between[-1]), dest),
    ]
    steps = [f"M{stops[0][0]:.1f} {source.y + way * source.height / 2:.1f}"]
    for (from_x, behind), (x, ahead) in pairwise(stops):
        leaves, enters = behind.y + way * behind.row_height / 2, ahead.y - way * ahead.row_height / 2
        # The last stretch is straight, for the arrowhead.
        enters -= way * 8 * (ahead is dest)
        middle = (leaves + enters) / 2
        steps.append(f"V{leaves:.1f} C{from_x:.1f} {middle:.1f} {x:.1f} {middle:.1f} {x:.1f} {enters:.1f}")
    return " ".join([*steps, f"V{dest.y - way * (dest.height / 2 + 1):.1f}"])


def _port(box: Slot, towards: Slot) -> float:
    side = sorted(box.below if towards.y > box.y else box.above, key=lambda slot: slot.x)
    gap = min(_PORT_GAP * 2, (box.width - _PORT_GAP) / len(side))
    return box.x + (side.index(towards) - (len(side) - 1) / 2) * gap


def _loop(box: Slot, label: Slot) -> str:
    edge = box.x + box.width / 2
    label.x, label.y = edge + _LOOP_WIDTH + label.width / 2, box.y
    return f"M{edge:.1f} {box.y - 9:.1f} h9 c28 0 28 18 0 18 h-8"


def _guards(transition: ProcedureTransition) -> list[str]:
    given = (("if", transition.conditions or []), ("unless", transition.unless or []))
    return [f"{word} {name}" for word, names in given for name in ([names] if isinstance(names, str) else names)]


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _columns(texts: Iterable[str]) -> int:
    return max(sum(1 + (east_asian_width(character) in "WF") for character in text) for text in texts)
