"""The console's pure parts: a machine's drawing, the word diff and CSV."""

import csv
import io
import random
from itertools import combinations

import pytest

from memwarden_gateway.console.machine_drawing import MOST_STATES, draw
from memwarden_gateway.console.rendering import environment
from memwarden_gateway.console.spreadsheet import csv_rows
from memwarden_gateway.console.word_diff import word_diff

from .visitors import Document


def machine(states, *moves, **fields):
    transitions = [{"trigger": f"go {n}", "source": source, "dest": dest} for n, (source, dest) in enumerate(moves)]
    return {"name": "m", "initial": states[0], "states": states, "transitions": transitions, **fields}


def figure(fsm):
    return Document(environment().get_template("machine.html").module.figure(draw(fsm)))


@pytest.mark.parametrize("seed", range(20))
def test_nothing_in_a_drawing_overlaps_or_is_cut_off(seed):
    chance = random.Random(seed)
    states = [f"{n}{'状w'[n % 2] * chance.randrange(40)}" for n in range(chance.randint(1, 8))]
    moves = [(chance.choice([*states, "*"]), chance.choice(states)) for _ in range(chance.randrange(14))]
    drawing = draw(machine(states, *moves))
    assert len(drawing.arrows) == len({*moves})
    boxes = [state.box for state in drawing.states] + [arrow.label for arrow in drawing.arrows]
    for one, other in combinations(boxes, 2):
        is_beside = abs(one.x - other.x) >= (one.width + other.width) / 2
        assert is_beside or abs(one.y - other.y) >= (one.height + other.height) / 2
    left, top, width, height = drawing.view_box
    for box in boxes:
        assert left <= box.x - box.width / 2 and box.x + box.width / 2 <= left + width
        assert top <= box.y - box.height / 2 and box.y + box.height / 2 <= top + height


def test_a_drawing_flows_down_and_marks_where_the_machine_is():
    fsm = machine(["a", "c", "b"], "ab", "bc", "ca", "bb", "*c", current="b")
    fsm["transitions"][1] |= {"conditions": "paid", "unless": ["late", "lost"]}
    drawing = draw(fsm)
    y = {state.name: state.box.y for state in drawing.states}
    assert y["a"] < y["b"] < y["c"]
    assert [state.name for state in drawing.states if state.is_current] == ["b"]
    assert [arrow.lines[0].text for arrow in drawing.arrows if arrow.is_available] == ["go 1", "go 3", "go 4"]
    page = figure(fsm)
    assert "It starts in a and is now in b" in page.values("svg", "aria-label")[0]
    assert "if paid, unless late, unless lost" in page.text and "any state" in page.text


def test_a_large_machine_is_listed_and_a_masked_one_is_not_drawn():
    page = figure(machine([str(n) for n in range(MOST_STATES + 1)], "01"))
    assert "listed instead of drawn" in page.text and "go 0" in page.text and not page.values("svg", "role")
    assert draw("***") is None


@pytest.mark.parametrize(
    ("before", "after", "removed", "added"),
    [
        ("Ana likes green tea.", "Ana likes black tea!", ["green", "."], ["black", "!"]),
        ("a cabin on deck", "a very large suite on deck", ["cabin"], ["very large suite"]),
        ("我喜欢茶", "我喜欢咖啡", ["茶"], ["咖啡"]),
        ("tea tea", "tea tea tea", [], [" tea"]),
        ("same", "same", [], []),
    ],
)
def test_the_diff_marks_only_what_changed(before, after, removed, added):
    assert [[piece.text for piece in side if piece.is_changed] for side in word_diff(before, after)] == [removed, added]


@pytest.mark.parametrize("length", [0, 9, 100, 50_000])
def test_the_diff_loses_nothing(length):
    chance = random.Random(length)
    texts = ["".join(chance.choices(["a", "b ", "\n", "é", "."], k=length)) for _ in range(2)]
    sides = word_diff(*texts)
    assert ["".join(piece.text for piece in side) for side in sides] == texts
    assert len({"".join(piece.text for piece in side if not piece.is_changed) for side in sides}) == 1


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "cell", ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "\r=1", "\uff1d1", "a;=1", 'a;"=1', "a\n=1"]
)
def test_no_cell_is_a_formula_whatever_divides_them(cell, delimiter):
    rows = csv.reader(io.StringIO(csv_rows([["first", cell]]).decode(), newline=""), delimiter=delimiter)
    assert not [each for row in rows for each in row if each.lstrip().startswith((*"=+-@", "\uff1d"))]


@pytest.mark.parametrize("text", ["memory (raw)\n" * 9000, ";=" * 16_000, "\U0001f600" * 20_000], ids=len)
def test_a_cell_that_a_spreadsheet_cannot_hold_is_cut_and_says_so(text):
    ((cell, after),) = csv.reader(io.StringIO(csv_rows([[text, "next"]]).decode()))
    assert len(cell.encode("utf-16-le")) // 2 <= 32_767
    assert cell.startswith(text[0]) and "cut short" in cell and after == "next"


def test_other_cells_are_kept_as_they_are():
    cells = ['a "b", c', "x-1=2", "two\nlines", "é"]
    assert list(csv.reader(io.StringIO(csv_rows([[*cells, None, 3]]).decode()))) == [[*cells, "", "3"]]
