"""The `--audit-log` copy of the audit log: one MGP audit event a line."""

import errno
import os
import stat
import sys
import tempfile
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from filelock import FileLock

from memwarden.protocol import AuditEvent


class AuditSink:
    def __init__(self, path: Path, lock_file: Path | None = None) -> None:
        """Give a `lock_file` where the database lets several processes commit at once."""
        self._path = path
        self._lock = FileLock(lock_file, poll_interval=0.001) if lock_file else nullcontext()

    def write(self, events: Iterable[AuditEvent]) -> None:
        """Blocks until the lines are on disk."""
        self.write_lines(event.model_dump_json(exclude_unset=True) for event in events)

    def write_lines(self, lines: Iterable[str]) -> None:
        joined = "".join(line + "\n" for line in lines).encode()
        with self._lock:
            self._append(joined)

    def probe(self) -> None:
        """Raises unless an event could be written now. Writing nothing would succeed on a full disk."""
        self.write([])
        if str(self._path) != "-" and self._path.is_file():
            try:
                with tempfile.TemporaryFile(dir=self._path.resolve().parent) as file:
                    file.write(b"\n")
            except OSError as error:
                # The gateway need not be allowed to make files there.
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise

    def _append(self, lines: bytes) -> None:
        if str(self._path) == "-":
            sys.stdout.buffer.write(lines)
            sys.stdout.buffer.flush()
            return
        # Opened each time, so that the file can be rotated without telling the gateway.
        with open(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if _ends_mid_line(self._path, os.fstat(file.fileno())):
                lines = b"\n" + lines
            file.write(lines)
            file.flush()
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                os.fsync(file.fileno())


def _ends_mid_line(path: Path, status: os.stat_result) -> bool:
    """A full disk or a crash can leave half a line, which must not swallow the next event."""
    if not status.st_size:
        return False
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read(1) != b"\n"
