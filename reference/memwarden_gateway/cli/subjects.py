"""`memwarden subject`, `hold` and `receipt`."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias, TypeVar

import typer

from .. import handouts
from .connection import DEFAULT_AGENT, DEFAULT_SUBJECT, ApiKey, AsJson, Connection, DataDir, Tenant, Url
from .files import private_file
from .output import fail, print_json, print_table, say, warn

if TYPE_CHECKING:
    from memwarden import MGPClient, PolicyContextBuilder
    from memwarden.protocol._subjects import ErasureResult, LegalHold

T = TypeVar("T")
Whose: TypeAlias = Annotated[str, typer.Argument(metavar="SUBJECT", help="The subject's id.")]
Kind: TypeAlias = Annotated[
    Literal["user", "agent", "org", "task", "session", "custom"],
    typer.Option(case_sensitive=False, help="The subject's kind."),
]
Reason: TypeAlias = Annotated[str | None, typer.Option(help="Kept in the audit log.")]

_PENDING = 3

subject_app = typer.Typer(no_args_is_help=True, help="Give or erase all that is held on a person.")
hold_app = typer.Typer(no_args_is_help=True, help="Legal holds, which block purge and erasure.")
receipt_app = typer.Typer(no_args_is_help=True, help="Check the receipt of an erasure.")


@subject_app.command()
def export(
    subject_id: Whose,
    file: Annotated[Path, typer.Argument(help="The JSON Lines file to write.")],
    kind: Kind = "user",
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Write all that is held on a subject, and who read it, to a file that only you can read."""
    subject = {"kind": kind, "id": subject_id}

    def write(client: "MGPClient", caller: "PolicyContextBuilder") -> dict[str, int]:
        counts, token = Counter[str](), None
        with private_file(file) as stream:
            stream.write(handouts.subject_heading(subject))
            while True:
                page = client.export_subject(caller.build("read"), subject, limit=1000, pagination_token=token).data
                wire = page.to_wire()
                stream.write(handouts.subject_page(wire))
                for section in handouts.SUBJECT_SECTIONS:
                    counts[section] += len(wire[section])
                if not (token := page.next_token):
                    return counts

    counts = _run(Connection(url, api_key, data_dir, tenant, as_json), write)
    print_json(counts) if as_json else warn(f"Wrote {file}. {_listed(counts)}")


@subject_app.command()
def erase(
    subject_id: Whose,
    kind: Kind = "user",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    receipt: Annotated[Path | None, typer.Option(help="Where to write the receipt. Default: it is printed.")] = None,
    reason: Reason = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Erase a subject for good. Exits with 3 if part of that is pending: repeat it for a newer receipt."""
    connection, subject = Connection(url, api_key, data_dir, tenant, as_json), {"kind": kind, "id": subject_id}
    if dry_run and receipt:
        fail("A dry run gives no receipt", 2)

    def ask(client: "MGPClient", caller: "PolicyContextBuilder", is_dry: bool = True) -> "ErasureResult":
        return client.erase_subject(caller.build("purge"), subject, dry_run=is_dry, reason=reason).data

    def carry_out(client: "MGPClient", caller: "PolicyContextBuilder") -> "ErasureResult":
        # Opened first, so that a path that cannot be written stops the erasure before it starts.
        with private_file(receipt) if receipt else nullcontext() as stream:
            result = ask(client, caller, is_dry=False)
            if stream:
                stream.write(handouts.receipt_file(result.receipt))
            return result

    if not (dry_run or yes):
        _describe(_run(connection, ask))
        typer.confirm("Erase all of this, for good?", abort=True, err=True)
    result = _run(connection, ask if dry_run else carry_out)
    if as_json:
        print_json(result.to_wire())
    else:
        _describe(result, say if dry_run or receipt else warn)
        if result.receipt and not receipt:
            print_json(result.receipt)
    if result.status == "pending":
        fail("The subject is hidden, and the gateway is finishing. Repeat this for a newer receipt.", _PENDING)


@hold_app.command()
def place(
    reason: Annotated[str, typer.Option(help="Why, such as a case number. Kept in the audit log.")],
    subject_id: Annotated[str | None, typer.Option("--subject", help="Hold all of this subject's memories.")] = None,
    kind: Kind = "user",
    memory: Annotated[str | None, typer.Option(help="Hold the memory with this id.")] = None,
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Block the purge and erasure of a subject's memories, or of one memory."""
    if (subject_id is None) == (memory is None):
        fail("Give either --subject or --memory", 2)
    whose = None if subject_id is None else {"kind": kind, "id": subject_id}
    hold = _run(
        Connection(url, api_key, data_dir, tenant, as_json),
        lambda client, caller: client.place_hold(caller.build("update"), reason, subject=whose, memory_id=memory).data,
    )
    print_json(hold.to_wire()) if as_json else say(f"Placed {hold.hold_id} on {_covered(hold)}")


@hold_app.command("list")
def list_(
    tenant: Tenant = None, url: Url = None, api_key: ApiKey = None, data_dir: DataDir = None, as_json: AsJson = False
) -> None:
    """List a tenant's legal holds, oldest first."""

    def read(client: "MGPClient", caller: "PolicyContextBuilder") -> "list[LegalHold]":
        found, token = [], None
        while True:
            page = client.list_holds(caller.build("read"), limit=1000, pagination_token=token).data
            found += page.holds
            if not (token := page.next_token):
                return found

    holds = _run(Connection(url, api_key, data_dir, tenant, as_json), read)
    if as_json:
        print_json([hold.to_wire() for hold in holds])
    elif holds:
        rows = ((each.hold_id, each.placed_at[:19].replace("T", " "), _covered(each), each.reason) for each in holds)
        print_table(("Id", "Since (UTC)", "On", "Reason"), rows, whole=("Id",))
    else:
        say("There is no legal hold.")


@hold_app.command()
def release(
    hold_id: Annotated[str, typer.Argument(help="The id that `hold list` printed.")],
    reason: Reason = None,
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """End a legal hold."""
    hold = _run(
        Connection(url, api_key, data_dir, tenant, as_json),
        lambda client, caller: client.release_hold(caller.build("update"), hold_id, reason=reason).data,
    )
    print_json(hold.to_wire()) if as_json else say(f"Released {hold.hold_id} on {_covered(hold)}")


@receipt_app.command()
def verify(
    file: Annotated[Path, typer.Argument(help="A receipt, or the whole result of an erasure.")],
    public_key: Annotated[str | None, typer.Option(help="The key that must have signed it: see `audit key`.")] = None,
    subject_id: Annotated[str | None, typer.Option("--subject", help="The subject that it must be for.")] = None,
    kind: Kind = "user",
    as_json: AsJson = False,
) -> None:
    """Check a receipt, with no gateway. Exits with 1 if it is not genuine, and with 3 if it says pending."""
    from memwarden.protocol._subjects import RECEIPT, RECEIPT_FORMAT, ErasureReceipt

    from ..ledger import signing

    try:
        signed = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        fail(f"Cannot read {file} as JSON: {getattr(error, 'strerror', None) or error}", 2)
    signed = signed.get("receipt", signed) if isinstance(signed, dict) else signed
    try:
        receipt = ErasureReceipt.model_validate(signing.verify(signed, RECEIPT, public_key))
    except signing.BadSignature as error:
        fail(str(error))
    except (TypeError, ValueError):
        fail(f"This release reads receipts of format {RECEIPT_FORMAT}, and this is not one")
    if subject_id is not None and (receipt.subject.kind, receipt.subject.id) != (kind, subject_id):
        fail("The receipt is for another subject")
    if as_json:
        print_json(receipt.to_wire())
    else:
        whose = f"{receipt.subject.kind} {receipt.subject.id} in tenant {receipt.tenant}"
        say(f"The signature holds. At {receipt.issued_at} the erasure of {whose} was {receipt.status}.")
        say(_listed(receipt.counts.to_wire()))
        for each in receipt.backends:
            say(f"{each.backend}: {each.reach}. {each.detail}")
        for place in receipt.out_of_reach:
            say(f"Out of reach: {place}")
    if public_key is None:
        warn(f"It was signed by {signed['public_key']}. Anyone can make a key: to insist on one, give --public-key.")
    if receipt.status == "pending":
        raise typer.Exit(_PENDING)


def _run(connection: Connection, work: "Callable[[MGPClient, PolicyContextBuilder], T]") -> T:
    from memwarden import PolicyContextBuilder

    caller = PolicyContextBuilder(DEFAULT_AGENT, subject_id=DEFAULT_SUBJECT, tenant_id=connection.tenant)
    return connection.run(lambda client: work(client, caller))


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {number:,}" for name, number in counts.items()).capitalize()


def _covered(hold: "LegalHold") -> str:
    return f"{hold.subject.kind} {hold.subject.id}" if hold.subject else f"memory {hold.memory_id}"


def _describe(result: "ErasureResult", tell: Callable[[str], None] = warn) -> None:
    tell(f"{'Would erase' if result.status == 'dry_run' else 'Erased'}. {_listed(result.counts.to_wire())}")
    if result.derived:
        tell(f"Other subjects' derived memories: {', '.join(result.derived)}")
    if result.legal_holds:
        tell(f"Blocked by: {', '.join(result.legal_holds)}")
    for each in result.backends or ():
        tell(f"{each.backend}: {each.reach}. {each.detail}")
