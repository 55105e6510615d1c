"""The commits that the gateway has not yet answered, and keyed hashes of what was lately recalled or committed."""

import hmac
import json
import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_FORMAT = 1
_ECHO_SECONDS = 24 * 3600
_MOST_ECHOES = 100_000
_TABLES = (
    "CREATE TABLE commits (position INTEGER PRIMARY KEY AUTOINCREMENT, accepted_at INTEGER, body BLOB, gateway TEXT)",
    "CREATE TABLE state (secret BLOB, last_accepted_at INTEGER, depth INTEGER, bytes INTEGER)",
    "CREATE TABLE outcomes (name TEXT PRIMARY KEY, total INTEGER)",
    "CREATE TABLE echoes (digest BLOB UNIQUE, recalled_at REAL)",
    "CREATE INDEX echoes_by_age ON echoes (recalled_at)",
)


class SpoolError(Exception):
    """The spool is full or cannot be used. A commit that raises this was not accepted."""


class Spool:
    def __init__(self, path: Path, gateway: str, max_bytes: int) -> None:
        """It sends only the commits that were made for this gateway, since others may share the file."""
        self._gateway = gateway
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            # With a rollback journal, and no write-ahead log, this leaves no copy of a deleted row.
            self._db.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA")
            with self._transaction() as db:
                if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    for statement in (*_TABLES, f"PRAGMA user_version = {_FORMAT}"):
                        db.execute(statement)
                    db.execute("INSERT INTO state VALUES (?, 0, 0, 0)", [secrets.token_bytes(32)])
                if db.execute("PRAGMA user_version").fetchone()[0] != _FORMAT:
                    raise SpoolError(f"{path} is not a spool of format {_FORMAT}.")
                self._secret: bytes = db.execute("SELECT secret FROM state").fetchone()[0]
            path.chmod(0o600)
        except (OSError, sqlite3.Error) as error:
            raise SpoolError(f"{path} cannot be opened: {error}") from error

    @contextmanager
    def _transaction(self, kind: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._db:
                self._db.execute(f"BEGIN {kind}")
                yield self._db
        except sqlite3.Error as error:
            raise SpoolError(f"The spool cannot be used: {error}") from error

    def add(self, body: bytes, identity: tuple[bytes, bytes] | None = None) -> None:
        """`identity` is a digest of the commit's id, and one of its id and content. A repeat is not added again."""
        with self._transaction() as db:
            if identity:
                if known := _known(db, identity):
                    if len(known) < len(identity):
                        raise ValueError("This commit_id was already used for another text.")
                    return
                _note(db, identity)
            last, used = db.execute("SELECT last_accepted_at, bytes FROM state").fetchone()
            if used + len(body) > self._max_bytes:
                raise SpoolError(f"The spool is full: it holds at most {self._max_bytes} bytes.")
            # A thread's order is that of its times, even if the clock steps back.
            now = max(time.time_ns() // 1000, last + 1)
            db.execute("INSERT INTO commits VALUES (NULL, ?, ?, ?)", [now, body, self._gateway])
            db.execute("UPDATE state SET last_accepted_at = ?, depth = depth + 1, bytes = bytes + ?", [now, len(body)])

    def oldest(self, after: int = 0) -> tuple[int, int, bytes] | None:
        """Its position, the microsecond in which it was accepted, and its body."""
        query = "SELECT position, accepted_at, body FROM commits WHERE position > ? AND gateway = ? ORDER BY 1 LIMIT 1"
        with self._transaction("DEFERRED") as db:
            row: tuple[int, int, bytes] | None = db.execute(query, [after, self._gateway]).fetchone()
            return row

    def count_for_others(self) -> int:
        with self._transaction("DEFERRED") as db:
            return int(db.execute("SELECT count(*) FROM commits WHERE gateway != ?", [self._gateway]).fetchone()[0])

    def redirect(self) -> None:
        with self._transaction() as db:
            db.execute("UPDATE commits SET gateway = ?", [self._gateway])

    def settle(self, position: int, outcome: str) -> None:
        with self._transaction() as db:
            # Another process may have settled it first.
            for (size,) in db.execute("SELECT length(body) FROM commits WHERE position = ?", [position]).fetchall():
                db.execute("DELETE FROM commits WHERE position = ?", [position])
                db.execute("UPDATE state SET depth = depth - 1, bytes = bytes - ?", [size])
                db.execute(
                    "INSERT INTO outcomes VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET total = total + 1", [outcome]
                )

    def counts(self) -> dict[str, int]:
        with self._transaction("DEFERRED") as db:
            depth, size = db.execute("SELECT depth, bytes FROM state").fetchone()
            outcomes = dict(db.execute("SELECT name, total FROM outcomes"))
        return {"depth": depth, "bytes": size, "delivered": 0, "refused": 0, "erased": 0, "purged": 0, **outcomes}

    def add_echoes(self, digests: Iterable[bytes]) -> None:
        with self._transaction() as db:
            _note(db, digests)

    def echoes_among(self, digests: Iterable[bytes]) -> set[bytes]:
        with self._transaction("DEFERRED") as db:
            return _known(db, digests)

    def digest(self, *parts: object) -> bytes:
        return hmac.digest(self._secret, json.dumps(parts).encode(), "sha256")[:16]

    def close(self) -> None:
        with self._lock:
            self._db.close()


def _note(db: sqlite3.Connection, digests: Iterable[bytes]) -> None:
    now = time.time()
    db.executemany("INSERT OR REPLACE INTO echoes VALUES (?, ?)", [(digest, now) for digest in digests])
    db.execute("DELETE FROM echoes WHERE recalled_at < ?", [now - _ECHO_SECONDS])
    db.execute("DELETE FROM echoes WHERE rowid <= (SELECT max(rowid) FROM echoes) - ?", [_MOST_ECHOES])


def _known(db: sqlite3.Connection, digests: Iterable[bytes]) -> set[bytes]:
    query, since = "SELECT 1 FROM echoes WHERE digest = ? AND recalled_at >= ?", time.time() - _ECHO_SECONDS
    return {digest for digest in digests if db.execute(query, [digest, since]).fetchone()}
