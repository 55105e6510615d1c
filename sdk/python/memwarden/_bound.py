"""The short form: say who is calling once, then remember, recall and forget."""

import warnings
from typing import TYPE_CHECKING, Generic, TypeVar

from ._operations import Operations
from ._requests import PolicyContextBuilder, without_none
from ._steps import Steps, operation
from .protocol import MemoryType, PartialFailure, Scope, SearchResult, Sensitivity, TurnSearchResult, WriteResult
from .protocol import _endpoints as endpoints

if TYPE_CHECKING:
    from ._client import AsyncMGPClient, MGPClient  # noqa: F401

T = TypeVar("T")
ClientT = TypeVar("ClientT", bound=Operations)


def _warn_if_partial(failure: PartialFailure | None, *, turns_truncated: bool = False) -> None:
    """A plain list has no place to say that it is partial."""
    causes = [failed.message for failed in failure.failed_backends] if failure else []
    if turns_truncated:
        causes.append("Some turns were left out to keep the reply within its size limit.")
    for cause in causes:
        warnings.warn(f"These results are partial: {cause}", RuntimeWarning, stacklevel=1)


class _ShortForm(Generic[ClientT]):
    def __init__(self, client: ClientT, caller: PolicyContextBuilder) -> None:
        self._client = client
        self._caller = caller

    @operation
    def remember(
        self,
        statement: str,
        *,
        key: str | None = None,
        type: MemoryType = "semantic_fact",
        scope: Scope = "user",
        sensitivity: Sensitivity | None = None,
        ttl_seconds: int | None = None,
    ) -> Steps[WriteResult]:
        """Store a statement once. A later one under the same `key` supersedes it."""
        context = self._caller.build("write")
        candidate = without_none(
            candidate_kind="assertion",
            subject=context.acting_for_subject,
            scope=scope,
            proposed_type=type,
            statement=statement,
            source={"kind": "chat", "ref": context.session_id or context.actor_agent},
            sensitivity=sensitivity,
            ttl_seconds=ttl_seconds,
            merge_hint=without_none(strategy="dedupe", conflict_key=key),
        )
        reply = yield from self._client._call(endpoints.WRITE, context, {"candidate": candidate})
        return reply.data

    @operation
    def recall(self, query: str, *, limit: int = 10) -> Steps[list[SearchResult]]:
        """Return the best matches. Each one's `consumable_text` is what belongs in a prompt."""
        payload = {"query": query, "limit": limit}
        reply = yield from self._client._call(endpoints.SEARCH, self._caller.build("search"), payload)
        _warn_if_partial(reply.data.partial_failure)
        return reply.data.results

    @operation
    def recall_with_turns(
        self, query: str, *, limit: int = 10, turns_before: int = 2, turns_after: int = 2
    ) -> Steps[list[TurnSearchResult]]:
        """`recall`, with the turns of conversation around each episode in its `before` and `after`."""
        payload = {"query": query, "limit": limit, "turns_before": turns_before, "turns_after": turns_after}
        reply = yield from self._client._call(endpoints.TURN_SEARCH, self._caller.build("search"), payload)
        _warn_if_partial(reply.data.partial_failure, turns_truncated=reply.data.turns_truncated)
        return reply.data.results

    @operation
    def forget(self, memory_id: str, *, reason: str | None = None) -> Steps[None]:
        """Purge a memory, its earlier versions, and the memories derived from it."""
        payload = without_none(memory_id=memory_id, reason=reason)
        yield from self._client._call(endpoints.PURGE, self._caller.build("purge"), payload)


class BoundClient(_ShortForm["MGPClient"]):
    """What `MGPClient.bind` returns."""

    def _run_blocking(self, steps: Steps[T]) -> T:
        return self._client._run_blocking(steps)


class AsyncBoundClient(_ShortForm["AsyncMGPClient"]):
    """What `AsyncMGPClient.bind` returns."""

    async def _run_awaiting(self, steps: Steps[T]) -> T:
        return await self._client._run_awaiting(steps)
