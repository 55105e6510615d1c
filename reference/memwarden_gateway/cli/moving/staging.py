"""Holds checked memories on disk until the last has been checked, so that size costs no memory."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from pydantic_core import from_json

from memwarden import InvalidObjectError
from memwarden.protocol import Json, Memory

from ...clock import format_time, system_clock
from ..formats import BadRow, Row
from ..output import counted, fail
from .checking import checked_json
from .reading import DEFAULT_TENANT, is_redacted, state_of

_BATCH_MEMORIES = 1000
_BATCH_CHARACTERS = 2 * 2**20
_PROBLEMS_KEPT = 20

_SCHEMA = """
PRAGMA page_size = 32768;
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -16384;
CREATE TABLE staged (place INTEGER PRIMARY KEY, line, tenant, memory_id, state, minted_at, body);
"""
_INDEXES = "CREATE INDEX by_id ON staged (tenant, memory_id); CREATE INDEX by_tenant ON staged (tenant);"
_SHARING_AN_ID = """
SELECT tenant, memory_id, place, line, state, body FROM staged
WHERE (tenant, memory_id) IN (SELECT tenant, memory_id FROM staged GROUP BY 1, 2 HAVING count(*) > 1)
ORDER BY tenant, memory_id, place
"""


@dataclass(frozen=True)
class Directions:
    """What the user said about where memories go, and how."""

    tenant: str | None
    into_tenant: str | None
    replaces: bool
    session: str | None
    task: str | None
    parallel: int = 1


class Problem(NamedTuple):
    line: int
    memory_id: str | None
    text: str


class Staged(NamedTuple):
    place: int
    line: int
    memory: Json


class Staging:
    def __init__(self, directions: Directions) -> None:
        self.directions = directions
        self.sizes: Counter[str] = Counter()
        """By the tenant that they go to."""
        self.named: Counter[str | None] = Counter()
        """By the tenant that they name."""
        self.subjects: set[str] = set()
        """No more than it takes to tell one from several."""
        self.problems: list[Problem] = []
        self.problem_count = self.repeats = self.blanks = 0
        self.has_undated = self.has_shared_ids = False
        self._bindings = frozenset(kind for kind in ("session", "task") if getattr(directions, kind))
        self._now = format_time(system_clock())
        # With no name, SQLite makes a private file that vanishes however the process ends.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def add(self, rows: Iterable[Row | BadRow]) -> None:
        self._database.executemany("INSERT INTO staged VALUES (NULL, ?, ?, ?, ?, ?, ?)", self._accepted(rows))

    def finish(self) -> None:
        """Makes the checks that need every memory."""
        self._database.executescript(_INDEXES)
        repeats = []
        for (tenant, memory_id), group in groupby(self._database.execute(_SHARING_AN_ID), lambda row: row[:2]):
            self.has_shared_ids = True
            for (*_, first_line, first_state, first), (*_, place, line, state, body) in pairwise(group):
                if from_json(first) == from_json(body):
                    repeats.append((place,))
                    self.sizes[tenant] -= 1
                elif state == first_state and not self.directions.replaces:
                    twin = "its subject and statement" if memory_id.startswith("csv_") else "its id"
                    text = f"shares {twin} with line {first_line}, but differs: remove one, or give each its own id"
                    self._note(Problem(line, memory_id, text))
        self._database.executemany("DELETE FROM staged WHERE place = ?", repeats)
        self.repeats = len(repeats)

    def require_clear_tenants(self) -> None:
        tenant, into_tenant = self.directions.tenant, self.directions.into_tenant
        named, unnamed = sorted(filter(None, self.named)), self.named[None]
        listed = ", ".join(map(repr, named[:5])) + ", ..." * (len(named) > 5)
        if into_tenant:
            if len(named) > 1:
                fail(f"--into-tenant would mix the tenants {listed}. Move them one at a time.", 2)
        elif unnamed and not tenant and set(named) - {DEFAULT_TENANT}:
            fail(f"Some memories belong to {listed}, and {unnamed:,} to no tenant: give --tenant for those.", 2)
        elif tenant and not unnamed and set(named) - {tenant}:
            fail(
                f"--tenant is {tenant!r}, but the memories belong to {listed}. "
                "Leave it out to keep them there, or give --into-tenant to move them.",
                2,
            )

    def batches(self, tenant: str, after: int) -> Iterator[list[Staged]]:
        query = "SELECT place, line, minted_at, body FROM staged WHERE tenant = ? AND place > ? ORDER BY place"
        batch: list[Staged] = []
        size = 0
        for place, line, minted_at, body in self._database.execute(query, (tenant, after)):
            if batch and (len(batch) == _BATCH_MEMORIES or size + len(body) > _BATCH_CHARACTERS):
                yield batch
                batch, size = [], 0
            memory = from_json(body)
            batch.append(Staged(place, line, memory | {"created_at": minted_at} if minted_at else memory))
            size += len(body)
        if batch:
            yield batch

    def adopt_dates(self, tenant: str, stored: Iterable[Memory]) -> None:
        """An undated row that was imported before takes the date that it was given then."""
        self._database.executemany(
            "UPDATE staged SET minted_at = ? WHERE tenant = ? AND memory_id = ? AND minted_at != ''",
            ((memory.created_at, tenant, memory.memory_id) for memory in stored),
        )

    def state_given(self, tenant: str, memory_id: str) -> str | None:
        query = "SELECT state FROM staged INDEXED BY by_id WHERE tenant = ? AND memory_id = ? ORDER BY place DESC"
        row = self._database.execute(query, (tenant, memory_id)).fetchone()
        return row[0] if row else None

    def states_given(self, tenant: str) -> Counter[str]:
        query = "SELECT state, count(*) FROM staged WHERE tenant = ? GROUP BY state"
        return Counter(dict(self._database.execute(query, (tenant,)).fetchall()))

    def describe_repeats(self) -> str:
        return f"{counted(self.repeats, 'row repeats', 'rows repeat')} an earlier one exactly, and counted once."

    def _accepted(self, rows: Iterable[Row | BadRow]) -> Iterator[tuple[object, ...]]:
        for row in rows:
            if isinstance(row, BadRow):
                self._note(Problem(row.line, None, row.problem))
                continue
            try:
                yield self._record(row)
            except InvalidObjectError as error:
                memory_id = row.memory.get("memory_id") if isinstance(row.memory, dict) else None
                self._note(Problem(row.line, memory_id, error.message))

    def _record(self, row: Row) -> tuple[object, ...]:
        memory, into_tenant = row.memory, self.directions.into_tenant
        if row.is_undated:
            memory["created_at"], self.has_undated = self._now, True
        body = checked_json(memory, self._bindings, row.text)
        backend_ref = memory.get("backend_ref")
        named = backend_ref.get("tenant_id") if backend_ref else None
        if named and into_tenant:
            backend_ref["tenant_id"] = into_tenant
            body = checked_json(memory, self._bindings)
        tenant = into_tenant or named or self.directions.tenant or DEFAULT_TENANT
        self.named[named] += 1
        self.sizes[tenant] += 1
        self.blanks += is_redacted(backend_ref)
        if len(self.subjects) < 2 and memory["subject"]["kind"] == "user":
            self.subjects.add(memory["subject"]["id"])
        # Not None, which the driver is slow to bind.
        minted_at = self._now if row.is_undated else ""
        return row.line, tenant, memory["memory_id"], state_of(backend_ref), minted_at, body

    def _note(self, problem: Problem) -> None:
        self.problem_count += 1
        if len(self.problems) < _PROBLEMS_KEPT:
            self.problems.append(problem)
