"""The adapter suite, on each built-in adapter, and on one with a search of its own."""

import shutil

import pytest

from memwarden_adapters import AdapterContext
from memwarden_adapters.registry import load_adapter
from memwarden_adapters.sql.database import Database
from memwarden_adapters.sql.postgres.database import PostgresDatabase
from memwarden_compliance.adapters import AdapterSuite
from memwarden_compliance.adapters._graph_suite import GraphTests
from memwarden_compliance.adapters._suite import StorageTests
from memwarden_gateway.ledger.migrations import migrate

from ..support.searching import SearchingAdapter


def in_ledger(name, database, folder):
    migrate(database)
    yield load_adapter(name).open(AdapterContext(data_dir=folder, _database=database))
    database.close()


class TestTextIndex(AdapterSuite):
    @pytest.fixture
    def adapter(self):
        return SearchingAdapter()


class TestStandalone(StorageTests):
    @pytest.fixture(params=["memory", "file"])
    def adapter(self, request, tmp_path):
        return load_adapter(request.param).open(AdapterContext(data_dir=tmp_path))


class TestGraph(StorageTests, GraphTests):
    @pytest.fixture
    def adapter(self, tmp_path):
        return load_adapter("graph").open(AdapterContext(data_dir=tmp_path))


class TestSqlite(StorageTests):
    @pytest.fixture
    def adapter(self, tmp_path, sqlite_template):
        yield from in_ledger("sqlite", Database(shutil.copy(sqlite_template, tmp_path / "ledger.db")), tmp_path)


class TestPostgres(StorageTests):
    @pytest.fixture(scope="class")
    @classmethod
    def shared_dsn(cls, postgres_server):
        """The suite keeps to partitions of its own, so its tests can share a store."""
        dsn = postgres_server.create_database()
        yield dsn
        postgres_server.drop_database(dsn)

    @pytest.fixture
    def adapter(self, shared_dsn, tmp_path):
        yield from in_ledger("postgres", PostgresDatabase(shared_dsn), tmp_path)
