"""Keys: list, create and revoke a tenant's API keys."""

from typing import get_args

from starlette.responses import Response

from memwarden import MGPError
from memwarden.protocol import Json
from memwarden.protocol._access import CREATE_KEY, LIST_KEYS, REVOKE_KEY
from memwarden.protocol._endpoint import Role

from ...clock import format_time
from ...contract.problems import invalid
from ...settings.periods import parse_length
from ..registry import Page
from ..rendering import url
from ..visit import Visit

PAGE = Page(
    "keys",
    "Keys",
    icon="keys",
    order=80,
    roles=("admin",),
    is_tenant_wide=True,
    styles=("keys.css",),
    scripts=("keys.js",),
)

_PAGE_SIZE = 50


@PAGE.get("/keys")
async def keys(visit: Visit) -> Response:
    return await _shown(visit)


@PAGE.post("/keys")
async def create(visit: Visit) -> Response:
    try:
        created = await visit.call(CREATE_KEY, **_asked(visit))
    except MGPError as error:
        return await _shown(visit, problem=error)
    try:
        return await _shown(visit, created)
    except MGPError:
        # The secret cannot be had again, so it must not be lost to a failure of the list, such as a rate limit.
        return visit.render("keys.html", listed=None, created=created, problem=None, roles=get_args(Role))


@PAGE.post("/keys/revoke")
async def revoke(visit: Visit) -> Response:
    revoked = await visit.call(REVOKE_KEY, key_id=visit.form.get("key_id"), reason=visit.reason)
    return visit.redirect(url("/keys"), f"Revoked {revoked['key']['key_id']}.")


async def _shown(visit: Visit, created: Json | None = None, problem: MGPError | None = None) -> Response:
    everything, after = bool(visit.query.get("all")), visit.query.get("after") or None
    return visit.render(
        "keys.html",
        status=problem.status if problem else 200,
        problem=problem and problem.message.removeprefix("payload."),
        listed=await visit.call(LIST_KEYS, include_inactive=everything, limit=_PAGE_SIZE, pagination_token=after),
        created=created,
        roles=get_args(Role),
    )


def _asked(visit: Visit) -> Json:
    given = visit.filled_in
    asked: Json = {name: given.get(name) for name in ("role", "name", "agent")}
    if "subject" in given:
        asked["subject"] = {"kind": given.get("kind", "user"), "id": given["subject"]}
    try:
        if length := parse_length(given.get("expires", "never")):
            asked["expires_at"] = format_time(visit.now + length)
        elif length == 0:
            raise ValueError("must be longer than nothing")
    except ValueError as error:
        raise invalid("Expires", str(error)) from None
    try:
        asked["requests_per_minute"] = int(given["rate"]) if "rate" in given else None
    except ValueError:
        raise invalid("Requests a minute", "must be a whole number") from None
    return asked
