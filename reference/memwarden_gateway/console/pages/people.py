"""People: all that is held on a subject, their export, legal holds and erasure.

A subject's id travels only in the bodies of forms. An address would leave it in the browser's history and a proxy's
log, and a flash message in a cookie, where no erasure reaches.
"""

import json
from functools import partial
from typing import Any

from starlette.responses import Response

from memwarden import MGPError
from memwarden.protocol import Json
from memwarden.protocol._subjects import ERASE_SUBJECT, EXPORT_SUBJECT, LIST_HOLDS, PLACE_HOLD, RELEASE_HOLD

from ... import export_files
from ...contract.problems import invalid
from ...governance.content.texts import prompt_text
from ..long_replies import JSON_LINES, LARGEST_PAGE, pages, streamed
from ..registry import Page
from ..rendering import url
from ..visit import Visit

PAGE = Page(
    "people",
    "People",
    icon="people",
    order=40,
    roles=("admin",),
    is_tenant_wide=True,
    styles=("people.css",),
    scripts=("people.js",),
)

_PAGE_SIZE = 50


@PAGE.get("/people")
async def people(visit: Visit) -> Response:
    holds = await visit.call(LIST_HOLDS, limit=_PAGE_SIZE, pagination_token=visit.query.get("after") or None)
    return visit.render("people.html", listed=holds)


@PAGE.get("/people/show")
@PAGE.get("/people/hold")
@PAGE.get("/people/release")
@PAGE.get("/people/preview")
@PAGE.get("/people/erase")
async def without_a_form(visit: Visit) -> Response:
    return visit.redirect(url("/people"))


@PAGE.post("/people/show")
async def show(visit: Visit) -> Response:
    return await _person(visit)


@PAGE.post("/people/export")
async def export(visit: Visit) -> Response:
    subject = _subject(visit)
    found = pages(partial(visit.reveal, EXPORT_SUBJECT, subject=subject, limit=LARGEST_PAGE))
    chunks = (export_files.subject_page(page) async for page in found)
    return await streamed(visit, "subject-export.jsonl", JSON_LINES, export_files.subject_heading(subject), chunks)


@PAGE.post("/people/hold")
async def hold(visit: Visit) -> Response:
    if memory_id := visit.form.get("memory_id", "").strip():
        await visit.call(PLACE_HOLD, memory_id=memory_id, reason=visit.reason)
        return visit.redirect(url("/people"), "The hold is in place.")
    await visit.call(PLACE_HOLD, subject=_subject(visit), reason=visit.reason)
    return await _person(visit, "The hold is in place.")


@PAGE.post("/people/release")
async def release(visit: Visit) -> Response:
    await visit.call(RELEASE_HOLD, hold_id=visit.form.get("hold_id"), reason=visit.reason)
    if "id" in visit.form:
        return await _person(visit, "The hold is released.")
    return visit.redirect(url("/people"), "The hold is released.")


@PAGE.post("/people/preview")
async def preview(visit: Visit) -> Response:
    return await _preview(visit)


@PAGE.post("/people/erase")
async def erase(visit: Visit) -> Response:
    subject = _subject(visit)
    try:
        if visit.form.get("confirmation", "").split() != subject["id"].split():
            raise invalid("Nothing was erased", "what you typed is not the subject's id")
        result = await visit.call(ERASE_SUBJECT, subject=subject, reason=visit.reason)
    except MGPError as error:
        return await _preview(visit, error)
    return visit.render("erasure_receipt.html", subject=subject, result=result, receipt=json.dumps(result["receipt"]))


@PAGE.post("/people/receipt")
async def receipt(visit: Visit) -> Response:
    """The gateway keeps no copy, so the page hands its own back."""
    try:
        signed = json.loads(visit.form.get("receipt", ""))
        name = f"erasure-receipt-{signed['document']['audit_event']['sequence']:d}.json"
    except (ValueError, TypeError, KeyError, RecursionError):
        raise invalid("receipt", "is not the receipt of an erasure") from None
    return visit.download(export_files.receipt_file(signed), name, "application/json")


async def _person(visit: Visit, said: str | None = None) -> Response:
    subject, section, is_revealed = (
        _subject(visit),
        visit.form.get("section") or "memories",
        bool(visit.form.get("reveal")),
    )
    page = await (visit.reveal if is_revealed else visit.call)(
        EXPORT_SUBJECT,
        subject=subject,
        only=section,
        limit=_PAGE_SIZE,
        pagination_token=visit.form.get("after") or None,
    )
    return visit.render(
        "person.html",
        subject=subject,
        section=section,
        rows=page[section],
        next_token=page.get("next_token"),
        holds=[each for each in await _holds(visit) if each.get("subject") == subject],
        is_revealed=is_revealed,
        prompt_text=prompt_text,
        said=said,
    )


async def _preview(visit: Visit, problem: MGPError | None = None) -> Response:
    subject = _subject(visit)
    result = await visit.call(ERASE_SUBJECT, subject=subject, dry_run=True)
    blocking = result.get("legal_holds")
    return visit.render(
        "erasure_preview.html",
        status=problem.status if problem else 200,
        problem=problem and problem.message,
        subject=subject,
        result=result,
        holds=[each for each in await _holds(visit) if each["hold_id"] in blocking] if blocking else [],
    )


async def _holds(visit: Visit) -> list[Json]:
    return [each async for page in pages(partial(visit.call, LIST_HOLDS, limit=LARGEST_PAGE)) for each in page["holds"]]


def _subject(visit: Visit) -> dict[str, Any]:
    # An id that was pasted often has a space beside it. One that a page passes on is exact.
    subject_id = visit.form.get("id") or visit.form.get("typed_id", "").strip()
    if not subject_id:
        raise invalid("The subject's id", "is required")
    return {"kind": visit.form.get("kind") or "user", "id": subject_id}
