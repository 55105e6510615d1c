"""Raw HTTP to the gateway, and the judgement that every reply goes through. It shares no code with the SDK."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any, TypeAlias

import httpx
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from .verdicts import Failed, expect_without, quote

Json: TypeAlias = dict[str, Any]
# Takes the start of a file name in `schemas/`, such as "write.response".
SchemaSource: TypeAlias = Callable[[str], Json]

_STATUS_OF = {
    "MGP_INVALID_OBJECT": 400,
    "MGP_UNSUPPORTED_VERSION": 400,
    "MGP_POLICY_DENIED": 403,
    "MGP_SCOPE_VIOLATION": 403,
    "MGP_MEMORY_NOT_FOUND": 404,
    "MGP_TASK_NOT_FOUND": 404,
    "MGP_CONFLICT_UNRESOLVED": 409,
    "MGP_UNSUPPORTED_CAPABILITY": 501,
}


class NoReply(Failed):
    pass


@dataclass(frozen=True)
class Reply:
    operation: str
    status: int
    headers: httpx.Headers
    body: Any
    """None if it was not JSON."""

    @property
    def is_ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def data(self) -> Json:
        self.expect_status(200)
        data: Json = self.body["data"]
        if "task" in data and not self.operation.startswith("tasks/"):
            raise Failed(f"{self.operation}: expected a result, got a task that was not asked for")
        return data

    def expect_status(self, status: int) -> None:
        if self.status != status:
            raise self._unexpected(f"HTTP {status}")

    def expect_error(self, code: str) -> None:
        if self.status != _STATUS_OF[code] or self.body["error"]["code"] != code:
            raise self._unexpected(f"HTTP {_STATUS_OF[code]} {code}")

    def expect_refusal(self) -> None:
        if not 400 <= self.status < 500:
            raise self._unexpected("a refusal (HTTP 4xx)")

    def expect_without(self, secret: str, what: str) -> None:
        # A crash shows no secret either, but proves nothing.
        if self.status >= 500:
            raise self._unexpected("an answer or a refusal")
        expect_without(self.operation, self.body, secret, what)

    def _unexpected(self, expected: str) -> Failed:
        error = "" if self.is_ok else f" {quote(self.body['error'])}"
        return Failed(f"{self.operation}: expected {expected}, got HTTP {self.status}{error}")


class Wire:
    def __init__(self, http: httpx.Client, urls: Sequence[str], schemas: SchemaSource) -> None:
        self._http = http
        self.urls = urls
        self._turns = cycle(urls)
        self._schemas = schemas
        self._validators: dict[str, Draft202012Validator] = {}

    def send(self, operation: str, body: Json | None = None, tenant: str | None = None) -> Reply:
        """Sends to the next gateway in turn, and does not judge the reply. Without a body it is a GET."""
        url = f"{next(self._turns).rstrip('/')}/mgp/{operation}"
        headers = {"MGP-Tenant-Id": tenant} if tenant else {}
        try:
            response = self._http.request("GET" if body is None else "POST", url, json=body, headers=headers)
        except httpx.RequestError as error:
            raise NoReply(f"expected a reply from {url}, got {type(error).__name__}: {error}") from None
        try:
            document = json.loads(response.content, parse_constant=_refuse_constant)
        except (ValueError, RecursionError):
            document = None
        return Reply(operation, response.status_code, response.headers, document)

    def judge(self, reply: Reply) -> Reply:
        what = f"{reply.operation} (HTTP {reply.status})"
        if reply.body is None:
            raise Failed(f"{what}: expected JSON, got {quote(reply.headers.get('content-type', 'no content type'))}")
        stem = reply.operation.replace("/", "-") if reply.is_ok else "error"
        self.validate(what, reply.body, f"{stem}.response")
        return reply

    def validate(self, what: str, document: object, schema: str) -> None:
        if schema not in self._validators:
            formats = Draft202012Validator.FORMAT_CHECKER
            self._validators[schema] = Draft202012Validator(self._schemas(schema), format_checker=formats)
        if error := best_match(self._validators[schema].iter_errors(document)):
            raise Failed(f"{what} breaks the schema {schema} at {error.json_path}: {_describe(error)}")


def _describe(error: ValidationError) -> str:
    """Values are left out, since a gateway that mixes up tenants may have sent someone's real memory."""
    if error.validator in ("required", "additionalProperties"):
        return error.message
    return f"expected {error.validator} {quote(error.validator_value)}, got another {type(error.instance).__name__}"


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
