"""The benchmarks' throwaway PostgreSQL server, made quick."""

import os

import pytest

from benchmarks import Skipped, postgres_server
from benchmarks.postgres_server import PASSWORD, sql
from benchmarks.servers import free_port

__all__ = ["PASSWORD", "PostgresServer", "free_port", "sql"]

# Tests kill processes, never the machine, so nothing is lost by these.
_SETTINGS = {
    "fsync": "off",
    "full_page_writes": "off",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "shared_buffers": "32MB",
}


class PostgresServer(postgres_server.PostgresServer):
    def __init__(self):
        try:
            binaries = postgres_server.installed_binaries()
        except Skipped as reason:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(reason))
        super().__init__(binaries, _SETTINGS)
