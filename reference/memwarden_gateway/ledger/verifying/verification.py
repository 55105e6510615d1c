"""Checks a store's audit chains against their hashes, and against checkpoints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import select, union

from memwarden_adapters import AdapterUnavailable
from memwarden_adapters.registry import load_adapter
from memwarden_adapters.sql.base import Unusable
from memwarden_adapters.sql.database import Database, read_only
from memwarden_adapters.sql.session import Session, Statement

from ..audit.audit_index import BLOCK
from ..audit.audit_log import Stored, head, stored
from ..store import DATABASE_FILE
from ..tables import chains, events
from .chain_check import ChainCheck
from .chain_check import ChainReport as ChainReport
from .checkpoints import Checkpoint
from .index_check import IndexCheck

_TENANTS = Statement(union(select(chains.c.tenant), select(events.c.tenant)))
_PAGE = 4 * BLOCK


@dataclass(frozen=True)
class Expected:
    """What the one who verifies knows from elsewhere."""

    checkpoints: Mapping[str, Sequence[Checkpoint]] = field(default_factory=dict)
    tenant: str | None = None
    """The only one to check."""

    def covers(self, tenant: str) -> bool:
        return self.tenant in (None, tenant)

    def check_of(self, tenant: str) -> ChainCheck:
        return ChainCheck(tenant, self.checkpoints.get(tenant, ()))


_NOTHING = Expected()


class UnreadableStore(Exception):
    pass


def verify_store(data_dir: Path, expected: Expected = _NOTHING) -> list[ChainReport]:
    path = data_dir / DATABASE_FILE
    if not path.is_file():
        raise UnreadableStore(f"There is no store in {data_dir}")
    try:
        with read_only(path) as session:
            return verify_chains(session, expected)
    except Database.Error as error:
        raise UnreadableStore(f"Cannot read {path}: {error}") from None


def verify_postgres(dsn: str, expected: Expected = _NOTHING) -> list[ChainReport]:
    try:
        load_adapter("postgres")  # Names the extra, if it is missing.
        from memwarden_adapters.sql.postgres import database as postgres

        with postgres.read_only(dsn) as session:
            return verify_chains(session, expected)
    except (AdapterUnavailable, Unusable) as error:
        raise UnreadableStore(f"Cannot read the store in PostgreSQL: {error}") from None


def verify_chains(session: Session, expected: Expected = _NOTHING) -> list[ChainReport]:
    tenants = {tenant for (tenant,) in session.all(_TENANTS)} | set(expected.checkpoints)
    indexes = IndexCheck(session)
    return [_verify(session, expected.check_of(tenant), indexes) for tenant in sorted(filter(expected.covers, tenants))]


def _verify(session: Session, check: ChainCheck, indexes: IndexCheck) -> ChainReport:
    after = 0
    while page := check_page(session, check, indexes, after, _PAGE):
        after = page[-1].sequence
    return conclude(session, check)


def check_page(session: Session, check: ChainCheck, indexes: IndexCheck, after: int, size: int) -> list[Stored]:
    page = stored(session, check.tenant, after, size)
    linked = [(event, header) for event in page if (header := check.add(event))]
    for sequence, kind in indexes.hidden(check.tenant, linked):
        check.flag(sequence, f"event {sequence} is hidden from queries by {kind}: its index was edited")
    return page


def conclude(session: Session, check: ChainCheck) -> ChainReport:
    recorded, last = head(session, check.tenant), check.last[0]
    ending = f"the chain's head does not match its last event, number {last}"
    if isinstance(recorded[0], int) and recorded[0] > last:
        ending += f": event {last + 1} is missing"
    return check.report(recorded[0], None if recorded == check.last else ending)
