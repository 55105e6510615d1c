"""A check is a function of a sandbox, and its name says what it shows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from .sandbox import Sandbox

# What a gateway must advertise for each group to run. Our own promises are not for a gateway to opt out of.
GROUPS = {"core": ("core-memory",), "lifecycle": ("lifecycle",), "interop": ("interop",), "governance": ()}

Body: TypeAlias = Callable[[Sandbox], None]


@dataclass(frozen=True)
class Check:
    group: str
    topic: str
    needs: tuple[str, ...]
    body: Body

    @property
    def name(self) -> str:
        return self.body.__name__.replace("_", " ")


class Checklist:
    """The checks on one topic. `needs` are profiles, search modes or `supports_` flags in the capabilities."""

    def __init__(self, group: str, topic: str, *needs: str) -> None:
        self._group = group
        self._topic = topic
        self._needs = (*GROUPS[group], *needs)
        self._checks: list[Check] = []

    def __call__(self, *needs: str) -> Callable[[Body], Body]:
        def add(body: Body) -> Body:
            self._checks.append(Check(self._group, self._topic, (*self._needs, *needs), body))
            return body

        return add

    def __iter__(self) -> Iterator[Check]:
        return iter(self._checks)
