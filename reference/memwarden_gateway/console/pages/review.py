"""Review: the queue of held requests, and the decision on each."""

from typing import NamedTuple, get_args

from starlette.responses import Response

from memwarden import MGPError
from memwarden.protocol import Json
from memwarden.protocol._review import APPROVE, GET, LIST, REJECT, ReviewStatus

from ... import typed_input
from ...contract.problems import invalid
from ..registry import Page
from ..rendering import pretty_json, url
from ..visit import Visit
from ..word_diff import Piece, word_diff

PAGE = Page(
    "review",
    "Review",
    icon="review",
    order=30,
    roles=("reviewer", "admin"),
    styles=("review.css",),
    scripts=("review.js",),
)

_PAGE_SIZE = 50
_CONTENT = ("content", "evidence", "evidence_refs", "extensions")
_NO_CHANGE_OF_MEANING = ("backend_ref.policy_view",)
_SAID_BESIDE = ("memory_id", "subject.kind", "subject.id", "backend_ref.mgp_state")


class Change(NamedTuple):
    field: str
    before: list[Piece] | None
    after: list[Piece] | None


@PAGE.get("/review")
async def queue(visit: Visit) -> Response:
    status = visit.query.get("status") or "pending"
    listed = await _listed(visit, status)
    return visit.render("review_queue.html", listed=listed, shown=status, statuses=get_args(ReviewStatus))


@PAGE.get("/review/show")
@PAGE.post("/review/show")
async def show(visit: Visit) -> Response:
    return await _shown(visit)


@PAGE.post("/review/approve")
async def approve(visit: Visit) -> Response:
    try:
        patch = _patch(visit)
        decided = await visit.call(APPROVE, review_id=_id(visit), patch=patch, reason=visit.reason)
    except MGPError as error:
        return await _shown(visit, error)
    said = f"Approved the {decided['operation']}{', with your edits' if patch else ''}."
    return _move_on(visit, f"{said} Credentials in it were replaced." if decided.get("screened") else said)


@PAGE.post("/review/reject")
async def reject(visit: Visit) -> Response:
    try:
        if not visit.reason:
            raise invalid("The reason", "is required: the requester is told why")
        decided = await visit.call(REJECT, review_id=_id(visit), reason=visit.reason)
    except MGPError as error:
        return await _shown(visit, error)
    return _move_on(visit, f"Rejected the {decided['operation']}.")


async def _listed(visit: Visit, status: str) -> Json:
    return await visit.call(LIST, status=status, limit=_PAGE_SIZE, pagination_token=visit.query.get("after") or None)


async def _shown(visit: Visit, problem: MGPError | None = None) -> Response:
    is_revealed = bool(visit.form.get("reveal"))
    detail = await (visit.reveal if is_revealed else visit.call)(GET, review_id=_id(visit))
    review = detail["review"]
    sides = [side for side in (review.get("proposed"), detail.get("current")) if side]
    is_hidden = any(side["backend_ref"].get("policy_view", "raw") != "raw" for side in sides)
    listed = await _listed(visit, "pending") if review["status"] == "pending" else {"reviews": []}
    ids = [each["review_id"] for each in listed["reviews"]]
    place = ids.index(review["review_id"]) if review["review_id"] in ids else None
    return visit.render(
        "review.html",
        status=problem.status if problem else 200,
        problem=problem and problem.message,
        detail=detail,
        review=review,
        memory=sides[0] if sides else None,
        changes=_changes(detail, is_hidden),
        is_hidden=is_hidden,
        is_revealed=is_revealed,
        place=place,
        waiting=ids,
        has_more="next_token" in listed,
    )


def _changes(detail: Json, is_hidden: bool) -> list[Change]:
    """What the memory says comes first. If a side is masked it is left out, since two masks would look alike."""
    left_out = _NO_CHANGE_OF_MEANING if "current" in detail else _NO_CHANGE_OF_MEANING + _SAID_BESIDE
    changes = [
        _compared(change)
        for change in detail.get("changes", ())
        if change["field"] not in left_out and not (is_hidden and change["field"].partition(".")[0] in _CONTENT)
    ]
    return sorted(changes, key=lambda each: (each.field != "content.statement", not each.field.startswith("content.")))


def _compared(change: Json) -> Change:
    values = [change.get(side, "") for side in ("before", "after")]
    # Beside a value of another type, a text keeps its quotes, or "1" would look like 1.
    is_text = all(isinstance(value, str) for value in values)
    before, after = word_diff(
        *(
            "" if side not in change else change[side] if is_text else pretty_json(change[side])
            for side in ("before", "after")
        )
    )
    return Change(change["field"], before if "before" in change else None, after if "after" in change else None)


def _patch(visit: Visit) -> Json | None:
    statement = visit.form.get("statement")
    is_edited = statement != visit.form.get("proposed_statement")
    try:
        return typed_input.edits(visit.form.get("patch", "").strip(), statement if is_edited else None)
    except ValueError as error:
        raise invalid("Other edits", str(error)) from None


def _id(visit: Visit) -> str:
    return visit.query.get("id", "")


def _move_on(visit: Visit, said: str) -> Response:
    if following := visit.query.get("next"):
        return visit.redirect(
            url("/review/show", id=following, after=visit.query.get("after")), f"{said} Here is the next."
        )
    return visit.redirect(url("/review"), said)
