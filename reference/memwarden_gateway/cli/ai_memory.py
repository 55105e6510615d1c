"""`memwarden ai-memory import`, `export`, `handoff`, `inject` and `health`."""

from collections.abc import Callable, Coroutine
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar

import typer

from .connection import Connection, Remote, connected
from .options import DEFAULT_AGENT, DEFAULT_SUBJECT, Agent, SubjectId
from .output import counted, print_json, say, warn

if TYPE_CHECKING:
    from ..dialects.ai_memory.project import Project

T = TypeVar("T")

app = typer.Typer(no_args_is_help=True, help="Keep a project's .ai-memory files and agent instructions in step.")

Root: TypeAlias = Annotated[Path, typer.Argument(metavar="FOLDER", help="The project, which holds .ai-memory.")]


@app.command("import")
@connected()
def import_(
    connection: Connection,
    root: Root = Path(),
    all_branches: Annotated[
        bool, typer.Option("--all-branches", help="Read every branch's file, not only the default and current one's.")
    ] = False,
    subject: SubjectId = DEFAULT_SUBJECT,
    agent: Agent = DEFAULT_AGENT,
) -> None:
    """Store the entries that the gateway has never held. Repeating it is safe."""
    from ..dialects.ai_memory.folder import Folder
    from ..dialects.ai_memory.importing import import_folder

    report = _run(
        connection, root, subject, agent, lambda it: import_folder(it, Folder(root), all_branches=all_branches)
    )
    if connection.as_json:
        print_json(asdict(report))
    else:
        for remark in report.remarks:
            warn(f"{remark.file}{f':{remark.line}' if remark.line else ''}: {remark.outcome}: {remark.reason}")
        _say_counts(
            f"Imported {_entries(report.imported)}",
            (report.with_credentials, "with credentials replaced"),
            (report.known, "already known"),
            (report.resolved, "marked as resolved"),
            (report.ended, "ended or purged, and not revived"),
            (report.held, "held for review"),
        )
    if any(remark.outcome == "refused" for remark in report.remarks):
        raise typer.Exit(1)


@app.command()
@connected()
def export(
    connection: Connection, root: Root = Path(), subject: SubjectId = DEFAULT_SUBJECT, agent: Agent = DEFAULT_AGENT
) -> None:
    """Write the active entries to the files, take out those that have ended, and renew injected blocks."""
    from ..dialects.ai_memory.exporting import export_folder

    report = _run(connection, root, subject, agent, lambda project: export_folder(project, root))
    if connection.as_json:
        print_json(asdict(report))
    else:
        for name in report.changed:
            say(f"Changed {name}")
        for problem in report.problems:
            warn(f"Not renewed: {problem}")
        _say_counts(
            f"Exported {_entries(report.exported)}",
            (report.removed, "removed"),
            (report.rotated, "rotated"),
            (report.withheld, "withheld by policy"),
            (report.not_imported, "never imported, and left in place"),
            (report.unreadable, "unreadable, and left in place"),
        )
    if report.problems:
        raise typer.Exit(1)


@app.command()
@connected()
def handoff(
    connection: Connection, root: Root = Path(), subject: SubjectId = DEFAULT_SUBJECT, agent: Agent = DEFAULT_AGENT
) -> None:
    """Print the project's gotchas, failed attempts, decisions and latest notes, as Markdown."""
    from ..dialects.ai_memory.handoff import handoff_document, handoff_text

    if connection.as_json:
        print_json(_run(connection, root, subject, agent, handoff_document))
    else:
        typer.echo(_run(connection, root, subject, agent, handoff_text).encode(), nl=False)


@app.command()
@connected()
def inject(
    connection: Connection, root: Root = Path(), subject: SubjectId = DEFAULT_SUBJECT, agent: Agent = DEFAULT_AGENT
) -> None:
    """Put the handoff in CLAUDE.md and the other agents' instructions, between markers."""
    from ..dialects.ai_memory import injection
    from ..dialects.ai_memory.folder import Folder

    async def work(project: "Project") -> dict[str, bool]:
        block = injection.block_of(project.manifest, await project.shared_entries(), project.now)
        return injection.inject(Folder(root), injection.targets(project.manifest.config), block)

    changes = _run(connection, root, subject, agent, work)
    if connection.as_json:
        print_json([{"file": name, "changed": has_changed} for name, has_changed in changes.items()])
    else:
        lines = [f"{'Changed' if has_changed else 'Unchanged'} {name}" for name, has_changed in changes.items()]
        for line in lines or ["amp.json names no target."]:
            say(line)


@app.command()
@connected()
def health(
    connection: Connection, root: Root = Path(), subject: SubjectId = DEFAULT_SUBJECT, agent: Agent = DEFAULT_AGENT
) -> None:
    """Score how much the project has recorded, from 0 to 100."""
    from ..dialects.ai_memory import handoff as scoring

    result = scoring.health(_run(connection, root, subject, agent, lambda project: project.shared_entries()))
    if connection.as_json:
        print_json(result)
    else:
        say(scoring.health_line(result))


def _run(
    connection: Connection, root: Path, subject: str, agent: str, work: "Callable[[Project], Coroutine[Any, Any, T]]"
) -> T:
    import asyncio

    from ..calling.memories import Memories
    from ..dialects.ai_memory.config import read_manifest
    from ..dialects.ai_memory.folder import Folder
    from ..dialects.ai_memory.project import Project

    def as_an_agent(remote: Remote) -> T:
        """Agents read these files, and git spreads them, so they must hold nothing that only an admin may see."""
        manifest = read_manifest(Folder(root))
        with remote.client(connection.tenant, as_agent=True) as client:

            async def send(endpoint: Any, context: Any, payload: Any) -> Any:
                return client._run_blocking(client._call(endpoint, context, payload)).data.to_wire()

            memories = Memories(send, {"kind": "user", "id": subject}, agent, connection.tenant, channel="cli")
            return asyncio.run(work(Project(memories, manifest)))

    return connection.run_across_tenants(as_an_agent)


def _entries(number: int) -> str:
    return counted(number, "entry", "entries")


def _say_counts(first: str, *others: tuple[int, str]) -> None:
    say("; ".join([first, *(f"{number:,} {what}" for number, what in others if number)]) + ".")
