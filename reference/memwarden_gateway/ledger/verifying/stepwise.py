"""Checks one tenant's chain a stretch at a time, with a bookmark to go on from."""

import base64
import zlib
from typing import NamedTuple

from memwarden_adapters.sql.session import Session

from ..audit.audit_index import BLOCK
from ..audit.audit_log import head
from .chain_check import ChainCheck
from .index_check import IndexCheck
from .verification import check_page, conclude

_PAGES_A_STRETCH = 16


class Progress(NamedTuple):
    checked: int
    events: int
    problem: str | None
    bookmark: str | None


class _Resumable(ChainCheck):
    def resume(self, bookmark: str) -> None:
        sequence, last_hash, blanks = bookmark.split(".")
        self.last = (int(sequence), bytes.fromhex(last_hash))
        self._unexplained = bytearray(zlib.decompress(base64.urlsafe_b64decode(blanks)))

    def bookmark(self) -> str:
        blanks = base64.urlsafe_b64encode(zlib.compress(self._unexplained.rstrip(b"\0"))).decode()
        return f"{self.last[0]}.{self.last[1].hex()}.{blanks}"

    @property
    def fault(self) -> str | None:
        """What is wrong whatever follows. A blank is not, since its erasure comes later."""
        return self._first[1] if self._first else None


def check_stretch(session: Session, tenant: str, bookmark: str | None) -> Progress:
    """`session` must be a snapshot, and `bookmark` one that this returned."""
    check, indexes = _Resumable(tenant), IndexCheck(session)
    if bookmark:
        check.resume(bookmark)
    recorded, after = head(session, tenant)[0], check.last[0]
    events = max(recorded, 0) if isinstance(recorded, int) else 0
    for _ in range(_PAGES_A_STRETCH):
        page = check_page(session, check, indexes, after, BLOCK)
        if check.fault:
            return Progress(check.last[0], events, check.fault, None)
        if len(page) < BLOCK:
            return Progress(check.last[0], events, conclude(session, check).problem, None)
        after = page[-1].sequence
    return Progress(after, events, None, check.bookmark())
