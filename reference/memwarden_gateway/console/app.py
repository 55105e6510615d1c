"""The console's ASGI application: find the session, check the form, run the view."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from memwarden import InvalidObjectError, MGPError

from ..governance.core.performer import internal_error
from ..governance.gateway import Gateway
from . import guards, signing_in
from .registry import Page, View, all_pages
from .rendering import ROOT, environment, url
from .visit import Visit

_STATIC = "/static/"
_HEADINGS = {
    400: "That cannot be used",
    403: "Not allowed",
    404: "Not found",
    409: "That conflicts with what is stored",
    413: "That is too large",
    429: "Too many requests",
}


class Console:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._static = StaticFiles(directory=Path(__file__).with_name("static"))
        self._views: dict[tuple[str, str], tuple[Page | None, View]] = {
            **{route: (None, view) for route, view in signing_in.session_views(gateway).items()},
            **{route: (page, view) for page in all_pages() for route, view in page.views.items()},
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._respond(Request(scope, receive), scope["path"].removeprefix(ROOT))
        except ClientDisconnect:
            return
        except MGPError as error:
            page = environment().get_template("unavailable.html")
            response = HTMLResponse(page.render(message=error.message, theme=""), error.status)
        response.headers.update(guards.HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        await response(scope, receive, send)

    async def _respond(self, request: Request, path: str) -> Response:
        if path.startswith(_STATIC):
            return await self._static_file(request, path.removeprefix(_STATIC))
        if path == signing_in.PATH:
            return await signing_in.sign_in(self._gateway, request)
        session = await self._gateway.sessions.find(guards.cookie(request, signing_in.SESSION))
        if session is None:
            return _to_sign_in(request)
        page, view = self._views.get((request.method, path), (None, _no_such_page))
        visit = Visit(self._gateway, request, session, page)
        try:
            if request.method == "POST":
                visit.form = await guards.read_form(request, visit.csrf_token, visit.settings.max_body_bytes)
            return await view(visit)
        except ClientDisconnect:
            raise
        except Exception as error:
            failure = error if isinstance(error, MGPError) else internal_error(error)
        if failure.status == 401:
            return _to_sign_in(request)
        heading = _HEADINGS.get(failure.status, "Something went wrong")
        message = failure.message.removeprefix("payload.")
        return visit.render("error.html", status=failure.status, heading=heading, message=message)

    async def _static_file(self, request: Request, name: str) -> Response:
        try:
            response = await self._static.get_response(name, request.scope)
        except HTTPException as error:
            return Response(status_code=error.status_code)
        response.headers["Cache-Control"] = "no-cache"
        return response


async def _no_such_page(_: Visit) -> Response:
    raise InvalidObjectError("The console has no such page.", {"reason": "no_such_route"}, status=404)


def _to_sign_in(request: Request) -> Response:
    # A script would follow a redirect, and take the sign-in page for its answer.
    if request.headers.get("sec-fetch-dest") == "empty":
        return Response(status_code=401)
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    is_worth_returning_to = request.method == "GET" and path.rstrip("/") != ROOT
    wanted = f"{path}?{query}".removesuffix("?") if is_worth_returning_to else None
    return RedirectResponse(url(signing_in.PATH, next=wanted), 303)
