"""The sign-in page, and what a person can do to their own session."""

import re
import secrets
from contextlib import suppress
from functools import partial

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from memwarden import MGPError
from memwarden.protocol._endpoints import TENANTS

from ..contract.problems import invalid
from ..governance.access.sessions import LIFETIME_SECONDS, SignedIn
from ..governance.gateway import Gateway
from . import guards
from .registry import View
from .rendering import ROOT, environment, url
from .visit import Visit

PATH = "/sign-in"
SESSION = "session"
_VISITOR = "visitor"
_OUR_ADDRESS = re.compile(rf"{ROOT}(/[a-z-]+)+(\?.*)?")
_FORM_BYTES = 64 * 1024
_TENANTS_A_PAGE = 100
_YEAR_SECONDS = 365 * 86_400


async def sign_in(gateway: Gateway, request: Request) -> Response:
    if request.method != "POST":
        return _form(request, request.query_params.get("next", ""))
    visitor, wanted = guards.cookie(request, _VISITOR), ""
    try:
        csrf_token = visitor and guards.signature(visitor, "csrf")
        form = await guards.read_form(request, csrf_token, _FORM_BYTES, "fixed for signing in")
        wanted = form.get("next", "")
        if link := form.get("link"):
            session = await gateway.sessions.start_with_link(link)
        else:
            session = await gateway.sessions.start_with_key(form.get("key", "").removeprefix("\ufeff").strip())
    except MGPError as error:
        return _form(request, wanted, error)
    await _open_a_tenant_with_memories(gateway, request, session)
    response = RedirectResponse(_within_console(wanted), 303)
    guards.set_cookie(request, response, SESSION, session.token, LIFETIME_SECONDS)
    return response


def _form(request: Request, wanted: str, error: MGPError | None = None) -> Response:
    visitor = guards.cookie(request, _VISITOR) or secrets.token_urlsafe(16)
    page = environment().get_template("sign_in.html")
    html = page.render(
        csrf_token=guards.signature(visitor, "csrf"),
        wanted=wanted,
        problem=error and error.message,
        theme=guards.cookie(request, "theme"),
    )
    response = HTMLResponse(html, error.status if error else 200)
    guards.set_cookie(request, response, _VISITOR, visitor)
    return response


def _within_console(address: str) -> str:
    return address if _OUR_ADDRESS.fullmatch(address) else url("/")


async def _open_a_tenant_with_memories(gateway: Gateway, request: Request, session: SignedIn) -> None:
    if session.identity.tenant is not None:
        return
    with suppress(MGPError):
        listed = await Visit(gateway, request, session, None).call(TENANTS, limit=_TENANTS_A_PAGE)
        sizes = {tenant["tenant_id"]: tenant["memories"] for tenant in listed["tenants"] if tenant["memories"]}
        if sizes and session.tenant not in sizes:
            await gateway.sessions.move(session, max(sizes, key=sizes.__getitem__))


def session_views(gateway: Gateway) -> dict[tuple[str, str], View]:
    return {
        ("GET", ""): _home,
        ("GET", "/"): _home,
        ("GET", "/tenants"): _tenants,
        ("POST", "/tenants"): partial(_switch_tenant, gateway),
        ("POST", "/theme"): _keep_theme,
        ("POST", "/sign-out"): partial(_sign_out, gateway),
    }


async def _home(visit: Visit) -> Response:
    if not visit.navigation:
        return visit.render("error.html", heading="Nothing to show", message="No page is meant for this key.")
    return visit.redirect(url(f"/{visit.navigation[0].name}"))


async def _tenants(visit: Visit) -> Response:
    listed = await visit.call(TENANTS, limit=_TENANTS_A_PAGE, pagination_token=visit.query.get("after") or None)
    return visit.render("tenants.html", listed=listed)


async def _switch_tenant(gateway: Gateway, visit: Visit) -> Response:
    tenant, longest = visit.form.get("tenant", ""), visit.settings.max_id_chars
    if not 0 < len(tenant) <= longest or "\0" in tenant:
        raise invalid("tenant", f"must be 1 to {longest} characters, and hold no NUL")
    await gateway.sessions.move(visit.session, tenant)
    return visit.redirect(url("/"), f"You are now in the tenant {tenant}.")


async def _keep_theme(visit: Visit) -> Response:
    theme, response = visit.form.get("theme", ""), Response(status_code=204)
    guards.set_cookie(visit.request, response, "theme", theme if theme in ("light", "dark") else "", _YEAR_SECONDS)
    return response


async def _sign_out(gateway: Gateway, visit: Visit) -> Response:
    await gateway.sessions.end(visit.session)
    response = visit.redirect(url(PATH))
    guards.set_cookie(visit.request, response, SESSION, "")
    return response
