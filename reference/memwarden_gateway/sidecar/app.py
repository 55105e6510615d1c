"""The sidecar's routes, and whose memory a request concerns."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Lifespan, Receive, Scope, Send

from memwarden import InvalidObjectError, PolicyContextBuilder
from memwarden.bridge import Bridge, SpoolError

from ..http.browser_guard import browser_refusal
from ..request_bodies import body_of
from ..settings import Settings

HEADERS = {
    "subject": "MGP-Subject-Id",
    "tenant": "MGP-Tenant-Id",
    "agent": "MGP-Agent-Id",
    "conversation": "MGP-Conversation-Id",
    "correlation_id": "MGP-Correlation-Id",
}
_MAX_BODY_BYTES = 1024 * 1024
_LONGEST_NAME = 256
_Name: TypeAlias = Annotated[str, Field(min_length=1, max_length=_LONGEST_NAME)]


@dataclass(frozen=True)
class Identity:
    """What the settings fix. A request may repeat these, but not contradict them."""

    subject: str | None = None
    tenant: str | None = None
    agent: str | None = None


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    subject: _Name | None = None
    conversation: _Name | None = None
    correlation_id: _Name | None = None


class _Recall(_Body):
    query: str
    budget_tokens: int | None = Field(default=None, ge=0)


class _Commit(_Body):
    text: str
    speaker: _Name | None = None
    key: _Name | None = None
    commit_id: _Name | None = None


def caller_of(headers: Headers, fixed: Identity, body: Mapping[str, str | None]) -> PolicyContextBuilder:
    """`body` is keyed like HEADERS. Raises ValueError if nothing names the subject, or two places disagree."""
    settings, found = asdict(fixed), {}
    for name, header in HEADERS.items():
        sent = (value.encode("latin-1").decode() for value in headers.getlist(header))
        values = {value for value in (*sent, settings.get(name), body.get(name)) if value is not None}
        if len(values) > 1:
            raise ValueError(f"The {header} header, the body and the sidecar's settings must agree on the {name}.")
        for value in values:
            if not value.strip() or len(value) > _LONGEST_NAME:
                raise ValueError(f"The {name} must not be blank or over {_LONGEST_NAME} characters.")
            found[name] = value
    if "subject" not in found:
        raise ValueError("Say whose memory this is: in the MGP-Subject-Id header, in the body, or with --subject.")
    return PolicyContextBuilder(
        found.get("agent", "memwarden-sidecar"),
        subject_id=found["subject"],
        tenant_id=found.get("tenant"),
        session_id=found.get("conversation"),
        correlation_id=found.get("correlation_id") or uuid.uuid4().hex,
    )


async def read_body(request: Request, limit: int = _MAX_BODY_BYTES) -> bytes:
    try:
        return bytes(await body_of(request.receive, dict(request.scope["headers"]), limit))
    except InvalidObjectError as error:
        # The gateway's message names a setting that the sidecar lacks.
        message = f"The body is over {limit} bytes." if error.status == 413 else error.message
        raise HTTPException(error.status, message) from None


def error_reply(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": {"message": message}}, status)


def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return error_reply(error.status_code, error.detail)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return error_reply(400, f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}")
    return error_reply(503 if isinstance(error, SpoolError) else 400, str(error))


def _guarded(app: ASGIApp, allow_network: bool) -> ASGIApp:
    settings = Settings.model_construct(auth_mode="off", allow_unauthenticated_network=allow_network)

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = browser_refusal(dict(scope["headers"]), settings) if scope["type"] == "http" else None
        await (error_reply(403, refusal.message) if refusal else app)(scope, receive, send)

    return guard


def create_app(
    bridge: Bridge,
    fixed: Identity,
    *,
    routes: Sequence[BaseRoute] = (),
    lifespan: Lifespan[Starlette] | None = None,
    allow_network: bool = False,
) -> Starlette:
    async def recall(request: Request) -> JSONResponse:
        body = _Recall.model_validate_json(await read_body(request))
        caller = caller_of(request.headers, fixed, body.model_dump())
        recalled = await bridge.recall(caller, body.query, budget_tokens=body.budget_tokens)
        return JSONResponse({**asdict(recalled), "correlation_id": caller.correlation_id})

    async def commit(request: Request) -> JSONResponse:
        body = _Commit.model_validate_json(await read_body(request))
        caller = caller_of(request.headers, fixed, body.model_dump())
        outcome = await bridge.commit(caller, body.text, speaker=body.speaker, key=body.key, commit_id=body.commit_id)
        reply = {"status": outcome, "correlation_id": caller.correlation_id}
        return JSONResponse(reply, 202 if outcome == "queued" else 200)

    def status(_: Request) -> JSONResponse:
        return JSONResponse(bridge.status())

    return Starlette(
        routes=[
            Route("/recall", recall, methods=["POST"]),
            Route("/commit", commit, methods=["POST"]),
            Route("/status", status),
            *routes,
        ],
        middleware=[Middleware(_guarded, allow_network)],
        exception_handlers=dict.fromkeys((HTTPException, ValueError, SpoolError, ClientDisconnect), _refuse),
        lifespan=lifespan,
    )
