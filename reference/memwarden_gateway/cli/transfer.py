"""`memwarden export`, `import` and `migrate`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

import typer

from ..admin_key import read_admin_key
from ..settings import SettingsError
from ..settings.kinds import user_path
from .connection import Connection, Remote, connected, local_settings, with_scheme
from .files import private_file
from .options import DEFAULT_AGENT, DEFAULT_SUBJECT, Agent
from .output import counted, fail, print_json, print_table, say, warn

if TYPE_CHECKING:
    from .moving.migrating import Count
    from .moving.staging import Directions, Staging

OnlySubject: TypeAlias = Annotated[
    str | None, typer.Option(envvar="MGP_SUBJECT", help="Only the memories about this user.")
]
IntoTenant: TypeAlias = Annotated[str | None, typer.Option(help="Move one tenant's memories into this other tenant.")]
OnConflict: TypeAlias = Annotated[
    Literal["fail", "replace"],
    typer.Option(case_sensitive=False, help="What to do if an id is already there with other content."),
]
Session: TypeAlias = Annotated[str | None, typer.Option(help="For session_bound memories that name no session.")]
Task: TypeAlias = Annotated[str | None, typer.Option(help="For task_bound memories that name no task.")]
Parallel: TypeAlias = Annotated[
    int, typer.Option(min=1, max=16, help="Batches to send at once. It helps a gateway with several --workers.")
]


@connected()
def export(
    connection: Connection,
    file: Annotated[Path | None, typer.Argument(help="Where to write. Default: standard output.")] = None,
    subject: OnlySubject = None,
    all_tenants: Annotated[bool, typer.Option("--all-tenants", help="Every tenant. Needs an admin's key.")] = False,
    include_inactive: Annotated[
        bool, typer.Option("--include-inactive", help="Expired, revoked and deleted memories too.")
    ] = False,
    agent: Agent = DEFAULT_AGENT,
) -> None:
    """Write memories as JSON Lines, one a line."""
    from .moving.exporting import Exported, export_to
    from .moving.reading import Visitor

    _require_names(subject=subject, tenant=connection.tenant)
    if connection.tenant and all_tenants:
        fail("Give --tenant (or MGP_TENANT) or --all-tenants, not both", 2)
    path = None if str(file) == "-" else file

    def write(remote: Remote) -> Exported:
        with private_file(path) if path else nullcontext(sys.stdout.buffer) as output:
            gateway = Visitor(remote, agent, subject)
            return export_to(
                output, gateway, connection.tenant, all_tenants=all_tenants, include_inactive=include_inactive
            )

    # On standard output, an error object would pass for a line of the export.
    result = replace(connection, as_json=connection.as_json and bool(path)).run_across_tenants(write)
    if connection.as_json and path:
        print_json(asdict(result))
    about = f" about {subject!r}" if subject else ""
    warn(f"Exported {counted(result.exported)}{about} from {_tenants(list(result.tenants))}.")
    if result.redacted:
        warn(f"{result.redacted:,} of them lack their content, which policy hides from this caller.")
    if result.damaged:
        fail(f"{result.damaged:,} of them lack their content, which is damaged: {', '.join(result.damaged_ids)}")


@connected(without="tenant")
def import_(
    connection: Connection,
    file: Annotated[Path, typer.Argument(help="JSON Lines, a JSON array or CSV; - is standard input.")],
    subject: Annotated[
        str | None, typer.Option(envvar="MGP_SUBJECT", help="The user to act for, and of CSV rows that name none.")
    ] = None,
    tenant: Annotated[str | None, typer.Option(envvar="MGP_TENANT", help="For memories that name no tenant.")] = None,
    into_tenant: IntoTenant = None,
    on_conflict: OnConflict = "fail",
    encoding: Annotated[str, typer.Option(help="The file's encoding, such as cp1252 or utf-16.")] = "utf-8-sig",
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(case_sensitive=False, help="How to read 01/02/2024 in CSV.")
    ] = None,
    session: Session = None,
    task: Task = None,
    parallel: Parallel = 1,
    agent: Agent = DEFAULT_AGENT,
) -> None:
    """Check a file of memories, then load it. Repeating an import is safe."""
    from .formats import TableOptions
    from .moving.importing import stage_file
    from .moving.reading import Visitor
    from .moving.sending import Sender
    from .moving.staging import Directions

    _require_names(subject=subject, tenant=tenant, into_tenant=into_tenant)
    with _staging(Directions(tenant, into_tenant, on_conflict == "replace", session, task, parallel)) as staging:
        options = TableOptions(subject or DEFAULT_SUBJECT, subject is not None, date_order)
        stage_file(staging, file, encoding, options, as_json=connection.as_json)
        acting_for = subject or (min(staging.subjects) if len(staging.subjects) == 1 else None)

        def send(remote: Remote) -> None:
            gateway = Visitor(remote, agent, acting_for, session, task)
            Sender(staging, gateway, lambda refused: f"line {refused.line}").send_all()

        connection.run_across_tenants(send)
    if connection.as_json:
        print_json({"imported": staging.sizes.total(), "tenants": staging.sizes})
    elif staging.sizes:
        say(f"Imported {counted(staging.sizes.total())} into {_tenants(list(staging.sizes))}.")
    else:
        say("There were no memories to import.")


@connected(without="tenant")
def migrate(
    connection: Connection,
    from_url: Annotated[str, typer.Option("--from", metavar="URL", help="The MGP gateway to copy from.")],
    from_api_key: Annotated[str | None, typer.Option(envvar="MGP_FROM_API_KEY", help="The source's key.")] = None,
    from_data_dir: Annotated[Path | None, typer.Option(help="The source's data folder, for its admin.key.")] = None,
    subject: OnlySubject = None,
    tenant: Annotated[
        str | None, typer.Option(envvar="MGP_TENANT", help="The tenant to read, and of memories that name none.")
    ] = None,
    into_tenant: IntoTenant = None,
    on_conflict: OnConflict = "fail",
    session: Session = None,
    task: Task = None,
    parallel: Parallel = 1,
    agent: Agent = DEFAULT_AGENT,
) -> None:
    """Copy every memory from another gateway into the one at --url, and count what arrived."""
    from .moving import migrating
    from .moving.reading import DEFAULT_TENANT, Visitor
    from .moving.sending import Sender
    from .moving.staging import Directions

    _require_names(subject=subject, tenant=tenant, into_tenant=into_tenant)
    migrating.require_two_addresses(with_scheme(from_url), connection.address())
    key = from_api_key or (_admin_key_in(from_data_dir) if from_data_dir else None)
    origin = Remote(with_scheme(from_url), key, local_settings(connection.data_dir).tenant_header)
    source = Visitor(origin, agent, subject, session, task)
    with _staging(Directions(tenant, into_tenant, on_conflict == "replace", session, task, parallel)) as staging:
        given = migrating.stage_source(staging, source)
        staging.require_clear_tenants()

        def copy(remote: Remote) -> "list[Count]":
            target = Visitor(remote, agent, subject, session, task)
            migrating.require_two_stores(source, target, tenant or DEFAULT_TENANT)
            Sender(staging, target, lambda refused: f"memory {refused.memory['memory_id']!r}").send_all()
            return list(migrating.count_both(staging, target))

        counts = connection.run_across_tenants(copy)
    if unnamed := staging.named[None]:
        home = into_tenant or tenant or DEFAULT_TENANT
        warn(f"The source named no tenant for {counted(unnamed)}, now in {home!r}.")
    _report_migration(staging, counts, migrating.source_faults(staging, source, given), connection.as_json)


def _report_migration(staging: "Staging", counts: "list[Count]", faults: list[str], as_json: bool) -> None:
    for problem in staging.problems:
        warn(f"Skipped {problem.memory_id!r}: {problem.text}")
    if staging.problem_count:
        faults.append(f"Skipped {counted(staging.problem_count)}.")
    if any(count.source != count.target for count in counts):
        faults.append("The counts differ.")
    if as_json:
        print_json({"counts": list(map(asdict, counts)), "skipped": staging.problem_count, "faults": faults})
    elif counts:
        rows = [(count.tenant, count.state, f"{count.source:,}", f"{count.target:,}") for count in counts]
        print_table(("Tenant", "State", "Source", "Target"), rows)
    if faults:
        fail(f"The move is not complete, so keep the source. {' '.join(faults)}")
    if not as_json:
        say(f"Copied {counted(staging.sizes.total())}, and the counts agree." if counts else "The source gave nothing.")


@contextmanager
def _staging(directions: "Directions") -> "Iterator[Staging]":
    import sqlite3

    from .moving.staging import Staging

    staging = Staging(directions)
    try:
        yield staging
    except sqlite3.OperationalError as error:
        fail(f"Cannot keep the memories in a temporary file ({error}): set TMPDIR to a folder with room", 2)
    finally:
        staging.close()


def _require_names(**options: str | None) -> None:
    """An unset shell variable must not turn one subject or tenant into all of them."""
    for name, value in options.items():
        if value == "":
            fail(f"--{name.replace('_', '-')} is empty", 2)


def _admin_key_in(folder: Path) -> str:
    try:
        return read_admin_key(user_path(folder)) or fail(f"--from-data-dir: there is no admin.key in {folder}", 2)
    except (OSError, ValueError, SettingsError) as error:
        fail(f"--from-data-dir: {error}", 2)


def _tenants(names: list[str]) -> str:
    return f"the tenant {names[0]!r}" if len(names) == 1 else f"{len(names):,} tenants"
