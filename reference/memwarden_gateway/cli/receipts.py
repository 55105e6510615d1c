"""`memwarden receipt`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .options import AsJson, Kind
from .output import fail, listed, print_json, say, warn

PENDING = 3
"""The exit code for an erasure that is not finished."""

app = typer.Typer(no_args_is_help=True, help="Check the receipt of an erasure.")


@app.command()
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
        say(listed(receipt.counts.to_wire()))
        for each in receipt.backends:
            say(f"{each.backend}: {each.reach}. {each.detail}")
        for place in receipt.out_of_reach:
            say(f"Out of reach: {place}")
    if public_key is None:
        warn(f"It was signed by {signed['public_key']}. Anyone can make a key: to insist on one, give --public-key.")
    if receipt.status == "pending":
        raise typer.Exit(PENDING)
