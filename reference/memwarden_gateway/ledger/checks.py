"""What must still hold when a change commits, and how the changes of a group share the asking."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from memwarden_adapters.sql.session import Session

from .access import api_keys
from .memories import catalog, shelved
from .memories.catalog import Entry
from .memories.shelved import Stamp

Check: TypeAlias = Callable[[Session], bool]
_AllHold: TypeAlias = Callable[[Session, str, Collection[Any]], bool]


@dataclass(slots=True)
class _Poolable:
    """A check on some items of a tenant. Where it passes for many items, it would for any few of them."""

    pool: tuple[_AllHold, str]
    items: Collection[Any]

    def __call__(self, session: Session) -> bool:
        all_hold, tenant = self.pool
        return all_hold(session, tenant, self.items)


@dataclass(slots=True)
class _Unchanged(_Poolable):
    """Its pool asks whether whole partitions are unchanged. If they are not, the entries may still stand."""

    entries: Collection[Entry]

    def __call__(self, session: Session) -> bool:
        return _all_stand(session, self.pool[1], self.entries)


def still_standing(tenant: str, entries: Collection[Entry], stamps: Mapping[str, Stamp] | None = None) -> Check:
    """`stamps` are of partitions, from before the entries were read."""
    if stamps and all(entry.partition in stamps for entry in entries):
        return _Unchanged((_all_unchanged, tenant), stamps.items(), entries)
    return _Poolable((_all_stand, tenant), entries)


def key_working(tenant: str, key_id: str, now: int) -> Check:
    return _Poolable((_all_work, tenant), [(key_id, now)])


def passed_pools(session: Session, checks: Iterable[Check]) -> set[object]:
    """Asks once for all the checks of a kind. The answer is good until something is written."""
    pools: dict[tuple[_AllHold, str], list[Any]] = defaultdict(list)
    for check in checks:
        if isinstance(check, _Poolable):
            pools[check.pool] += check.items
    return {(all_hold, tenant) for (all_hold, tenant), items in pools.items() if all_hold(session, tenant, items)}


def all_pass(session: Session, checks: Iterable[Check], passed: Collection[object]) -> bool:
    return all((isinstance(check, _Poolable) and check.pool in passed) or check(session) for check in checks)


def _all_stand(session: Session, tenant: str, entries: Collection[Entry]) -> bool:
    by_id: dict[str, Entry] = {}
    for entry in entries:
        # Of two requests that saw one memory differently, at least one is out of date.
        if (first := by_id.setdefault(entry.memory_id, entry)) is not entry and first.standing != entry.standing:
            return False
    return catalog.still_stand(session, tenant, by_id.values())


def _all_unchanged(session: Session, tenant: str, seen: Collection[tuple[str, Stamp]]) -> bool:
    return shelved.stamps(session, tenant, list({partition for partition, _ in seen})).items() >= set(seen)


def _all_work(session: Session, tenant: str, uses: Collection[tuple[str, int]]) -> bool:
    # A key that works at its latest use worked at the others.
    latest_uses = dict(sorted(uses))
    return not any(api_keys.has_lapsed(session, tenant, key_id, now) for key_id, now in latest_uses.items())
