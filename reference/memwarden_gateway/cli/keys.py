"""`memwarden keys create`, `list` and `revoke`."""

import re
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

from .connection import Connection, connected
from .options import DEFAULT_AGENT, Reason
from .output import fail, print_json, print_table, say, warn
from .paging import PAGE_SIZE, pages

if TYPE_CHECKING:
    from memwarden import MGPClient
    from memwarden.protocol import _access

app = typer.Typer(no_args_is_help=True, help="Create, list and revoke a tenant's API keys.")

AsAgent: TypeAlias = Annotated[
    str, typer.Option(envvar="MGP_AGENT", help="The agent to act as, if your own key is bound to one.")
]

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@app.command()
@connected()
def create(
    connection: Connection,
    role: Annotated[str, typer.Option(help="agent, reviewer, auditor or admin.")] = "agent",
    name: Annotated[str | None, typer.Option(help="A label, for people.")] = None,
    agent: Annotated[str | None, typer.Option(help="Bind it to this agent.")] = None,
    subject: Annotated[str | None, typer.Option(help="Bind it to this subject.")] = None,
    subject_kind: Annotated[str, typer.Option(help="The kind of that subject.")] = "user",
    expires: Annotated[
        str | None, typer.Option(help="After a span such as 12h or 90d, or at an RFC 3339 time.")
    ] = None,
    rate_limit: Annotated[int | None, typer.Option(min=1, help="Requests a minute.")] = None,
    as_agent: AsAgent = DEFAULT_AGENT,
) -> None:
    """Make a key. Its secret is printed once, alone on standard output."""
    # An empty value, as from an unset variable, is sent and refused. Dropping it would make a stronger key.
    given: dict[str, Any] = {
        "role": role.lower(),
        "name": name,
        "agent": agent,
        "subject": None if subject is None else {"kind": subject_kind.lower(), "id": subject},
        "expires_at": None if expires is None else _moment(expires),
        "requests_per_minute": rate_limit,
    }
    asked = {field: value for field, value in given.items() if value is not None}
    created = connection.run(lambda client: client.create_key(connection.context("write", as_agent), asked).data)
    if connection.as_json:
        print_json(created.to_wire())
        return
    key = created.key
    warn(f"Created {key.key_id}: {key.role} in the tenant {key.tenant_id}. Its secret cannot be shown again.")
    say(created.secret)


@app.command("list")
@connected()
def list_(
    connection: Connection,
    include_inactive: Annotated[bool, typer.Option("--all", help="Revoked and expired keys too.")] = False,
    as_agent: AsAgent = DEFAULT_AGENT,
) -> None:
    """Show a tenant's keys, without their secrets."""

    def every_key(client: "MGPClient") -> "list[_access.ApiKey]":
        context = connection.context("read", as_agent)
        query = {"include_inactive": include_inactive, "limit": PAGE_SIZE}
        return [key for page in pages(lambda **place: client.list_keys(context, query | place)) for key in page.keys]

    keys = connection.run(every_key)
    if connection.as_json:
        print_json([key.to_wire() for key in keys])
    elif keys:
        headings = ("Id", "Name", "Role", "Agent", "Subject", "A minute", "Expires", "Status")
        print_table(headings, map(_row, keys), whole=("Id",))
    else:
        say("This tenant has no keys." if include_inactive else "This tenant has no active keys.")


@app.command()
@connected()
def revoke(
    connection: Connection,
    key_id: Annotated[str, typer.Argument(help="The id that create or list printed.")],
    reason: Reason = None,
    as_agent: AsAgent = DEFAULT_AGENT,
) -> None:
    """Stop a key from working, and the tasks that it started. This cannot be undone."""
    revoked = connection.run(
        lambda client: client.revoke_key(connection.context("revoke", as_agent), key_id, reason=reason).data
    )
    if connection.as_json:
        print_json(revoked.to_wire())
    else:
        say(f"Revoked {revoked.key.key_id}")


def _moment(text: str) -> str:
    """Anything but a span is left for the gateway to judge."""
    if not (span := re.fullmatch(r"([0-9]+)([smhdw])", text.strip().lower())):
        return text
    try:
        return (datetime.now(UTC) + timedelta(**{_UNITS[span[2]]: int(span[1])})).isoformat()
    except OverflowError:
        fail(f"--expires {text} is beyond the year 9999", 2)


def _row(key: "_access.ApiKey") -> list[str]:
    subject = key.subject and f"{key.subject.kind}:{key.subject.id}"
    expires = key.expires_at and f"{key.expires_at[:19]}Z"
    cells = (key.key_id, key.name, key.role, key.agent, subject, key.requests_per_minute, expires, key.status)
    return [str(cell or "") for cell in cells]
