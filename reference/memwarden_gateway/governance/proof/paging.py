"""What the operations that walk a whole tenant, or every tenant, have in common."""

import base64
from collections.abc import AsyncIterator
from functools import partial

from memwarden_adapters.sql.session import Row

from ...ledger import audit_log
from ...ledger.store import Ledger
from ..operation import Operation
from ..tokens import make_token, read_token

_HEADS_A_READ = 1000


def require_whole_tenant(op: Operation) -> None:
    op.event.is_for_subject = False
    op.require("read_audit")


def place_in(op: Operation, token: str | None) -> str:
    return base64.urlsafe_b64decode(read_token(op, "", token)).decode() if token else ""


def token_at(op: Operation, place: str | None) -> str | None:
    return None if place is None else make_token(op, "", base64.urlsafe_b64encode(place.encode()).decode())


async def every_head(ledger: Ledger) -> AsyncIterator[Row]:
    after = ""
    while heads := await ledger.read(partial(audit_log.heads, after=after, limit=_HEADS_A_READ), heavy=True):
        for head in heads:
            yield head
        after = heads[-1][0]
