"""Ed25519 signatures on what the gateway hands out as proof, such as checkpoints and receipts."""

import json
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from memwarden.protocol import Json

FORMAT = 1
SEED = "signing_seed"
"""Its name in the `meta` table."""

_SIGNED_FIELDS = ("format", "purpose", "document", "public_key")


class BadSignature(Exception):
    pass


class Signer:
    def __init__(self, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.public_key = self._key.public_key().public_bytes_raw().hex()

    def sign(self, purpose: str, document: Json) -> Json:
        """The purpose is signed too, so one kind of document cannot pass for another."""
        signed: Json = {"format": FORMAT, "purpose": purpose, "document": document, "public_key": self.public_key}
        return {**signed, "signature": self._key.sign(_message(signed)).hex()}


def verify(signed: Any, purpose: str, public_key: str | None = None) -> Json:
    """Returns the document. Without `public_key`, this shows only that the key named in `signed` signed it."""
    if not isinstance(signed, dict) or signed.keys() != {*_SIGNED_FIELDS, "signature"}:
        raise BadSignature(f"This is not a signed {purpose}")
    if signed["format"] != FORMAT:
        raise BadSignature(f"This release reads signatures of format {FORMAT}, not {signed['format']!r}")
    if signed["purpose"] != purpose:
        raise BadSignature(f"This is signed as {signed['purpose']!r}, not as {purpose!r}")
    if public_key is not None and signed["public_key"] != public_key.strip().lower():
        raise BadSignature(f"The {purpose} was signed by another key")
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(signed["public_key"]))
        key.verify(bytes.fromhex(signed["signature"]), _message(signed))
    except (InvalidSignature, TypeError, ValueError):
        raise BadSignature(f"The {purpose} does not match its signature") from None
    return dict(signed["document"])


def _message(signed: Json) -> bytes:
    """The same however the JSON was indented, ordered or escaped since."""
    return json.dumps({name: signed[name] for name in _SIGNED_FIELDS}, sort_keys=True, separators=(",", ":")).encode()
