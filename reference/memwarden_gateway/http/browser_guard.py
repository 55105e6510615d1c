"""Keeps web pages away from a gateway that needs no credential.

A page can post to loopback directly, which Origin shows, or through a name of its own that it has pointed at
loopback, which Host shows.
"""

from functools import lru_cache
from urllib.parse import urlsplit

from memwarden import PolicyDeniedError

from ..settings import Settings, is_loopback
from .requests import Headers


def browser_refusal(headers: Headers, settings: Settings) -> PolicyDeniedError | None:
    if settings.auth_mode != "off":
        return None
    host, origin = headers.get(b"host", b"localhost"), headers.get(b"origin")
    if not (settings.allow_unauthenticated_network or _names_loopback(host)):
        problem = "the Host header must name a loopback address"
    elif origin is not None and origin.lower().partition(b"://")[2] != host.lower():
        problem = "requests from another Origin are refused"
    else:
        return None
    return PolicyDeniedError(f"Without authentication, {problem}.", {"reason": "foreign_origin"})


@lru_cache(maxsize=64)
def _names_loopback(host: bytes) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host.decode()}").hostname or "")
    except ValueError:
        return False
