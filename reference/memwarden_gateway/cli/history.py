"""`memwarden history`, `rollback` and `reinstate`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from .connection import Connection, connected
from .options import DEFAULT_AGENT, DEFAULT_SUBJECT, Agent, Reason, SubjectId
from .output import print_json, print_table, say, short_time
from .paging import PAGE_SIZE, pages

if TYPE_CHECKING:
    from memwarden import MGPClient
    from memwarden.protocol._history import MemoryVersion, RestoredView

MemoryId: TypeAlias = Annotated[str, typer.Argument(help="The memory's id.")]


@connected()
def history(
    connection: Connection, memory_id: MemoryId, subject: SubjectId = DEFAULT_SUBJECT, agent: Agent = DEFAULT_AGENT
) -> None:
    """Show a memory's versions, who wrote each, and the memories that it is linked to."""

    def show(client: "MGPClient") -> None:
        context = connection.context("read", agent, subject)
        found = list(pages(partial(client.get_history, context, memory_id, limit=PAGE_SIZE)))
        versions = [version for page in found for version in page.versions]
        lineage = pages(partial(client.get_lineage, context, memory_id, limit=PAGE_SIZE))
        links = [link for page in lineage for link in page.links]
        if connection.as_json:
            lists = {"versions": [each.to_wire() for each in versions], "links": [each.to_wire() for each in links]}
            print_json({**found[0].model_dump(include={"memory_id", "state", "current_version"}), **lists})
            return
        say(f"{memory_id} is {found[0].state}, at version {found[0].current_version}.")
        headings = ("Version", "Stored (UTC)", "Writer", "Session or task", "Memory")
        print_table(headings, map(_row, versions), whole=headings[:2])
        if links:
            say("")
            rows = [(link.source_memory_id, link.relation.replace("_", " "), link.target_memory_id) for link in links]
            print_table(("Memory", "Link", "Other memory"), rows, whole=("Memory", "Other memory"))

    connection.run(show)


@connected()
def rollback(
    connection: Connection,
    memory_id: MemoryId,
    version: Annotated[int, typer.Argument(min=1, help="The version to return to, as history numbers it.")],
    expect: Annotated[int | None, typer.Option(min=1, help="Refuse unless this is the current version.")] = None,
    reason: Reason = None,
    subject: SubjectId = DEFAULT_SUBJECT,
    agent: Agent = DEFAULT_AGENT,
) -> None:
    """Store an earlier version of a memory again, as its newest."""
    reply = connection.run(
        lambda client: client.rollback_memory(
            connection.context("update", agent, subject), memory_id, version, expected_version=expect, reason=reason
        )
    )
    _print_restored(reply.data, connection.as_json)


@connected()
def reinstate(
    connection: Connection,
    memory_id: MemoryId,
    version: Annotated[int | None, typer.Option(min=1, help="Bring it back as it was at this version.")] = None,
    clear_ttl: Annotated[bool, typer.Option("--clear-ttl", help="Remove its TTL.")] = False,
    supersede: Annotated[bool, typer.Option("--supersede", help="Expire any memory that now has its key.")] = False,
    reason: Reason = None,
    subject: SubjectId = DEFAULT_SUBJECT,
    agent: Agent = DEFAULT_AGENT,
) -> None:
    """Make an expired, revoked or deleted memory active again."""
    reply = connection.run(
        lambda client: client.reinstate_memory(
            connection.context("update", agent, subject),
            memory_id,
            version=version,
            clear_ttl=clear_ttl,
            supersede=supersede,
            reason=reason,
        )
    )
    _print_restored(reply.data, connection.as_json)


def _row(version: "MemoryVersion") -> tuple[str, ...]:
    return (
        f"{version.version}{' (quarantined)' if version.is_quarantined else ''}",
        short_time(version.stored_at),
        version.writer,
        ", ".join(filter(None, (version.session_id, version.task_id))),
        version.view.consumable_text if version.view else "(damaged)",
    )


def _print_restored(view: "RestoredView", as_json: bool) -> None:
    if as_json:
        print_json(view.to_wire())
    else:
        say(f"{view.memory_id} is at version {view.version}: {view.consumable_text}")
