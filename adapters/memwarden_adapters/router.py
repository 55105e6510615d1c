"""Sends each call to the backend that it names, under a deadline, and reports every failure in one form."""

from collections.abc import Mapping, Sequence

from .calling import DEADLINE_SECONDS, call_backend
from .interface import Adapter, Anchor, Hit, Record, SearchRequest
from .routing import handles as composite
from .routing.adapter import RouterAdapter
from .sql.adapter import SqlAdapter

HOLDING = "holding"


class Router:
    """Knows the serving backend, which is searched, and the holding store, which never is."""

    def __init__(self, name: str, serving: Adapter, holding: Adapter) -> None:
        self.serving = name
        self.description = serving.describe()
        self.routing = serving if isinstance(serving, RouterAdapter) else None
        """The serving backend, if it is made of several."""
        self._adapters = {name: serving, HOLDING: holding}

    def adapter(self, backend: str) -> Adapter:
        return self._adapters[backend]

    def members(self) -> dict[str, Adapter]:
        """The stores behind the serving backend, by name. A lone adapter is its only member."""
        if self.routing:
            return {name: member.adapter for name, member in self.routing.members.items()}
        return {self.serving: self._adapters[self.serving]}

    def handle_in(self, member: str, handle: str) -> str:
        """The serving backend's handle for a record that is in that member alone."""
        return composite.join({member: handle}) if self.routing else handle

    def copies(self, handle: str) -> dict[str, str]:
        """Each member that holds the record, and its own handle for it."""
        if self.routing:
            return {name: own for name, own in composite.split(handle).items() if isinstance(own, str)}
        return {self.serving: handle}

    def origin(self, backend: str, handle: str | None) -> str:
        """The name to give people for where a record is."""
        return next(iter(composite.split(handle or "")), backend) if self.routing else backend

    def is_ranked_by_gateway(self, backend: str, handle: str) -> bool:
        """False for what is not served, and for what only members with a search of their own hold."""
        if backend == HOLDING:
            return False
        return not self.routing or any(composite.mark_of(name) in handle for name in self.routing.unsearching)

    async def add(self, backend: str, records: Sequence[Record]) -> Sequence[str]:
        return await call_backend(backend, self._adapters[backend].add(records))

    async def fetch(self, backend: str, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        adapter = self._adapters[backend]
        # A timer costs as much as a read of the embedded store, which it could not interrupt anyway.
        deadline_seconds = None if isinstance(adapter, SqlAdapter) else DEADLINE_SECONDS
        return await call_backend(backend, adapter.fetch(partition, handles), deadline_seconds)

    async def remove(self, backend: str, partition: str, handles: Sequence[str]) -> None:
        await call_backend(backend, self._adapters[backend].remove(partition, handles))

    async def search(self, request: SearchRequest, deadline_seconds: float = DEADLINE_SECONDS) -> Sequence[Hit]:
        hits = await call_backend(self.serving, self._adapters[self.serving].search(request), deadline_seconds)
        for failure in request.failures:
            failure.details = {"backend": self.serving, "retryable": False, **failure.details}
        return hits

    async def linked(
        self, anchors: Sequence[Anchor], request: SearchRequest, deadline_seconds: float
    ) -> Mapping[Anchor, Sequence[Hit]]:
        return await call_backend(self.serving, self._adapters[self.serving].linked(anchors, request), deadline_seconds)

    async def find_handle(self, backend: str, partition: str, key: str) -> str | None:
        return await call_backend(backend, self._adapters[backend].find_handle(partition, key))

    async def check(self, backend: str) -> None:
        await call_backend(backend, self._adapters[backend].check())

    async def scrub(self) -> bool:
        return await call_backend(self.serving, self._adapters[self.serving].scrub(), None)
