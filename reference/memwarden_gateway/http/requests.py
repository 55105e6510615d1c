"""Reads an HTTP request's credential, tenant and JSON body."""

import asyncio
import json
from typing import Any, TypeAlias
from urllib.parse import parse_qsl

from pydantic_core import from_json
from starlette.types import Scope

from memwarden import InvalidObjectError

from ..calling.headers import AGENT_HEADER, PROJECT_HEADER, SUBJECT_HEADER
from ..calling.naming import Named
from ..contract.density import check_density
from ..contract.problems import invalid, over_limit
from ..governance.core.identity import Identity
from ..settings import Settings

Headers: TypeAlias = dict[bytes, bytes]

LIGHT_BODY_BYTES = 100_000


def credential_of(headers: Headers) -> bytes | None:
    if key := headers.get(b"x-mgp-api-key"):
        return key
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    return token.strip() if scheme.lower() == b"bearer" else None


def tenant_of(scope: Scope, headers: Headers, settings: Settings, identity: Identity) -> str | None:
    return _named_by(identity, settings.tenant_header, scope, headers, settings)


def named_in(scope: Scope, headers: Headers, settings: Settings, identity: Identity) -> Named:
    names = (settings.tenant_header, SUBJECT_HEADER, AGENT_HEADER, PROJECT_HEADER)
    tenant, subject, agent, project = (_named_by(identity, name, scope, headers, settings) for name in names)
    return Named({"kind": "user", "id": subject} if subject else None, agent, tenant, project)


def bounds_in(as_agent: bytes) -> tuple[tuple[str, str] | None, str | None]:
    """The subject and the agent that a value of `MGP-As-Agent` holds a call to."""
    bounds = dict(parse_qsl(as_agent.decode("latin-1")))
    return ("user", bounds["user"]) if "user" in bounds else None, bounds.get("agent")


def _named_by(identity: Identity, header_name: str, scope: Scope, headers: Headers, settings: Settings) -> str | None:
    try:
        return _id_in(header_name, scope, headers, settings)
    except InvalidObjectError:
        if identity.role:
            raise
        # A stranger goes on to the door, or a bad header would keep a revoked key's use out of the audit log.
        return None


def _id_in(header_name: str, scope: Scope, headers: Headers, settings: Settings) -> str | None:
    name = header_name.lower().encode()
    if name not in headers:
        return None
    # A proxy may add its own value beside the client's, and neither must silently win.
    if any(header == name and value != headers[name] for header, value in scope["headers"]):
        raise invalid(header_name, "this header was sent with several values")
    try:
        given = headers[name].decode()
    except UnicodeDecodeError:
        raise invalid(header_name, "this header is not UTF-8") from None
    if len(given) > settings.max_id_chars:
        raise over_limit(header_name, "max_id_chars", settings.max_id_chars, "characters")
    return given or None


async def read_json(body: bytearray, settings: Settings) -> Any:
    return await asyncio.to_thread(_parse, body, settings) if len(body) > LIGHT_BODY_BYTES else _parse(body, settings)


def _parse(body: bytearray, settings: Settings) -> Any:
    check_density(body, settings)
    try:
        return from_json(body, cache_strings="keys")
    except ValueError:
        return _parse_leniently(body, settings)


def _parse_leniently(body: bytearray, settings: Settings) -> Any:
    """Slower, but it reads on past a lone surrogate or deep nesting, so that the refusal can name the field."""
    try:
        return json.loads(body)
    except RecursionError:
        raise over_limit("body", "max_nesting", settings.max_nesting, "levels of nesting") from None
    except json.JSONDecodeError as error:
        raise invalid("body", f"is not JSON: {error}") from None
    except UnicodeDecodeError:
        raise invalid("body", "is not UTF-8") from None
    except ValueError:
        raise invalid("body", "holds a number with too many digits") from None


def request_id_of(document: Any, settings: Settings) -> str | None:
    """The id to echo, even in the reply to a request that is otherwise unusable."""
    request_id = document.get("request_id") if isinstance(document, dict) else None
    if not isinstance(request_id, str) or len(request_id) > settings.max_id_chars:
        return None
    return request_id.encode(errors="replace").decode()
