"""`memwarden audit tail` and `audit verify`."""

import os
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated
from uuid import uuid4

import typer

from ..settings import SettingsError, load_settings
from .connection import (
    DEFAULT_AGENT,
    DEFAULT_SUBJECT,
    ApiKey,
    AsJson,
    Connection,
    DataDir,
    Tenant,
    Url,
)
from .output import fail, print_json, print_table, say

if TYPE_CHECKING:
    from memwarden import MGPClient
    from memwarden.protocol import AuditEntry

app = typer.Typer(no_args_is_help=True, help="Read and check the audit log.")

_POLL_SECONDS = 2
_FOLLOW_PAGE = 1000


@app.command()
def tail(
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many events to show.")] = 20,
    memory: Annotated[str | None, typer.Option(help="Only events that touched or showed this memory.")] = None,
    action: Annotated[str | None, typer.Option(help="Only this action, such as purge.")] = None,
    actor: Annotated[str | None, typer.Option(help="Only this agent's events.")] = None,
    subject: Annotated[str | None, typer.Option(help="Only requests made for this user.")] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new events.")] = False,
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Show a tenant's newest events. With --json, one JSON object a line."""

    def show(client: "MGPClient") -> None:
        from memwarden import PolicyContextBuilder

        ours = f"tail_{uuid4().hex}"
        caller = PolicyContextBuilder(
            DEFAULT_AGENT, subject_id=subject or DEFAULT_SUBJECT, tenant_id=tenant, correlation_id=ours
        )
        given = {
            "target_memory_id": memory,
            "action": action and action.lower(),
            "actor_id": actor,
            "subject": subject and {"kind": "user", "id": subject},
        }
        filters = {name: value for name, value in given.items() if value}
        page = client.tail_audit(caller.build("read"), {**filters, "limit": limit}).data
        if not (page.entries or as_json or follow):
            say("No events.")
        while True:
            _print_entries([entry for entry in page.entries if entry.event.correlation_id != ours], as_json)
            if not follow:
                return
            if len(page.entries) < _FOLLOW_PAGE:
                time.sleep(_POLL_SECONDS)
            page = client.tail_audit(
                caller.build("read"), {**filters, "after": page.cursor, "limit": _FOLLOW_PAGE}
            ).data

    Connection(url, api_key, data_dir, tenant, as_json).run(show)


@app.command()
def verify(
    data_dir: DataDir = None,
    postgres_dsn: Annotated[str | None, typer.Option(help="The database, for a store in PostgreSQL.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check every tenant's audit chain in the store that `serve` would open. The gateway may be running."""
    from ..ledger.verification import UnreadableStore, verify_postgres, verify_store

    flags = {"data_dir": data_dir, "postgres_dsn": postgres_dsn, "adapter": postgres_dsn and "postgres"}
    try:
        settings = load_settings(flags, os.environ)
        dsn = settings.postgres_dsn if settings.adapter == "postgres" else None
        reports = verify_postgres(dsn) if dsn else verify_store(settings.data_dir)
    except (SettingsError, UnreadableStore) as error:
        fail(str(error), 2)
    if as_json:
        print_json([asdict(report) for report in reports])
    else:
        rows = [(report.tenant, str(report.events), report.problem or "intact") for report in reports]
        print_table(("Tenant", "Events", "Chain"), rows)
    if any(report.problem for report in reports):
        raise typer.Exit(1)


def _print_entries(entries: "Sequence[AuditEntry]", as_json: bool) -> None:
    if as_json:
        for entry in entries:
            print_json(entry.to_wire())
    elif entries:
        headings = ("#", "Time (UTC)", "Operation", "Agent", "For", "Memory", "Outcome")
        print_table(headings, map(_row, entries), whole=("#",))


def _row(entry: "AuditEntry") -> tuple[str, ...]:
    event, decision = entry.event, entry.event.decision
    is_side_effect = entry.operation.startswith(("write", "update")) and event.action == "expire"
    return (
        str(entry.sequence),
        event.timestamp[:19].replace("T", " "),
        "supersede" if is_side_effect else entry.operation.removeprefix("ext/"),
        event.actor.id,
        event.policy_context.acting_for_subject.id,
        event.target_memory_id if event.result_count is None else f"({event.result_count} shown)",
        decision.decision if decision.reason_code == "allowed" else f"{decision.decision}: {decision.reason_code}",
    )
