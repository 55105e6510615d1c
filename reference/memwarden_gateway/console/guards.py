"""What keeps other web pages out of the console: headers, cookies, and the checks on a form."""

import hmac
from urllib.parse import parse_qsl

from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import Response

from memwarden import PolicyDeniedError

from ..contract.problems import invalid
from ..request_bodies import SETTING, body_of
from .rendering import ROOT

Form = ImmutableMultiDict[str, str]

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    # Under no-referrer a browser would post our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_MOST_FIELDS = 1000


def cookie(request: Request, purpose: str) -> str:
    return request.cookies.get(_cookie_name(request, purpose), "")


def set_cookie(request: Request, response: Response, purpose: str, value: str, seconds: int | None = None) -> None:
    """An empty value removes it."""
    # TLS ends at a proxy, so the request's own scheme says little. To believe these can only make a cookie stricter.
    schemes = (request.scope["scheme"], request.headers.get("x-forwarded-proto", ""), request.headers.get("origin", ""))
    response.set_cookie(
        _cookie_name(request, purpose),
        value,
        max_age=seconds if value else 0,
        path=ROOT,
        secure=any(scheme.lower().startswith("https") for scheme in schemes),
        httponly=True,
        samesite="strict",
    )


def _cookie_name(request: Request, purpose: str) -> str:
    # A browser shares cookies between ports, and one machine may run several gateways.
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"memwarden_{purpose}_{port}" if port.isascii() and port.isdigit() else f"memwarden_{purpose}"


def signature(secret: str, *parts: str) -> str:
    return hmac.digest(secret.encode(), "\0".join(parts).encode(), "sha256")[:16].hex()


def is_same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


async def read_form(request: Request, csrf_token: str | None, limit: int, setting: str = SETTING) -> Form:
    """Raises unless the form came from one of our own pages."""
    body = await body_of(request.receive, dict(request.scope["headers"]), limit, setting)
    try:
        fields = parse_qsl(body.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise invalid("form", f"must be UTF-8, with at most {_MOST_FIELDS} fields") from None
    # A browser sends each line break as CRLF.
    form = Form([(name, value.replace("\r\n", "\n")) for name, value in fields])
    is_ours = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
    if not (is_ours and csrf_token and is_same(form.get("csrf", ""), csrf_token)):
        message = "Nothing was done: the form is from another session, tenant or site. Load its page again."
        raise PolicyDeniedError(message, {"reason": "stale_form"})
    return form
