"""Reads, finds and removes a record's copies, each in its own member."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from memwarden import BackendError

from ..calling import backend_error, between_checks
from ..interface import Adapter
from .handles import Key, join, split
from .member import Member, together


class Unreachable(BackendError):
    """Some records were in no member that answered, and may be in one that did not."""

    handles: frozenset[str]
    failures: Mapping[str, BackendError]


class Reading(NamedTuple):
    bodies: dict[str, str]
    unreachable: Unreachable | None


class Removal(NamedTuple):
    """Each copy is a member's name and the router's handle."""

    unconfirmed: set[tuple[str, str]]
    unseen: set[tuple[str, str]]
    """Those known by key that were not found. They may yet arrive."""
    failures: dict[str, BackendError]


class Copies:
    def __init__(self, members: Mapping[str, Member], patience: float) -> None:
        self._patience = patience
        self._members = members

    async def read(
        self, partition: str, handles: Iterable[str], is_intact: Callable[[str, str], bool] = lambda *_: True
    ) -> Reading:
        """Takes each body from the cheapest member that has it intact."""
        held = {handle: split(handle) for handle in handles}
        untried = {handle: sorted(copies, key=self._cost) for handle, copies in held.items()}
        bodies: dict[str, str] = {}
        failures: dict[str, BackendError] = {}
        while True:
            asked: dict[str, dict[str, str | Key]] = defaultdict(dict)
            for handle, names in untried.items():
                names[:] = [name for name in names if name not in failures and handle not in bodies]
                if names:
                    name = names.pop(0)
                    asked[name][handle] = held[handle][name]
            if not asked:
                break
            answers, failed = await together({name: self._fetch(name, partition, own) for name, own in asked.items()})
            failures |= failed
            bodies |= {at: body for found in answers.values() for at, body in found.items() if is_intact(at, body)}
        lost = frozenset(at for at, copies in held.items() if at not in bodies and failures.keys() & copies)
        if not lost:
            return Reading(bodies, None)
        failures = {name: error for name, error in failures.items() if any(name in held[at] for at in lost)}
        first = max(failures.values(), key=lambda error: bool(error.details["retryable"]))
        unreachable = Unreachable(first.message, dict(first.details))
        unreachable.handles, unreachable.failures = lost, failures
        return Reading(bodies, unreachable)

    async def remove(self, partition: str, handles: Iterable[str]) -> Removal:
        """Removes every copy that can be reached, and asks for each again to see that it has gone."""
        asked: dict[str, dict[str, str | Key]] = defaultdict(dict)
        for handle in handles:
            for name, own in split(handle).items():
                asked[name][handle] = own
        answers, failures = await together({name: self._remove(name, partition, own) for name, own in asked.items()})
        removal = Removal({(name, handle) for name in failures for handle in asked[name]}, set(), failures)
        for name, (still_served, unseen) in answers.items():
            removal.unconfirmed.update((name, handle) for handle in still_served)
            removal.unseen.update((name, handle) for handle in unseen)
        return removal

    async def find(self, partition: str, key: str, known: Mapping[str, str] = {}) -> str | None:
        """A member that does not answer stays in the handle, by key, so that its copy is not forgotten."""
        others = {name: member for name, member in self._members.items() if name not in known}
        answers, failures = await together(
            {name: member.call(lambda adapter: adapter.find_handle(partition, key)) for name, member in others.items()}
        )
        found = {**known, **{name: own for name, own in answers.items() if own is not None}}
        return join({**found, **dict.fromkeys(failures, Key(key))}) if found or failures else None

    def _cost(self, name: str) -> tuple[bool, ...]:
        if (member := self._members.get(name)) is None:
            return (True, True, True)
        # Only a store in our own files can promise that bytes are gone.
        return (member.has_failed, member.description.erasure != "bytes_gone", member.description.has_search)

    def _member(self, name: str) -> Member:
        if name not in self._members:
            # Another gateway on this store has a longer list.
            raise backend_error(name, "not_configured", f"This gateway has no backend called {name}.", retryable=True)
        return self._members[name]

    async def _fetch(self, name: str, partition: str, copies: Mapping[str, str | Key]) -> dict[str, str]:
        async def fetch(adapter: Adapter) -> dict[str, str]:
            return await _bodies(adapter, partition, await _resolved(adapter, partition, copies))

        return await self._member(name).read(fetch, self._patience)

    async def _remove(
        self, name: str, partition: str, copies: Mapping[str, str | Key]
    ) -> tuple[Sequence[str], Sequence[str]]:
        async def remove(adapter: Adapter) -> tuple[Sequence[str], Sequence[str]]:
            async with between_checks(adapter.check):
                if known := await _resolved(adapter, partition, copies):
                    await adapter.remove(partition, list(dict.fromkeys(known.values())))
                still_served = await _bodies(adapter, partition, known)
            return list(still_served), list(copies.keys() - known.keys())

        return await self._member(name).call(remove)


async def _resolved(adapter: Adapter, partition: str, copies: Mapping[str, str | Key]) -> dict[str, str]:
    found = {
        handle: await adapter.find_handle(partition, own.key) if isinstance(own, Key) else own
        for handle, own in copies.items()
    }
    return {handle: own for handle, own in found.items() if own is not None}


async def _bodies(adapter: Adapter, partition: str, copies: Mapping[str, str]) -> dict[str, str]:
    found = await adapter.fetch(partition, list(dict.fromkeys(copies.values()))) if copies else {}
    return {handle: found[own] for handle, own in copies.items() if own in found}
