"""What a dialect's HTTP routes are made of.

    async def forget(memories: Memories, request: Request) -> Response:
        ...
        return Response({"status": "forgotten"})

    ROUTES = Routes("amp", [Route("DELETE", "/v1/memories/{id}", "forget", forget)], as_error)

`http.dialect_route.DIALECTS` names the table for each prefix, and imports it at its first request. Credentials, limits,
the browser guard, metrics and the request log are dealt with there. `memories` has an agent's role, and is bound to
what the credential, `MGP-Subject-Id` and `MGP-Agent-Id` name. Every `MGPError`, from a handler or from before it, is
answered by the table's `as_error`. Keep 401, 405, 413 and 429 as they are in `error.status`.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from memwarden import MGPError

from ..calling.memories import Memories


@dataclass(frozen=True)
class Request:
    path: Mapping[str, str]
    """The value of each `{name}` in the route's pattern, decoded."""
    query: Mapping[str, str]
    headers: Mapping[str, str]
    """By their names in lower case."""
    body: Any
    """Any JSON value, or None for an empty body."""
    check_ready: Callable[[], Awaitable[None]]
    """For a health route. Raises a `BackendError` if storage does not answer."""


@dataclass(frozen=True)
class Response:
    body: Any
    """Bytes are sent as they are, under the `Content-Type` in `headers`. Anything else is sent as JSON."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Route:
    method: str
    pattern: str
    """The whole path. `{name}` stands for one segment."""
    name: str
    """With the dialect's name, the operation in metrics and the request log."""
    handle: Callable[[Memories, Request], Awaitable[Response]]

    def match(self, segments: Sequence[str]) -> dict[str, str] | None:
        parts = self.pattern.split("/")
        if len(parts) != len(segments):
            return None
        pairs = list(zip(parts, segments, strict=True))
        if all(segment if part.startswith("{") else segment == part for part, segment in pairs):
            return {part[1:-1]: segment for part, segment in pairs if part.startswith("{")}
        return None


@dataclass(frozen=True)
class Routes:
    dialect: str
    """Also the `channel` in the policy context."""
    routes: Sequence[Route]
    """The first that matches is taken."""
    as_error: Callable[[MGPError], Response]
