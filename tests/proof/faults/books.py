"""Reads a store from outside its gateway, to see what a fault has left in it."""

import json
import sqlite3
from contextlib import closing
from functools import partial

from memwarden_gateway.ledger.verifying.verification import verify_postgres, verify_store

from ...support import postgres

_UNFINISHED = """
    SELECT 'owed' FROM owed
    UNION ALL SELECT 'scrub' FROM meta WHERE name = 'scrub_owed'
    UNION ALL SELECT 'erasure' FROM erasures WHERE work IS NOT NULL OR scrub IS NOT NULL
    UNION ALL SELECT 'task' FROM tasks WHERE due_at IS NOT NULL
"""
_HANDLES = " UNION ALL ".join(
    f"SELECT handle FROM {table} WHERE handle IS NOT NULL" for table in ("catalog", "versions", "reviews", "task_items")
)
_RECORDS = "SELECT key, body FROM content_records"
_CHANGES = """
    SELECT memory_id, header, details FROM catalog
    LEFT JOIN audit_events ON audit_events.tenant = catalog.tenant AND audit_events.sequence = catalog.sequence
"""


def _in_sqlite(path, statement):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=60)) as connection:
        return connection.execute(statement).fetchall()


class Books:
    def __init__(self, data_dir, dsn=None):
        self._data_dir, self._dsn = data_dir, dsn
        self.sql = partial(_in_sqlite, data_dir / "memwarden.db")
        if dsn:
            self.sql = partial(postgres.sql, f"{dsn}?options=-csearch_path%3Dmemwarden")

    def unfinished(self):
        return [kind for (kind,) in self.sql(_UNFINISHED)]

    def events(self):
        """The header and details of each that has not been blanked."""
        rows = self.sql("SELECT header, details FROM audit_events WHERE details IS NOT NULL ORDER BY tenant, sequence")
        return [json.loads(header) | json.loads(details) for header, details in rows]

    def records_holding(self, *texts):
        return [key for key, body in self._records() if any(text in body for text in texts)]

    def check_content(self):
        """Every stored record is one that the ledger names, and the other way round."""
        stored, named = {key for key, _ in self._records()}, {handle for (handle,) in self.sql(_HANDLES)}
        assert not stored - named, "orphan content"
        assert not named - stored, "content is lost"

    def check_audit(self):
        for memory_id, header, details in self.sql(_CHANGES):
            assert header and json.loads(header)["decision"]["decision"] != "deny", f"{memory_id} changed unrecorded"
            assert details is None or json.dumps(memory_id) in details, f"the event of {memory_id} does not name it"
        reports = verify_postgres(self._dsn) if self._dsn else verify_store(self._data_dir)
        assert {report.problem for report in reports} == {None}

    def _records(self):
        graph, folder = self._data_dir / "graph.db", self._data_dir / "memories"
        files = [(path.stem, path.read_text()) for path in (*folder.glob("*/*.json"), *folder.glob("*.tmp"))]
        return self.sql(_RECORDS) + (_in_sqlite(graph, _RECORDS) if graph.exists() else []) + files
