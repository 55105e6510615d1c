"""Writes each record to the backends of its route, and searches them all."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace

from memwarden import BackendError

from ..adoption import places_in
from ..calling import backend_error
from ..interface import Adapter, Description, Hit, Labels, Page, Record, SearchRequest, Stored
from .copies import Copies
from .fusion import Fusion, Placings, fuse, placings
from .handles import Key, join, split
from .member import Member, raise_any, together
from .routes import Route

SEARCH_SECONDS = 5.0
# The share of that for which a read waits on a silent member, which leaves a search time to go on without it.
_PATIENCE = 0.6


class RouterAdapter(Adapter):
    """A backend may be a router. The others, at any depth, are its members, and a name means one store throughout."""

    def __init__(
        self,
        backends: Mapping[str, Adapter],
        routes: Sequence[Route],
        *,
        fusion: Fusion = "rrf",
        weights: Mapping[str, float] = {},
        search_seconds: float = SEARCH_SECONDS,
    ) -> None:
        self._routes = routes
        self._fusion: Fusion = fusion
        self._weights = {name: weights.get(name, 1.0) for name in backends}
        self._routers = {name: each for name, each in backends.items() if isinstance(each, RouterAdapter)}
        self.members: dict[str, Member] = {n: Member(n, each) for n, each in backends.items() if n not in self._routers}
        self.search_seconds = search_seconds
        self._deadlines: dict[str, float] = dict.fromkeys(self.members, search_seconds)
        for router in self._routers.values():
            self.members |= router.members
            self._deadlines |= {name: min(own, search_seconds) for name, own in router._deadlines.items()}
        self.copies = Copies(self.members, search_seconds * _PATIENCE)
        self.searching = [name for name, member in self.members.items() if member.description.has_search]
        self.unsearching = [name for name in self.members if name not in self.searching]

    def describe(self) -> Description:
        described = [member.description for member in self.members.values()]
        modes = {each.retrieval_mode for each in described}
        return Description(
            backend_kind="router",
            retrieval_mode=modes.pop() if len(modes) == 1 else "hybrid",
            score_kind="normalized",
            has_search=bool(self.searching),
            erasure="bytes_gone" if all(each.erasure == "bytes_gone" for each in described) else "deleted_at_backend",
        )

    def destinations(self, labels: Labels | None) -> list[str]:
        route = next(route for route in self._routes if route.takes(labels))
        names = (
            self._routers[name].destinations(labels) if name in self._routers else [name]
            for name in (route.to, *route.mirrors)
        )
        return list(dict.fromkeys(name for some in names for name in some))

    def intended_handle(self, record: Record) -> str:
        """Reaches whichever copies an `add` of the record makes, even one that fails."""
        return join(dict.fromkeys(self.destinations(record._labels), Key(record.key)))

    def refusal(self, record: Record) -> str | None:
        for name in self.destinations(record._labels):
            if refusal := self.members[name].adapter.refusal(_unlabelled(record)):
                return f"{refusal} (backend: {name})"
        return None

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        shares: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            for name in self.destinations(record._labels):
                shares[name].append(_unlabelled(record))
        answers, failures = await together({name: self._add(name, share) for name, share in shares.items()})
        raise_any(failures)
        return [join({name: own[r.key] for name, own in answers.items() if r.key in own}) for r in records]

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        bodies, unreachable = await self.copies.read(partition, handles)
        if unreachable:
            raise unreachable
        return bodies

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        raise_any((await self.copies.remove(partition, handles)).failures)

    async def find_handle(self, partition: str, key: str) -> str | None:
        return await self.copies.find(partition, key)

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        """Member by member. A mirrored record is listed under the first that has it."""
        names = sorted(self.members)
        first, _, own_cursor = (cursor or names[0]).partition("=")
        records: list[Stored] = []
        for name in names[names.index(first) :]:
            while True:
                if len(records) == limit:
                    return Page(records=records, cursor=f"{name}={own_cursor}")
                page = await self._page(name, partition, own_cursor or None, limit - len(records))
                records += page.records
                if not (own_cursor := page.cursor or ""):
                    break
        return Page(records=records)

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        """Covers the members that have a search. The gateway takes the steps itself, to rank the others too."""
        answers, failures = await self.ask(self.searching, request, self.search_seconds)
        if not answers:
            raise_any(failures)
        request.failures.extend(failures.values())
        copies: dict[str, dict[str, str]] = defaultdict(dict)
        rankings = {}
        for name, hits in answers.items():
            rankings[name] = self.placed(name, [(hit.memory_id, hit.score) for hit in hits])
            for hit in hits:
                copies[hit.memory_id].setdefault(name, hit.handle)
        fused = list(self.fused(rankings).items())[: request.limit]
        return [Hit(handle=join(copies[found]), memory_id=found, score=placing.score) for found, placing in fused]

    async def ask(
        self, names: Collection[str], request: SearchRequest, seconds: float
    ) -> tuple[dict[str, Sequence[Hit]], dict[str, BackendError]]:
        """Searches members in parallel. The hits have the members' own handles and scores."""
        hidden = list(map(split, request.hidden))

        async def search(name: str) -> Sequence[Hit]:
            own = replace(
                request,
                hidden=frozenset(copy for copies in hidden if isinstance(copy := copies.get(name), str)),
                adopted_places=places_in(name, request.adopted_places),
                failures=[],
            )
            deadline = min(seconds, self._deadlines[name])
            hits = await self.members[name].call(lambda adapter: adapter.search(own), deadline)
            for failure in own.failures:
                failure.details = {"retryable": False, **failure.details, "backend": name}
            request.failures.extend(own.failures)
            return hits

        return await together({name: search(name) for name in names})

    def placed(self, name: str, scores: Sequence[tuple[str, float]]) -> Placings:
        is_normalized = self.members[name].description.score_kind == "normalized"
        return placings(((memory_id, score, name) for memory_id, score in scores), is_normalized=is_normalized)

    def fused(self, rankings: Mapping[str, Placings]) -> Placings:
        """`rankings` are those of the members that answered. Each router fuses its own backends in its own way."""
        below = {
            name: rankings.keys() & (self._routers[name].members.keys() if name in self._routers else {name})
            for name in self._weights
        }
        own = {
            name: self._routers[name].fused(rankings) if name in self._routers else rankings[name]
            for name, members in below.items()
            if members
        }
        return fuse(self._fusion, own, self._weights)

    async def check(self) -> None:
        """Passes as soon as one member answers, since the router can then serve."""
        checks = [asyncio.create_task(each.call(lambda adapter: adapter.check())) for each in self.members.values()]
        failures = {}
        try:
            for check in asyncio.as_completed(checks):
                try:
                    await check
                    return
                except BackendError as error:
                    failures[error.details["backend"]] = error
        finally:
            for task in checks:
                task.cancel()
            await asyncio.gather(*checks, return_exceptions=True)
        raise_any(failures)

    async def scrub(self) -> bool:
        return not await self.scrub_members(self.members)

    async def scrub_members(self, names: Collection[str]) -> set[str]:
        """Returns those that are still to be scrubbed."""
        wanted = [self.members[name] for name in names if type(self.members[name].adapter).scrub is not Adapter.scrub]
        answers, failures = await together({member.name: member.scrub() for member in wanted})
        return {*failures, *(name for name, is_clean in answers.items() if not is_clean)}

    async def close(self) -> None:
        async with AsyncExitStack() as closing:
            for member in self.members.values():
                closing.push_async_callback(member.adapter.close)

    async def _add(self, name: str, records: Sequence[Record]) -> dict[str, str]:
        handles = await self.members[name].call(lambda adapter: adapter.add(records))
        if len(handles) != len(records):
            raise backend_error(name, "bad_reply", "The backend did not give each record a handle.", retryable=False)
        return {record.key: handle for record, handle in zip(records, handles, strict=True)}

    async def _page(self, name: str, partition: str, cursor: str | None, limit: int) -> Page:
        page = await self.members[name].call(lambda adapter: adapter.scan(partition, cursor, limit))
        records = []
        for stored in page.records:
            handle = await self.copies.find(partition, stored.key, {name: stored.handle}) or ""
            if name == min(member for member, own in split(handle).items() if isinstance(own, str)):
                records.append(replace(stored, handle=handle))
        return Page(records=records, cursor=page.cursor)


def _unlabelled(record: Record) -> Record:
    """A member is never told the tenant."""
    return replace(record, _labels=None)
