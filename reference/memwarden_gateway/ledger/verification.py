"""Checks the audit chains against their hashes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import bindparam, select, union

from memwarden_adapters.registry import AdapterUnavailable, load_adapter
from memwarden_adapters.sql.base import Unusable
from memwarden_adapters.sql.database import Database, read_only
from memwarden_adapters.sql.session import Row, Session, Statement, matching

from .audit_log import head
from .events import GENESIS, digest_of, link_hash
from .store import DATABASE_FILE
from .tables import chains, events

_TENANTS = Statement(union(select(chains.c.tenant), select(events.c.tenant)).order_by("tenant"))
_PAGE = Statement(
    select(events.c.sequence, events.c.header, events.c.details, events.c.hash)
    .where(*matching(events, "tenant"), events.c.sequence > bindparam("after"))
    .order_by(events.c.sequence)
    .limit(1000)
)


@dataclass(frozen=True)
class ChainReport:
    tenant: str
    events: int
    problem: str | None


class UnreadableStore(Exception):
    pass


def verify_store(data_dir: Path) -> list[ChainReport]:
    path = data_dir / DATABASE_FILE
    if not path.is_file():
        raise UnreadableStore(f"There is no store in {data_dir}")
    try:
        with read_only(path) as session:
            return verify_chains(session)
    except Database.Error as error:
        raise UnreadableStore(f"Cannot read {path}: {error}") from None


def verify_postgres(dsn: str) -> list[ChainReport]:
    try:
        load_adapter("postgres")  # Names the extra, if it is missing.
        from memwarden_adapters.sql.postgres import database as postgres

        with postgres.read_only(dsn) as session:
            return verify_chains(session)
    except (AdapterUnavailable, Unusable) as error:
        raise UnreadableStore(f"Cannot read the store in PostgreSQL: {error}") from None


def verify_chains(session: Session) -> list[ChainReport]:
    return [
        ChainReport(tenant, head(session, tenant)[0], _first_problem(session, tenant))
        for (tenant,) in session.all(_TENANTS)
    ]


def _first_problem(session: Session, tenant: str) -> str | None:
    expected, previous_hash = 1, GENESIS
    unexplained_blanks: set[int] = set()
    for sequence, header_json, details, stored_hash in _rows(session, tenant):
        if sequence != expected:
            return f"event {expected} is missing"
        if link_hash(previous_hash, header_json) != stored_hash:
            return f"event {sequence} was edited or moved"
        header = json.loads(header_json)
        if (header["tenant"], header["sequence"]) != (tenant, sequence):
            return f"event {sequence} belongs elsewhere"
        if details is None:
            unexplained_blanks.add(sequence)
        elif digest_of(details) != header["details_digest"]:
            return f"the details of event {sequence} were edited"
        unexplained_blanks.difference_update(header.get("blanks", ()))
        expected, previous_hash = expected + 1, stored_hash
    if unexplained_blanks:
        return f"event {min(unexplained_blanks)} was blanked, and no erasure accounts for it"
    if head(session, tenant) != (expected - 1, previous_hash):
        return f"the chain's head does not match its last event, number {expected - 1}"
    return None


def _rows(session: Session, tenant: str) -> Iterator[Row]:
    after = 0
    while page := session.all(_PAGE, tenant=tenant, after=after):
        yield from page
        after = page[-1][0]
