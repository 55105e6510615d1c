"""`memwarden subject export` and `erase`."""

from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from .. import export_files
from .connection import Connection, connected
from .files import private_file
from .options import Kind, Reason
from .output import fail, listed, print_json, say, warn
from .paging import PAGE_SIZE, pages
from .receipts import PENDING

if TYPE_CHECKING:
    from memwarden import MGPClient
    from memwarden.protocol._subjects import ErasureResult

Whose: TypeAlias = Annotated[str, typer.Argument(metavar="SUBJECT", help="The subject's id.")]


app = typer.Typer(no_args_is_help=True, help="Give or erase all that is held on a person.")


@app.command()
@connected()
def export(
    connection: Connection,
    subject_id: Whose,
    file: Annotated[Path, typer.Argument(help="The JSON Lines file to write.")],
    kind: Kind = "user",
) -> None:
    """Write all that is held on a subject, and who read it, to a file that only you can read."""
    subject = {"kind": kind, "id": subject_id}

    def write(client: "MGPClient") -> dict[str, int]:
        counts, context = Counter[str](), connection.context("read")
        with private_file(file) as stream:
            stream.write(export_files.subject_heading(subject))
            for page in pages(partial(client.export_subject, context, subject, limit=PAGE_SIZE)):
                wire = page.to_wire()
                stream.write(export_files.subject_page(wire))
                for section in export_files.SUBJECT_SECTIONS:
                    counts[section] += len(wire[section])
        return counts

    counts = connection.run(write)
    if connection.as_json:
        print_json(counts)
    else:
        warn(f"Wrote {file}. {listed(counts)}")


@app.command()
@connected()
def erase(
    connection: Connection,
    subject_id: Whose,
    kind: Kind = "user",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    receipt: Annotated[Path | None, typer.Option(help="Where to write the receipt. Default: it is printed.")] = None,
    reason: Reason = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase a subject for good. Exits with 3 if part of that is pending: repeat it for a newer receipt."""
    subject = {"kind": kind, "id": subject_id}
    if dry_run and receipt:
        fail("A dry run gives no receipt", 2)

    def ask(client: "MGPClient", is_dry: bool = True) -> "ErasureResult":
        return client.erase_subject(connection.context("purge"), subject, dry_run=is_dry, reason=reason).data

    def carry_out(client: "MGPClient") -> "ErasureResult":
        # Opened first, so that a path that cannot be written stops the erasure before it starts.
        with private_file(receipt) if receipt else nullcontext() as stream:
            result = ask(client, is_dry=False)
            if stream:
                stream.write(export_files.receipt_file(result.receipt))
            return result

    if not (dry_run or yes):
        _describe(connection.run(ask))
        typer.confirm("Erase all of this, for good?", abort=True, err=True)
    result = connection.run(ask if dry_run else carry_out)
    if connection.as_json:
        print_json(result.to_wire())
    else:
        _describe(result, say if dry_run or receipt else warn)
        if result.receipt and not receipt:
            print_json(result.receipt)
    if result.status == "pending":
        fail("The subject is hidden, and the gateway is finishing. Repeat this for a newer receipt.", PENDING)


def _describe(result: "ErasureResult", tell: Callable[[str], None] = warn) -> None:
    tell(f"{'Would erase' if result.status == 'dry_run' else 'Erased'}. {listed(result.counts.to_wire())}")
    if result.derived:
        tell(f"Other subjects' derived memories: {', '.join(result.derived)}")
    if result.legal_holds:
        tell(f"Blocked by: {', '.join(result.legal_holds)}")
    for each in result.backends or ():
        tell(f"{each.backend}: {each.reach}. {each.detail}")
