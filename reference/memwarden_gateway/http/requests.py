"""Reads an HTTP request's credential, tenant and JSON body."""

import asyncio
import json
from typing import Any

from starlette.datastructures import Headers
from starlette.requests import Request

from ..contract.problems import invalid, over_limit
from ..settings import Settings

_LIGHT_BODY_BYTES = 256 * 1024


def credential_of(headers: Headers) -> str | None:
    if key := headers.get("x-mgp-api-key"):
        return key
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def tenant_of(headers: Headers, settings: Settings) -> str | None:
    values = set(headers.getlist(settings.tenant_header))
    if len(values) > 1:
        raise invalid(settings.tenant_header, "this header was sent with several values")
    try:
        return values.pop().encode("latin-1").decode() or None if values else None
    except UnicodeDecodeError:
        raise invalid(settings.tenant_header, "this header is not UTF-8") from None


async def document_of(request: Request, settings: Settings, limit: int) -> Any:
    too_large = int(request.headers.get("content-length", 0)) > limit
    body = bytearray()
    if not too_large:
        async for chunk in request.stream():
            body += chunk
            if too_large := len(body) > limit:
                break
    if too_large:
        raise over_limit("body", "max_body_bytes", limit, "bytes", status=413)
    try:
        return await asyncio.to_thread(json.loads, body) if len(body) > _LIGHT_BODY_BYTES else json.loads(body)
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
