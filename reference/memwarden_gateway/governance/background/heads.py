"""Goes through every tenant, by the last event of its audit chain."""

from collections.abc import AsyncIterator
from functools import partial

from memwarden_adapters.sql.session import Row

from ...ledger.audit import audit_log
from ...ledger.store import Ledger

_HEADS_A_READ = 1000


async def every_head(ledger: Ledger) -> AsyncIterator[Row]:
    after = ""
    while heads := await ledger.read(partial(audit_log.heads, after=after, limit=_HEADS_A_READ), heavy=True):
        for head in heads:
            yield head
        after = heads[-1][0]
