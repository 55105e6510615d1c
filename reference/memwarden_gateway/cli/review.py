"""`memwarden review`."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias, TypeVar

import typer

from .. import typed
from .connection import DEFAULT_AGENT, DEFAULT_SUBJECT, ApiKey, AsJson, Connection, DataDir, Tenant, Url
from .output import fail, print_json, print_table, say

if TYPE_CHECKING:
    from memwarden import MGPClient, PolicyContextBuilder
    from memwarden.protocol._review import Review, ReviewDetail

T = TypeVar("T")
ReviewId: TypeAlias = Annotated[str, typer.Argument(help="The id that `review list` printed.")]

_SIDES = ("before", "after")

app = typer.Typer(no_args_is_help=True, help="Decide on writes, updates and endings that are held.")


@app.command("list")
def list_(
    status: Annotated[
        Literal["pending", "approved", "rejected", "withdrawn"], typer.Option(case_sensitive=False)
    ] = "pending",
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List a tenant's held requests, oldest first."""

    def read(client: "MGPClient", caller: "PolicyContextBuilder") -> "list[Review]":
        found: list[Review] = []
        query: dict[str, Any] = {"status": status, "limit": 1000}
        while True:
            page = client.list_reviews(caller.build("read"), query).data
            found += page.reviews
            if not page.next_token:
                return found
            query["pagination_token"] = page.next_token

    reviews = _run(Connection(url, api_key, data_dir, tenant, as_json), read)
    if as_json:
        print_json([review.to_wire() for review in reviews])
    elif reviews:
        print_table(
            ("Id", "Time (UTC)", "Operation", "Memory", "Agent", "For", "Why"), map(_row, reviews), whole=("Id",)
        )
    else:
        say(f"No request is {status}.")


@app.command()
def show(
    review_id: ReviewId,
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Show what a held request would change."""
    detail = _run(
        Connection(url, api_key, data_dir, tenant, as_json),
        lambda client, caller: client.get_review(caller.build("read"), review_id).data,
    )
    print_json(detail.to_wire()) if as_json else _print_detail(detail)


@app.command()
def approve(
    review_id: ReviewId,
    statement: Annotated[str | None, typer.Option(help="Store this statement in place of the one proposed.")] = None,
    patch: Annotated[str | None, typer.Option(help="Other edits, as the JSON patch of an update.")] = None,
    reason: Annotated[str | None, typer.Option(help="Kept in the audit log, and shown to the requester.")] = None,
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Carry out a held request, with any edits."""
    edits = _edits(patch, statement)
    review = _run(
        Connection(url, api_key, data_dir, tenant, as_json),
        lambda client, caller: (
            client.approve_review(caller.build("update"), review_id, patch=edits, reason=reason).data
        ),
    )
    print_json(review.to_wire()) if as_json else say(f"Approved the {review.operation} of {review.memory_id}")


@app.command()
def reject(
    review_id: ReviewId,
    reason: Annotated[str, typer.Option(help="Kept in the audit log, and shown to the requester.")],
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Discard a held request and its content."""
    review = _run(
        Connection(url, api_key, data_dir, tenant, as_json),
        lambda client, caller: client.reject_review(caller.build("update"), review_id, reason).data,
    )
    print_json(review.to_wire()) if as_json else say(f"Rejected the {review.operation} of {review.memory_id}")


def _run(connection: Connection, work: "Callable[[MGPClient, PolicyContextBuilder], T]") -> T:
    from memwarden import PolicyContextBuilder

    caller = PolicyContextBuilder(DEFAULT_AGENT, subject_id=DEFAULT_SUBJECT, tenant_id=connection.tenant)
    return connection.run(lambda client: work(client, caller))


def _edits(patch: str | None, statement: str | None) -> dict[str, Any] | None:
    try:
        return typed.edits(patch, statement)
    except ValueError as error:
        fail(f"--patch {error}", 2)


def _row(review: "Review") -> tuple[str, ...]:
    when = review.created_at[:19].replace("T", " ")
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
