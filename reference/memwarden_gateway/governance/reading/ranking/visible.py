"""Which memories of a shelf one caller may find, and how. Policy is asked once for each set of labels that it reads."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...core import reach
from ...core.operation import Operation
from ..criteria import Criteria
from .shelf import Labels, Shelf

HIDDEN, REDACTED, RAW = 0, 1, 2
_MOST_JUDGED = 200


class Sight(NamedTuple):
    """Callers with equal sights see the same of a shelf."""

    labels_read: tuple[str, ...]
    verdicts: tuple[int, ...]
    """For each group of memories that policy tells apart."""
    bindings: tuple[int, ...] | None
    """The groups of bound and unbound memories that are within reach. None is all."""
    turning_points_passed: int | None
    """None where expired memories are wanted too."""
    only_creator: str | None
    """Set for another subject's shelf, of which an agent reaches only what it wrote."""

    @classmethod
    def of(cls, op: Operation, criteria: Criteria, shelf: Shelf) -> Self:
        labels_read = op.labels_read
        examples = shelf.grouped(*labels_read).examples
        if len(examples) > _MOST_JUDGED:
            labels_read = tuple(dict.fromkeys([*labels_read, "sensitivity"]))
            examples = shelf.grouped(*labels_read).examples
            # The rest count as redacted, and so give no context. Each one that matches is then judged by itself.
            verdicts = [_verdict(op, each) if each.sensitivity == "restricted" else REDACTED for each in examples]
        else:
            verdicts = [_verdict(op, each) for each in examples]
        bindings, bound = None, shelf.grouped("bound_to").numbers
        if not op.caller.is_privileged and any(bound):
            own = dict.fromkeys([None, op.caller.binding("session_bound"), op.caller.binding("task_bound")])
            bindings = tuple(bound[name] for name in own if name in bound)
        points = shelf.turning_points
        passed = int(points.searchsorted(op.now, "right")) if points.size else 0
        is_foreign = criteria.with_own_writes and not all(reach.is_in_scope_as_agent(op.caller, e) for e in examples)
        creator = op.caller.context.actor_agent if is_foreign else None
        return cls(labels_read, tuple(verdicts), bindings, None if criteria.include_expired else passed, creator)

    def verdict_by_memory(self, shelf: Shelf, now: int) -> NDArray[np.int8]:
        verdicts = shelf.spread(shelf.grouped(*self.labels_read), np.array(self.verdicts, np.int8))
        if self.bindings is not None:
            bound = shelf.grouped("bound_to")
            verdicts *= shelf.spread(bound, np.isin(np.arange(len(bound.examples)), self.bindings))
        if self.only_creator is not None:
            creators = shelf.grouped("creator")
            verdicts *= shelf.spread(creators, np.array([e.creator == self.only_creator for e in creators.examples]))
        if self.turning_points_passed is not None:
            verdicts *= (shelf.numbers["starts_at"] <= now) & (now < shelf.numbers["ends_at"])
        return verdicts


def _verdict(op: Operation, labels: Labels) -> int:
    decision = op.decide("view", labels)
    return HIDDEN if decision.decision == "deny" else RAW if decision.return_mode == "raw" else REDACTED


def passing_filters(criteria: Criteria, shelf: Shelf) -> NDArray[np.bool_] | None:
    """None where every memory passes."""
    subject, masks = criteria.subject, []
    for names, wanted in (
        (("subject_kind", "subject_id"), subject and [(subject.kind, subject.id)]),
        (("scope",), criteria.scope and [criteria.scope]),
        (("type",), criteria.types),
    ):
        if wanted is not None:
            groups = shelf.grouped(*names)
            numbers = [groups.numbers[value] for value in wanted if value in groups.numbers]
            if len(numbers) < len(groups.examples):
                masks.append(shelf.spread(groups, np.isin(np.arange(len(groups.examples)), numbers)))
    if criteria.since is not None:
        masks.append(shelf.numbers["created_at"] >= criteria.since)
    if criteria.until is not None:
        masks.append(shelf.numbers["created_at"] <= criteria.until)
    return np.logical_and.reduce(masks) if masks else None
