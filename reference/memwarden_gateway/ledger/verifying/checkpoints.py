"""A signed statement of a chain's last event. Kept elsewhere, it shows what is later cut or rewritten."""

from typing import Any, NamedTuple

from memwarden.protocol import Json

from ...clock import format_time
from ..signing import BadSignature, Signer, verify

PURPOSE = "audit checkpoint"


class Checkpoint(NamedTuple):
    tenant: str
    sequence: int
    hash: bytes
    timestamp: str


def sign(signer: Signer, tenant: str, sequence: int, last_hash: bytes, now: int) -> Json:
    document = {"tenant": tenant, "sequence": sequence, "hash": last_hash.hex(), "timestamp": format_time(now)}
    return signer.sign(PURPOSE, document)


def read(signed: Any, public_key: str | None) -> Checkpoint:
    match verify(signed, PURPOSE, public_key):
        case {"tenant": str(tenant), "sequence": int(sequence), "hash": str(last_hash), "timestamp": str(timestamp)}:
            try:
                return Checkpoint(tenant, sequence, bytes.fromhex(last_hash), timestamp)
            except ValueError:
                pass
    raise BadSignature("What is signed here is not a checkpoint")
