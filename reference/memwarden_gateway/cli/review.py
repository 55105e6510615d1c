"""`memwarden review`."""

import json
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import typer

from .. import typed_input
from .connection import Connection, connected
from .output import fail, print_json, print_table, say, short_time
from .paging import PAGE_SIZE, pages

if TYPE_CHECKING:
    from memwarden import MGPClient
    from memwarden.protocol._review import Review, ReviewDetail

ReviewId: TypeAlias = Annotated[str, typer.Argument(help="The id that `review list` printed.")]

_SIDES = ("before", "after")

app = typer.Typer(no_args_is_help=True, help="Decide on writes, updates and endings that are held.")


@app.command("list")
@connected()
def list_(
    connection: Connection,
    status: Annotated[
        Literal["pending", "approved", "rejected", "withdrawn"], typer.Option(case_sensitive=False)
    ] = "pending",
) -> None:
    """List a tenant's held requests, oldest first."""

    def read(client: "MGPClient") -> "list[Review]":
        context, query = connection.context("read"), {"status": status, "limit": PAGE_SIZE}
        found = pages(lambda **place: client.list_reviews(context, query | place))
        return [review for page in found for review in page.reviews]

    reviews = connection.run(read)
    if connection.as_json:
        print_json([review.to_wire() for review in reviews])
    elif reviews:
        print_table(
            ("Id", "Time (UTC)", "Operation", "Memory", "Agent", "For", "Why"), map(_row, reviews), whole=("Id",)
        )
    else:
        say(f"No request is {status}.")


@app.command()
@connected()
def show(connection: Connection, review_id: ReviewId) -> None:
    """Show what a held request would change."""
    detail = connection.run(lambda client: client.get_review(connection.context("read"), review_id).data)
    if connection.as_json:
        print_json(detail.to_wire())
    else:
        _print_detail(detail)


@app.command()
@connected()
def approve(
    connection: Connection,
    review_id: ReviewId,
    statement: Annotated[str | None, typer.Option(help="Store this statement in place of the one proposed.")] = None,
    patch: Annotated[str | None, typer.Option(help="Other edits, as the JSON patch of an update.")] = None,
    reason: Annotated[str | None, typer.Option(help="Kept in the audit log, and shown to the requester.")] = None,
) -> None:
    """Carry out a held request, with any edits."""
    edits = _edits(patch, statement)
    review = connection.run(
        lambda client: client.approve_review(connection.context("update"), review_id, patch=edits, reason=reason).data
    )
    if connection.as_json:
        print_json(review.to_wire())
    else:
        say(f"Approved the {review.operation} of {review.memory_id}")


@app.command()
@connected()
def reject(
    connection: Connection,
    review_id: ReviewId,
    reason: Annotated[str, typer.Option(help="Kept in the audit log, and shown to the requester.")],
) -> None:
    """Discard a held request and its content."""
    review = connection.run(lambda client: client.reject_review(connection.context("update"), review_id, reason).data)
    if connection.as_json:
        print_json(review.to_wire())
    else:
        say(f"Rejected the {review.operation} of {review.memory_id}")


def _edits(patch: str | None, statement: str | None) -> dict[str, Any] | None:
    try:
        return typed_input.edits(patch, statement)
    except ValueError as error:
        fail(f"--patch {error}", 2)


def _row(review: "Review") -> tuple[str, ...]:
    when = short_time(review.created_at)
    who = (review.requested_by, review.acting_for.id)
    return (review.review_id, when, review.operation, review.memory_id, *who, review.cause)


def _print_detail(detail: "ReviewDetail") -> None:
    review = detail.review
    say(f"{review.requested_by}, acting for {review.acting_for.id}, asked to {review.operation} {review.memory_id}.")
    say(f"Held by: {review.cause}. Status: {review.status}.")
    for label, reason in (("Their reason", review.reason), (f"Reason of {review.decided_by}", review.decision_reason)):
        if reason:
            say(f"{label}: {json.dumps(reason, ensure_ascii=False)}")
    if detail.current and not review.proposed:
        say(f"Content: {json.dumps(detail.current.content, ensure_ascii=False)}")
    if detail.changes:
        # As JSON, so that a line break in a value cannot pose as another row.
        rows = [
            (change.field, *(json.dumps(change[side], ensure_ascii=False) if side in change else "" for side in _SIDES))
            for change in detail.changes
        ]
        print_table(("Field", "Now", "Proposed"), rows)
    if detail.also_affects:
        say(f"It also ends or changes: {', '.join(detail.also_affects)}")
    if detail.obstacle:
        say(f"It cannot be approved. {detail.obstacle.message}")
