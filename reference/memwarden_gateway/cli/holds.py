"""`memwarden hold`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from .connection import Connection, connected
from .options import Kind, Reason
from .output import fail, print_json, print_table, say, short_time
from .paging import PAGE_SIZE, pages

if TYPE_CHECKING:
    from memwarden import MGPClient
    from memwarden.protocol._subjects import LegalHold

app = typer.Typer(no_args_is_help=True, help="Legal holds, which block purge and erasure.")


@app.command()
@connected()
def place(
    connection: Connection,
    reason: Annotated[str, typer.Option(help="Why, such as a case number. Kept in the audit log.")],
    subject_id: Annotated[str | None, typer.Option("--subject", help="Hold all of this subject's memories.")] = None,
    kind: Kind = "user",
    memory: Annotated[str | None, typer.Option(help="Hold the memory with this id.")] = None,
) -> None:
    """Block the purge and erasure of a subject's memories, or of one memory."""
    if (subject_id is None) == (memory is None):
        fail("Give either --subject or --memory", 2)
    whose = None if subject_id is None else {"kind": kind, "id": subject_id}
    hold = connection.run(
        lambda client: client.place_hold(connection.context("update"), reason, subject=whose, memory_id=memory).data
    )
    if connection.as_json:
        print_json(hold.to_wire())
    else:
        say(f"Placed {hold.hold_id} on {_covered(hold)}")


@app.command("list")
@connected()
def list_(connection: Connection) -> None:
    """List a tenant's legal holds, oldest first."""

    def read(client: "MGPClient") -> "list[LegalHold]":
        found = pages(partial(client.list_holds, connection.context("read"), limit=PAGE_SIZE))
        return [hold for page in found for hold in page.holds]

    holds = connection.run(read)
    if connection.as_json:
        print_json([hold.to_wire() for hold in holds])
    elif holds:
        rows = ((each.hold_id, short_time(each.placed_at), _covered(each), each.reason) for each in holds)
        print_table(("Id", "Since (UTC)", "On", "Reason"), rows, whole=("Id",))
    else:
        say("There is no legal hold.")


@app.command()
@connected()
def release(
    connection: Connection,
    hold_id: Annotated[str, typer.Argument(help="The id that `hold list` printed.")],
    reason: Reason = None,
) -> None:
    """End a legal hold."""
    hold = connection.run(lambda client: client.release_hold(connection.context("update"), hold_id, reason=reason).data)
    if connection.as_json:
        print_json(hold.to_wire())
    else:
        say(f"Released {hold.hold_id} on {_covered(hold)}")


def _covered(hold: "LegalHold") -> str:
    return f"{hold.subject.kind} {hold.subject.id}" if hold.subject else f"memory {hold.memory_id}"
