"""AMP's REST routes."""

from functools import partial

from memwarden import MGPError
from memwarden.protocol import Json

from ...calling.memories import Memories
from ...contract.problems import invalid
from ..routing import Request, Response, Route, Routes
from .errors import body_of, status_of
from .verbs import VERBS, Verb

_PREFIX = "/v1/memories"


async def _handle(verb: Verb, memories: Memories, request: Request) -> Response:
    answer = await verb.run(memories, _arguments_of(verb, request))
    if verb.name != "export":
        return Response(answer)
    more = {"X-AMP-Next-Cursor": answer["next_cursor"]} if "next_cursor" in answer else {}
    return Response(answer["ndjson"].encode(), headers={"Content-Type": "application/x-ndjson", **more})


def _arguments_of(verb: Verb, request: Request) -> Json:
    if not isinstance(body := {} if request.body is None else request.body, dict):
        raise invalid("body", "is not a JSON object")
    given = dict(body)
    if request.query:
        if given.get("scope") is not None or given.get("agent_id") is not None:
            raise invalid("scope", "is in both the query and the body")
        given["scope"] = dict(request.query)
    if "id" in request.path and given.setdefault("id", request.path["id"]) != request.path["id"]:
        raise invalid("id", "differs between the path and the body")
    is_legacy = verb.name == "recall" and request.headers.get("x-amp-compat", "").lower() == "v1.0"
    if is_legacy and isinstance(filters := {} if given.get("filters") is None else given["filters"], dict):
        # That filter narrows nothing, and has the effect that the header asks for.
        given["filters"] = filters | {"visibility": filters.get("visibility") or "all"}
    return given


def _as_error(error: MGPError) -> Response:
    return Response(body_of(error), status_of(error))


ROUTES = Routes(
    "amp",
    [Route(verb.method, _PREFIX + verb.path, verb.name, partial(_handle, verb)) for verb in VERBS],
    _as_error,
)
