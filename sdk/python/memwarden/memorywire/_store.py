"""memorywire's store interface, over the gateway's `/memorywire/` routes."""

import ssl
from collections.abc import Coroutine, Mapping
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

import httpx
from memorywire import models
from pydantic import BaseModel, RootModel

from .._client import DEFAULT_URL
from .._errors import InvalidObjectError, MGPError
from .._exchange import encode, read_reply
from .._steps import Outcome
from ..protocol import Json

ReplyT = TypeVar("ReplyT", bound=BaseModel)
_Neighbors: TypeAlias = dict[str, list[tuple[str, models.MemoryType, int]]]

_MOST_HITS = 1000
# A router asks for neighbours by id alone, with no agent or user, just after its own call of `recall`.
_LAST_RECALLS: ContextVar[Mapping[object, _Neighbors]] = ContextVar("last_recalls")


class _BadRequestError(InvalidObjectError, ValueError):
    """memorywire's callers expect a `ValueError`."""


class MemwardenStore:
    """Give it to `memorywire.Memory(agent_id, stores=[...])`, a router or a transformer.

    `api_key` travels as a bearer token. `verify` is passed to httpx.
    """

    BACKEND_NAME = "memwarden"

    def __init__(
        self,
        base_url: str = DEFAULT_URL,
        *,
        api_key: str | None = None,
        tenant: str | None = None,
        timeout: float = 30.0,
        headers: Mapping[str, str] | None = None,
        verify: ssl.SSLContext | bool = True,
    ) -> None:
        if tenant is not None and not tenant.strip():
            raise ValueError("tenant is empty. Leave it out to use the key's tenant, or the default one")
        named = {"Authorization": api_key and f"Bearer {api_key.strip()}", "MGP-Tenant-Id": tenant, **(headers or {})}
        named = {"Content-Type": "application/json"} | named
        self._http = httpx.AsyncClient(
            base_url=base_url,
            timeout=timeout,
            headers=[(name.encode(), value.encode()) for name, value in named.items() if value],
            verify=verify,
            # memorywire's chat history runs each call in a new event loop, which a kept connection does not survive.
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    @property
    def capabilities(self) -> set[str]:
        return {"semantic", "episodic", "procedural", "emotional", "fts", "graph", "governance", "recall_tracking"}

    async def remember(self, req: models.RememberRequest) -> models.RememberResponse:
        reply = await self._post("remember", req, models.RememberResponse)
        reply.approval_url = self._absolute(reply.approval_url)
        return reply

    def recall(self, req: models.RecallRequest) -> Coroutine[Any, Any, models.RecallResponse]:
        """Await it. As with any store, the graph boost is left to the router."""
        # Not in the coroutine, which a router runs as a task with a context of its own.
        neighbors: _Neighbors = {}
        _LAST_RECALLS.set(WeakKeyDictionary({**_LAST_RECALLS.get({}), self: neighbors}))
        return self._recall(req, neighbors)

    async def neighbors(self, id: str, hops: int) -> list[models.RecallHit]:
        """Those among the hits of this task's last recall with `hops`. They carry an id and a distance, and no text."""
        return [
            models.RecallHit(id=other, type=kind, content="", score=0, metadata={"hop_distance": distance})
            for other, kind, distance in _LAST_RECALLS.get({}).get(self, {}).get(id, ())
            if distance <= hops
        ]

    async def forget(self, req: models.ForgetRequest) -> models.ForgetResponse:
        reply = await self._post("forget", req, models.ForgetResponse)
        reply.approval_url = self._absolute(reply.approval_url)
        return reply

    async def merge(self, req: models.MergeRequest) -> models.MergeResponse:
        return await self._post("merge", req, models.MergeResponse)

    async def expire(self, req: models.ExpireRequest) -> models.ExpireResponse:
        return await self._post("expire", req, models.ExpireResponse)

    async def health(self) -> Json:
        try:
            return (await self._send("GET", "health", None, RootModel[Json])).root
        except MGPError as error:
            return {"status": "error", "backend": self.BACKEND_NAME, "error": error.message}

    async def close(self) -> None:
        await self._http.aclose()

    async def _recall(self, req: models.RecallRequest, neighbors: _Neighbors) -> models.RecallResponse:
        # A router asks for four times its own k, without looking at the protocol's limit.
        k = req.k and min(req.k, _MOST_HITS)
        reply = await self._post("recall", req, models.RecallResponse, k=k, boost=False)
        types = {hit.id: hit.type for hit in reply.results}
        for hit in reply.results:
            distances = (hit.model_extra or {}).pop("neighbors", {})
            neighbors[hit.id] = [(other, types[other], distance) for other, distance in distances.items()]
        return reply

    async def _post(self, operation: str, request: BaseModel, reply: type[ReplyT], **changes: Any) -> ReplyT:
        return await self._send("POST", operation, encode(request.model_dump() | changes), reply)

    async def _send(self, method: str, operation: str, body: bytes | None, reply: type[ReplyT]) -> ReplyT:
        """Sends once: memorywire has no request ids, so a retry could double a write."""
        try:
            outcome: Outcome = await self._http.request(method, f"/memorywire/{operation}", content=body)
        except httpx.RequestError as error:
            outcome = error
        try:
            return read_reply(outcome, reply)
        except InvalidObjectError as error:
            raise _BadRequestError(error.message, error.details, status=error.status) from None

    def _absolute(self, path: str | None) -> str | None:
        return path and f"{str(self._http.base_url.copy_with(userinfo=b'')).rstrip('/')}{path}"
