"""What every operation shares: its argument types, and the envelope that it is sent in."""

from __future__ import annotations

from datetime import datetime
from typing import Any, TypeAlias
from uuid import uuid4

from ._exchange import RetryConfig, exchange
from ._requests import SearchQuery
from ._steps import Steps
from .protocol import Json, MGPResponse, PolicyContext, TaskReply, WireModel
from .protocol._endpoint import Endpoint, ResultT

Context: TypeAlias = PolicyContext | Json
Search: TypeAlias = SearchQuery | Json | str
Moment: TypeAlias = datetime | str | None
Reply: TypeAlias = Steps[MGPResponse[ResultT]]


def as_payload(request: Search | WireModel | None) -> Json:
    if isinstance(request, str):
        return {"query": request}
    if isinstance(request, SearchQuery):
        return request.to_payload()
    return request.to_wire() if isinstance(request, WireModel) else dict(request or {})


def new_request_id() -> str:
    return f"req_{uuid4().hex}"


def _wants_task(payload: Json) -> bool:
    return payload.get("execution_mode") == "async"


class Calling:
    _retry: RetryConfig

    def _call(
        self, endpoint: Endpoint[ResultT], context: Context, payload: Json, request_id: str | None = None
    ) -> Reply[ResultT]:
        body = {"request_id": request_id or new_request_id(), "policy_context": context, "payload": payload}
        reply: Any = MGPResponse.__class_getitem__(TaskReply if _wants_task(payload) else endpoint.result)
        return exchange(endpoint.path, body, reply, self._retry)
