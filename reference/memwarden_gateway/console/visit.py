"""One request of a person who has signed in. It is all that a page has of the gateway."""

from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from memwarden._calling import new_request_id
from memwarden.protocol import Json
from memwarden.protocol._endpoint import Endpoint

from ..governance.access.sessions import SignedIn, console_context
from ..governance.gateway import Gateway
from . import guards
from .registry import Page, all_pages
from .rendering import ROOT, environment, url

REVEAL = "reveal"
_FLASH = "flash"
_FLASH_SECONDS = 60
_FLASH_CHARACTERS = 240
_LIGHT_FORM_BYTES = 100_000


class Visit:
    def __init__(self, gateway: Gateway, request: Request, session: SignedIn, page: Page | None) -> None:
        self._gateway = gateway
        self.request = request
        self.session = session
        self.page = page
        self.identity = session.identity
        self.role = session.identity.role
        self.tenant = session.tenant
        self.settings = gateway.settings
        self.now = gateway.services.clock()
        self.query = request.query_params
        self.form = guards.Form()
        # With the tenant in it, a form that was opened before a switch cannot act on the new tenant.
        self.csrf_token = guards.signature(session.token, "csrf", session.tenant)

    async def call(self, endpoint: Endpoint[Any], /, **payload: Any) -> Json:
        """The reply's `data`, with confidential and restricted content veiled. Fields that are None are left out."""
        return await self._call(endpoint, payload, is_veiled=True)

    async def reveal(self, endpoint: Endpoint[Any], /, **payload: Any) -> Json:
        """`call` without the veil, for when the person has asked. Its audit event has the `task_type` `reveal`."""
        assert self.request.method == "POST", "following a link must reveal nothing"
        return await self._call(endpoint, payload, is_veiled=False)

    async def _call(self, endpoint: Endpoint[Any], payload: Json, *, is_veiled: bool) -> Json:
        context = console_context(self.identity, endpoint.action).to_wire()
        document = {
            "request_id": new_request_id(),
            "policy_context": context if is_veiled else {**context, "task_type": REVEAL},
            "payload": {name: value for name, value in payload.items() if value is not None},
        }
        identity = replace(self.identity, is_veiled=is_veiled)
        is_large = sum(map(len, self.form.values())) > _LIGHT_FORM_BYTES
        return (await self._gateway.call(endpoint, document, identity, self.tenant, is_large=is_large)).to_wire()

    @property
    def filled_in(self) -> dict[str, str]:
        """The form's fields that are not blank, without the spaces around them."""
        return {name: value.strip() for name, value in self.form.items() if value.strip()}

    @property
    def reason(self) -> str | None:
        return self.filled_in.get("reason")

    @property
    def navigation(self) -> list[Page]:
        return [page for page in all_pages() if page.is_offered_to(self.identity)]

    def offers(self, page_name: str) -> bool:
        return any(page.name == page_name for page in self.navigation)

    def here(self, **changes: Any) -> str:
        """This page's address, with some of its query changed. None removes a parameter."""
        query = {name: self.query.getlist(name) for name, value in self.query.items() if value}
        return url(self.request.scope["path"].removeprefix(ROOT), **{**query, **changes})

    def render(self, template: str, /, *, status: int = 200, **values: Any) -> Response:
        """The template also gets `visit`, and the macros of ui.html as `ui`."""
        templates, flash = environment(), self._flash()
        ui = templates.get_template("ui.html").make_module({"visit": self})
        theme = guards.cookie(self.request, "theme")
        html = templates.get_template(template).render(visit=self, ui=ui, flash=flash, theme=theme, **values)
        response = HTMLResponse(html, status)
        if flash:
            guards.set_cookie(self.request, response, _FLASH, "")
        return response

    def redirect(self, to: str, flash: str | None = None, tone: str = "good") -> Response:
        """`to` is from `url`. The message travels in a cookie, so it must hold no content and no secret."""
        response = RedirectResponse(to, 303)
        if flash:
            said = f"{tone}.{quote(flash[:_FLASH_CHARACTERS], safe='')}"
            signed = f"{guards.signature(self.session.token, _FLASH, said)}.{said}"
            guards.set_cookie(self.request, response, _FLASH, signed, _FLASH_SECONDS)
        return response

    def download(self, content: str | bytes, file_name: str, media_type: str) -> Response:
        disposition = f"attachment; filename*=UTF-8''{quote(file_name, safe='')}"
        return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})

    def _flash(self) -> tuple[str, str] | None:
        signature, _, said = guards.cookie(self.request, _FLASH).partition(".")
        if not guards.is_same(signature, guards.signature(self.session.token, _FLASH, said)):
            return None
        tone, _, message = said.partition(".")
        return tone, unquote(message)
