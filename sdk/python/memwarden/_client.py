"""The two drivers. They move bytes; what to send is decided in `_operations`."""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any, Generic, Self, TypeVar

import httpx

from ._bound import AsyncBoundClient, BoundClient
from ._calling import Context, Search, as_payload
from ._exchange import RetryConfig
from ._operations import Operations
from ._requests import PolicyContextBuilder
from ._steps import Outcome, Steps
from .protocol import AuditEvent, AuditPage, AuditQuery, Json, SearchPage, SearchResult
from .protocol import _endpoints as endpoints
from .protocol._endpoint import Endpoint

T = TypeVar("T")
PageT = TypeVar("PageT", SearchPage, AuditPage)
HttpT = TypeVar("HttpT", httpx.Client, httpx.AsyncClient)

DEFAULT_URL = "http://127.0.0.1:8080"


def _following(payload: Json, page: SearchPage | AuditPage) -> Json | None:
    if not page.next_token:
        return None
    if "pagination_token" in payload.get("intent", ()):
        payload = {**payload, "intent": {**as_payload(payload["intent"]), "pagination_token": page.next_token}}
    return {**payload, "pagination_token": page.next_token}


class _Connected(Operations, Generic[HttpT]):
    _http_class: type[HttpT]

    def __init__(
        self,
        base_url: str = DEFAULT_URL,
        *,
        api_key: str | None = None,
        timeout: float = 30.0,
        headers: Mapping[str, str] | None = None,
        retry: RetryConfig | None = None,
        verify: ssl.SSLContext | bool = True,
        transport: Any = None,
    ) -> None:
        """`api_key` travels as a bearer token. `verify` and `transport` are passed to httpx."""
        credential = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        self._retry = retry or RetryConfig()
        self._http: HttpT = self._http_class(
            base_url=base_url,
            timeout=timeout,
            headers={"Content-Type": "application/json", **credential, **(headers or {})},
            verify=verify,
            transport=transport,
        )


class MGPClient(_Connected[httpx.Client]):
    """A blocking client. One instance may be shared between threads."""

    _http_class = httpx.Client

    def bind(self, *, agent: str, subject: str, tenant: str | None = None, **context: Any) -> BoundClient:
        """Fix who is calling. `context` takes the other fields of `PolicyContextBuilder`."""
        return BoundClient(self, PolicyContextBuilder(agent, subject_id=subject, tenant_id=tenant, **context))

    def iter_search_results(self, policy_context: Context, search: Search) -> Iterator[SearchResult]:
        for page in self._pages(endpoints.SEARCH, policy_context, as_payload(search)):
            yield from page.results

    def iter_audit_events(
        self, policy_context: Context, query: AuditQuery | Json | None = None
    ) -> Iterator[AuditEvent]:
        for page in self._pages(endpoints.AUDIT_QUERY, policy_context, as_payload(query)):
            yield from page.events

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _pages(self, endpoint: Endpoint[PageT], context: Context, payload: Json | None) -> Iterator[PageT]:
        while payload is not None:
            page = self._run_blocking(self._call(endpoint, context, payload)).data
            yield page
            payload = _following(payload, page)

    def _run_blocking(self, steps: Steps[T]) -> T:
        send = next(steps)
        while True:
            if send.delay:
                time.sleep(send.delay)
            try:
                outcome: Outcome = self._http.request(send.method, send.path, content=send.body)
            except httpx.RequestError as error:
                outcome = error
            try:
                send = steps.send(outcome)
            except StopIteration as finished:
                result: T = finished.value
                return result


class AsyncMGPClient(_Connected[httpx.AsyncClient]):
    """The same client for asyncio: await each operation, and use `async for` on the iterators."""

    _http_class = httpx.AsyncClient

    def bind(self, *, agent: str, subject: str, tenant: str | None = None, **context: Any) -> AsyncBoundClient:
        """Fix who is calling. `context` takes the other fields of `PolicyContextBuilder`."""
        return AsyncBoundClient(self, PolicyContextBuilder(agent, subject_id=subject, tenant_id=tenant, **context))

    async def iter_search_results(self, policy_context: Context, search: Search) -> AsyncIterator[SearchResult]:
        async for page in self._pages(endpoints.SEARCH, policy_context, as_payload(search)):
            for result in page.results:
                yield result

    async def iter_audit_events(
        self, policy_context: Context, query: AuditQuery | Json | None = None
    ) -> AsyncIterator[AuditEvent]:
        async for page in self._pages(endpoints.AUDIT_QUERY, policy_context, as_payload(query)):
            for event in page.events:
                yield event

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _pages(self, endpoint: Endpoint[PageT], context: Context, payload: Json | None) -> AsyncIterator[PageT]:
        while payload is not None:
            page = (await self._run_awaiting(self._call(endpoint, context, payload))).data
            yield page
            payload = _following(payload, page)

    async def _run_awaiting(self, steps: Steps[T]) -> T:
        send = next(steps)
        while True:
            if send.delay:
                await asyncio.sleep(send.delay)
            try:
                outcome: Outcome = await self._http.request(send.method, send.path, content=send.body)
            except httpx.RequestError as error:
                outcome = error
            try:
                send = steps.send(outcome)
            except StopIteration as finished:
                result: T = finished.value
                return result
