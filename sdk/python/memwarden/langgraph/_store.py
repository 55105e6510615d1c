"""LangGraph's operations, each for the subject whose namespace it names."""

import asyncio
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
)

from .._client import MGPClient
from .._requests import PolicyContextBuilder
from ..protocol import Json
from ._items import Items
from ._matching import fits, passes
from ._records import NotAsWrittenError, as_item, as_memory, id_of

Namespace = tuple[str, ...]


class MemwardenStore(BaseStore):
    """Keeps each item as a memory of one subject.

    `subject` says whose: a fixed id, the position of the namespace's label that holds the id (0 is the first), or a
    function of a namespace or prefix that gives the id, or None if it cannot tell. `context` takes the other fields of
    `PolicyContextBuilder`.
    """

    supports_ttl = True

    def __init__(
        self,
        client: MGPClient,
        *,
        agent: str,
        subject: str | int | Callable[[Namespace], str | None],
        tenant: str | None = None,
        ttl: TTLConfig | None = None,
        **context: Any,
    ) -> None:
        if not isinstance(client, MGPClient):
            raise TypeError("client must be an MGPClient, which serves the async methods too.")
        is_position = type(subject) is int and subject >= 0
        if not (is_position or callable(subject) or (isinstance(subject, str) and subject)):
            raise ValueError("subject must be an id, a label's position from 0, or a function.")
        self._client = client
        self._subject = subject
        self._caller = PolicyContextBuilder(agent, subject_id="", tenant_id=tenant, **context)
        self.ttl_config = ttl

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads see the store as it was before the batch, and the last put to a key wins."""
        ops = list(ops)
        puts = {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}
        # Prepared first, so that a bad namespace or value stops the batch before it changes anything.
        changes = [self._prepare(op) for op in puts.values()]
        results = [None if isinstance(op, PutOp) else self._read(op) for op in ops]
        for change in changes:
            change()
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        # A thread, since an async client belongs to one event loop and a store is shared between many.
        return await asyncio.to_thread(self.batch, list(ops))

    def _subject_of(self, namespace: Namespace) -> str | None:
        if isinstance(self._subject, str):
            return self._subject
        if isinstance(self._subject, int):
            return namespace[self._subject] if self._subject < len(namespace) else None
        try:
            return self._subject(namespace)
        except IndexError:
            return None

    def _items(self, namespace: Namespace) -> Items:
        subject = self._subject_of(namespace)
        if not subject:
            raise InvalidNamespaceError(f"{namespace} does not say whose memory it is. Name one subject's namespace.")
        # Otherwise a search of the shorter prefix would silently miss this namespace.
        if any(self._subject_of(namespace[:length]) not in (None, subject) for length in range(len(namespace))):
            raise InvalidNamespaceError(f"The subject function gives {namespace} and a prefix of it different ids.")
        return Items(self._client, replace(self._caller, subject_id=subject))

    def _prepare(self, op: PutOp) -> Callable[[], None]:
        items = self._items(op.namespace)
        if op.value is None:
            return lambda: items.purge(id_of(items.subject, op.namespace, op.key))
        memory = as_memory(items.subject, op)
        return lambda: items.put(memory)

    def _read(self, op: GetOp | SearchOp | ListNamespacesOp) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if min(op.limit, op.offset) < 0:
            raise ValueError("limit and offset cannot be negative.")
        return self._search(op) if isinstance(op, SearchOp) else self._namespaces(op)

    def _get(self, op: GetOp) -> Item | None:
        items = self._items(op.namespace)
        memory = items.get(id_of(items.subject, op.namespace, op.key))
        if memory is None:
            return None
        item = as_item(memory)
        if op.refresh_ttl:
            items.refresh(memory)
        return Item(
            value=item.value, key=op.key, namespace=op.namespace, created_at=item.created_at, updated_at=item.updated_at
        )

    def _search(self, op: SearchOp) -> list[SearchItem]:
        prefix = tuple(op.namespace_prefix)
        items = self._items(prefix)
        found: Iterable[tuple[SearchItem, Json]] = (
            (item, memory)
            for item, memory in _readable(items.matching(op.query) if op.query else items.every())
            if item.namespace[: len(prefix)] == prefix and passes(item.value, op.filter)
        )
        if not op.query:
            found = sorted(found, key=lambda pair: (pair[0].namespace, pair[0].key))
        page = list(islice(found, op.offset, op.offset + op.limit))
        if op.refresh_ttl:
            for _, memory in page:
                items.refresh(memory)
        return [item for item, _ in page]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefixes = (tuple(takewhile("*".__ne__, each.path)) for each in conditions if each.match_type == "prefix")
        items = self._items(max(prefixes, key=len, default=()))
        namespaces = {item.namespace for item, _ in _readable(items.every())}
        fitting = {each[: op.max_depth] for each in namespaces if all(fits(each, wanted) for wanted in conditions)}
        return sorted(fitting)[op.offset : op.offset + op.limit]


def _readable(memories: Iterable[tuple[Json, float | None]]) -> Iterator[tuple[SearchItem, Json]]:
    for memory, score in memories:
        try:
            yield as_item(memory, score), memory
        except NotAsWrittenError as error:
            warnings.warn(f"{error} It is left out.", stacklevel=2)
