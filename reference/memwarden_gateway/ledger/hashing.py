"""Keyed hashes, which let the ledger compare text that it does not hold."""

from hashlib import blake2b


class Hasher:
    def __init__(self, secret: bytes) -> None:
        self._keyed = blake2b(key=secret, digest_size=16)

    def digest(self, *parts: str) -> bytes:
        """The first part names the purpose. No accepted text holds a NUL, so parts cannot run into each other."""
        state = self._keyed.copy()
        state.update("\0".join(parts).encode())
        return state.digest()

    def tag(self, *parts: str) -> int:
        return int.from_bytes(self.digest(*parts)[:8], "big", signed=True)
