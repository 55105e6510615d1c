"""What is due for a memory, and when."""

from typing import Literal, NamedTuple

from ....ledger.memories.ages import Age
from ....settings import Settings
from ....settings.periods import DEFAULT, parse_rules

# Only a period given for the label itself applies to these.
_EXEMPT = {"expire": ("persistent", "manual_review_required"), "purge": ("manual_review_required",)}


class Due(NamedTuple):
    action: Literal["expire", "purge"]
    rule: str
    at: int


class Schedule:
    def __init__(self, settings: Settings) -> None:
        self._rules = {
            "expire": parse_rules(settings.retention_expire_after),
            "purge": parse_rules(settings.retention_purge_after),
        }
        self.has_periods = any(rule.length is not None for rules in self._rules.values() for rule in rules.values())

    def due(self, age: Age, now: int) -> Due | None:
        if age.changed_at is None:
            return None
        if age.state != "active":
            due = self._next("purge", age, age.changed_at)
        elif age.expires_at is not None and age.expires_at <= now:
            # A memory that arrives with its TTL long past still gets the whole period.
            due = self._next("purge", age, max(age.expires_at, age.changed_at))
        else:
            due = self._next("expire", age, age.changed_at)
        return due if due and due.at <= now else None

    def _next(self, action: Literal["expire", "purge"], age: Age, since: int) -> Due | None:
        rules = self._rules[action]
        rule = rules.get(f"label:{age.retention_policy}")
        if rule is None and age.retention_policy not in _EXEMPT[action]:
            rule = rules.get(f"type:{age.type}") or rules.get(DEFAULT)
        return None if rule is None or rule.length is None else Due(action, rule.text, since + rule.length)
