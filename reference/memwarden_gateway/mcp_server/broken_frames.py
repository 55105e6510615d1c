"""Answers a broken frame in a tool set's own terms. The package would answer some in its own, and drop the rest."""

import json
from collections.abc import Callable
from typing import NamedTuple, Self

from mcp import types
from pydantic import ValidationError

from memwarden import InvalidObjectError, MGPError
from memwarden.protocol import Json

from ..contract.problems import invalid
from .json_rpc import id_near_start
from .tools import Frame


class TooLarge(NamedTuple):
    """What is kept of a frame that is over a limit."""

    request_id: int | str | None
    problem: str
    details: Json

    @classmethod
    def of(cls, line: bytes, error: MGPError) -> Self:
        return cls(id_near_start(line), error.message, error.details)

    def refusal(self, as_frame: Callable[[MGPError], Frame] | None) -> types.JSONRPCError:
        error = InvalidObjectError(self.problem, self.details)
        frame = as_frame(error) if as_frame else Frame(types.INVALID_REQUEST, self.problem)
        return _as_error(self.request_id, frame._replace(code=types.INVALID_REQUEST))


def refusal_of(line: str, as_frame: Callable[[MGPError], Frame]) -> types.JSONRPCError | None:
    if not line.strip():
        return None
    try:
        message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
    except ValidationError:
        frame = as_frame(invalid("frame", "is not a JSON-RPC 2.0 request, or holds a lone surrogate"))
        return _as_error(_id_in(line), frame._replace(code=types.INVALID_REQUEST))
    if isinstance(message, types.JSONRPCRequest) and message.method == "tools/call":
        params = message.params or {}
        if not (isinstance(params.get("name"), str) and isinstance(params.get("arguments"), dict | None)):
            return _as_error(message.id, as_frame(invalid("params", "needs a name, and arguments that are an object")))
    return None


def _as_error(request_id: int | str | None, frame: Frame) -> types.JSONRPCError:
    return types.JSONRPCError(jsonrpc="2.0", id=request_id, error=types.ErrorData(**frame._asdict()))


def _id_in(line: str) -> int | str | None:
    try:
        found = json.loads(line)["id"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return found if type(found) is int or (isinstance(found, str) and found.isprintable()) else None
