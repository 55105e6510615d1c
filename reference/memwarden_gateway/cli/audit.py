"""`memwarden audit`: tail, checkpoint, key, export and verify."""

import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast
from uuid import uuid4

import typer

from .. import export_files, typed_input
from ..clock import system_clock
from ..settings import SettingsError, load_settings
from .connection import Connection, Remote, connected, context_for
from .files import private_file
from .options import DEFAULT_AGENT, DEFAULT_SUBJECT, AsJson, DataDir
from .output import counted, fail, print_json, print_table, say, short_time, warn
from .paging import PAGE_SIZE, pages
from .tenants import AllTenants, chosen_tenants, fetch_checkpoints

if TYPE_CHECKING:
    from memwarden import MGPClient
    from memwarden.protocol import AuditEntry, AuditTail
    from memwarden.protocol._proof import AuditExportPage

app = typer.Typer(no_args_is_help=True, help="Read and check the audit log.")

_POLL_SECONDS = 2


@app.command()
@connected()
def tail(
    connection: Connection,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many events to show.")] = 20,
    memory: Annotated[str | None, typer.Option(help="Only events that touched or showed this memory.")] = None,
    action: Annotated[str | None, typer.Option(help="Only this action, such as purge.")] = None,
    actor: Annotated[str | None, typer.Option(help="Only this agent's events.")] = None,
    subject: Annotated[str | None, typer.Option(help="Only requests made for this user.")] = None,
    subject_kind: Annotated[str, typer.Option(help="The kind of --subject, if it is not a user.")] = "user",
    decision: Annotated[str | None, typer.Option(help="Only this decision: allow, deny, redact or summarize.")] = None,
    since: Annotated[str | None, typer.Option(help="From this ISO date or time (UTC), or this long ago: 2h.")] = None,
    until: Annotated[str | None, typer.Option(help="Before this date or time.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every matching event, not only the newest.")] = False,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new events.")] = False,
) -> None:
    """Show a tenant's newest events. With --json, one JSON object a line."""

    def show(client: "MGPClient") -> None:
        from memwarden import PolicyContextBuilder

        ours = f"tail_{uuid4().hex}"
        caller = PolicyContextBuilder(
            DEFAULT_AGENT,
            subject_id=subject or DEFAULT_SUBJECT,
            subject_kind=cast(Any, subject_kind),
            tenant_id=connection.tenant,
            correlation_id=ours,
        )
        given = {
            "target_memory_id": memory,
            "action": action and action.lower(),
            "actor_id": actor,
            "subject": subject and {"kind": subject_kind, "id": subject},
            "decision": decision and decision.lower(),
            "since": since and _moment("--since", since),
            "until": until and _moment("--until", until),
        }
        filters = {name: value for name, value in given.items() if value}

        def ask(**place: object) -> "AuditTail":
            return client.tail_audit(
                caller.build("read"), {**filters, "in_full": True, "limit": PAGE_SIZE, **place}
            ).data

        page = ask(after=0) if everything else ask(limit=limit)
        if not (page.entries or connection.as_json or follow):
            say("No events.")
        while True:
            _print_entries([entry for entry in page.entries if entry.event.correlation_id != ours], connection.as_json)
            if page.next_token:
                page = ask(pagination_token=page.next_token)
            elif follow:
                time.sleep(_POLL_SECONDS)
                page = ask(after=page.cursor)
            else:
                return

    connection.run(show)


@app.command()
@connected(without="as_json")
def checkpoint(connection: Connection, all_tenants: AllTenants = False) -> None:
    """Print a signed checkpoint, one line a tenant. Keep it where the store's owner cannot write."""

    def show(remote: Remote) -> None:
        for signed in fetch_checkpoints(remote, connection.tenant, all_tenants):
            print_json(signed)

    connection.run_across_tenants(show)


@app.command()
@connected(without="as_json")
def key(connection: Connection) -> None:
    """Print the public key of the gateway's checkpoints and receipts."""
    say(connection.run(lambda client: client.get_signing_key(connection.context("read")).data.public_key))


@app.command()
@connected(without="as_json")
def export(
    connection: Connection,
    file: Annotated[Path | None, typer.Argument(help="Default: standard output.")] = None,
    all_tenants: AllTenants = False,
) -> None:
    """Write the audit log with its hashes, as JSON Lines that `audit verify` checks anywhere."""

    def write(remote: Remote) -> int:
        tenants, count = chosen_tenants(remote, connection.tenant, all_tenants), 0
        with private_file(file) if file and str(file) != "-" else nullcontext(sys.stdout.buffer) as out:
            out.write(export_files.audit_heading(tenants))
            for name in tenants:
                for page in _exported_pages(remote, name):
                    out.write(export_files.audit_page(page.to_wire()))
                    count += len(page.events)
        return count

    count = connection.run_across_tenants(write)
    warn(f"Exported {counted(count, 'event', 'events')}.")


@app.command()
def verify(
    file: Annotated[Path | None, typer.Argument(help="A log from `audit export`. Default: the store.")] = None,
    data_dir: DataDir = None,
    postgres_dsn: Annotated[str | None, typer.Option(help="The database, for a store in PostgreSQL.")] = None,
    checkpoint: Annotated[list[Path] | None, typer.Option(help="A file of checkpoints. Can be repeated.")] = None,
    public_key: Annotated[str | None, typer.Option(help="The key that must have signed them: see `audit key`.")] = None,
    tenant: Annotated[str | None, typer.Option(help="Check only this tenant.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check every tenant's audit chain, in a file or in the store that `serve` would open, which may be running."""
    from ..ledger.verifying.verification import Expected, UnreadableStore, verify_postgres, verify_store
    from .audit_files import UnreadableFile, read_checkpoints, verify_export

    if file and (data_dir or postgres_dsn):
        fail("Give an exported log or a store, not both", 2)
    if public_key is not None and not re.fullmatch(r"\s*[0-9a-fA-F]{64}\s*", public_key):
        fail("--public-key takes the 64 hexadecimal digits that `memwarden audit key` prints", 2)
    if public_key and not (checkpoint or file):
        fail("--public-key needs --checkpoint: a store holds no signatures", 2)
    try:
        # Read first, so that a running gateway cannot add a checkpoint that is newer than the snapshot.
        known, signers = read_checkpoints(checkpoint or (), public_key)
        expected = Expected(known, tenant)
        if file:
            reports = verify_export(file, expected, public_key)
        else:
            settings = load_settings({"data_dir": data_dir, "postgres_dsn": postgres_dsn}, os.environ)
            dsn = postgres_dsn or settings.ledger_dsn
            reports = verify_postgres(dsn, expected) if dsn else verify_store(settings.data_dir, expected)
    except (SettingsError, UnreadableStore, UnreadableFile) as error:
        fail(str(error), 2)
    if tenant and not reports:
        fail(f"There is no log of the tenant {tenant!r}", 2)
    if as_json:
        print_json([asdict(report) for report in reports])
    else:
        rows = [(report.tenant, str(report.events), report.problem or "intact") for report in reports]
        print_table(("Tenant", "Events", "Chain"), rows)
    if any(report.problem for report in reports):
        raise typer.Exit(1)
    if checkpoint:
        for report in reports:
            if report.tenant not in known:
                warn(f"No checkpoint covers {report.tenant!r}.")
        if not public_key:
            warn(f"The checkpoints were signed by {', '.join(sorted(signers))}. To insist on a key, give --public-key.")
    elif file and not public_key:
        warn("Without --checkpoint or --public-key, a log that was rewritten and signed anew would pass.")


def _exported_pages(remote: Remote, tenant: str) -> "Iterator[AuditExportPage]":
    with remote.client(tenant, timeout=120) as client:
        context = context_for("read", tenant)
        yield from pages(lambda **place: client.export_audit(context, {"limit": PAGE_SIZE, **place}))


def _moment(flag: str, text: str) -> str:
    try:
        return typed_input.moment(text, system_clock())
    except ValueError as error:
        fail(f"{flag} {error}", 2)


def _print_entries(entries: "Sequence[AuditEntry]", as_json: bool) -> None:
    if as_json:
        for entry in entries:
            print_json(entry.to_wire())
    elif entries:
        headings = ("#", "Time (UTC)", "Operation", "Agent", "For", "Memory", "Outcome", "Credential")
        print_table(headings, map(_row, entries), whole=("#",))


def _row(entry: "AuditEntry") -> tuple[str, ...]:
    event, decision = entry.event, entry.event.decision
    is_side_effect = entry.operation.startswith(("write", "update")) and event.action == "expire"
    operation = f"retention: {event.action}" if entry.operation == "retention" else entry.operation.removeprefix("ext/")

    def named(name: str) -> str:
        return "(erased)" if entry.is_blanked else name

    return (
        str(entry.sequence),
        short_time(event.timestamp),
        "supersede" if is_side_effect else operation,
        named(event.actor.id),
        named(event.policy_context.acting_for_subject.id),
        named(event.target_memory_id) if event.result_count is None else f"({event.result_count} shown)",
        decision.decision if decision.reason_code == "allowed" else f"{decision.decision}: {decision.reason_code}",
        named(entry.credential or ""),
    )
