"""A program written against a release keeps working, and nothing becomes public by accident."""

import pytest

from . import facts
from .parts import PARTS
from .python_names import describe
from .routes import of_schema


@pytest.mark.parametrize("part", PARTS)
def test_the_surface_is_the_recorded_one(part):
    released, now = facts.read(part), PARTS[part]()
    assert released
    assert facts.breaks(released, now) == []
    assert now == released, "If this is meant to be public for good, run: python -m tests.proof.surface.parts"


async def _made_async(text, limit=10): ...


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        (lambda text, limit=10, scope=None: None, []),
        (lambda text="", limit=10: None, []),
        (lambda text: None, ["has lost limit", "has lost limit at 1", "has lost limit=10"]),
        (lambda text, *, limit=10: None, ["has lost limit at 1"]),
        (lambda text, limit=20: None, ["has lost limit=10"]),
        (lambda text, limit=10, *, scope: None, ["now needs scope"]),
        (_made_async, ["has lost sync"]),
    ],
)
def test_which_changes_to_a_function_are_breaks(changed, expected):
    found = facts.breaks(describe("recall", lambda text, limit=10: None), describe("recall", changed))
    assert found == [f"recall {each}" for each in expected]


def test_which_changes_to_a_field_are_breaks():
    def breaks(is_reply=False, **changed):
        released = {"properties": {"scope": {"enum": ["user", "org"]}}, "required": ["scope"]}
        return facts.breaks(*({"X": of_schema(each, is_reply=is_reply)} for each in (released, released | changed)))

    assert breaks(properties={"scope": {"enum": ["user", "org", "task"]}, "new": {}}, required=[]) == []
    assert breaks(properties={"scope": {"enum": ["user"]}}) == ['X has lost .scope="org"']
    assert breaks(required=["scope", "new"]) == ["X now needs .new"]
    assert breaks(is_reply=True, required=[]) == ["X has lost always .scope"]
    assert facts.breaks({"X": set()}, {}) == ["X is gone"]
