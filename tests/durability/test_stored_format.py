"""What was stored opens again, and what cannot be opened says why."""

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from memwarden_adapters.memory import MemoryAdapter
from memwarden_adapters.sql import tables as content_tables
from memwarden_adapters.sql.database import Database
from memwarden_gateway.ledger import tables as ledger_tables
from memwarden_gateway.ledger.migrations import migrate
from memwarden_gateway.settings import SettingsError

from ..support.servers import eventually


def test_the_migrations_build_the_tables_that_the_code_expects():
    database = Database(None)
    migrate(database)
    with database.schema_connection() as connection:
        expected = [ledger_tables.metadata, content_tables.metadata]
        assert compare_metadata(MigrationContext.configure(connection), expected) == []


def test_everything_survives_a_restart(start_gateway, tmp_path):
    gateway = start_gateway(tmp_path / "new")
    ana, key, hint = gateway.agent(), gateway.admin_key, {"strategy": "dedupe"}
    written = ana.call("write", "r1", candidate=ana.candidate(merge_hint=hint))
    ana.propose("more tea")
    token = ana.call("search", query="tea", limit=1).data["next_token"]
    gateway.restart()
    assert ana.call("write", "r1", candidate=ana.candidate(merge_hint=hint)).data == written.data
    assert ana.propose(hint=hint).id == written.id
    assert ana.found("tea", pagination_token=token) == ["Ana likes tea"]
    assert gateway.admin_key == key
    assert {(gateway.data_dir / name).stat().st_mode & 0o777 for name in ("admin.key", "memwarden.db")} == {0o600}


def test_the_memory_adapter_writes_no_memory_or_event_to_disk(start_gateway):
    gateway = start_gateway(adapter="memory")
    gateway.agent().write()
    assert sorted(path.name for path in gateway.data_dir.iterdir() if path.stat().st_size) == ["admin.key"]


def test_a_store_from_a_later_release_is_refused(start_gateway):
    gateway = start_gateway()
    gateway.sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SettingsError, match="later release"):
        start_gateway(gateway.data_dir)


def test_a_store_is_not_opened_under_another_adapter(start_gateway):
    gateway = start_gateway()
    gateway.agent().write()
    with pytest.raises(SettingsError, match="kept by the sqlite adapter"):
        start_gateway(gateway.data_dir, adapter="other", backend=MemoryAdapter())


def test_retry_keys_are_swept_after_a_day(start_gateway):
    gateway = start_gateway()
    gateway.agent().write()
    gateway.clock.advance(24 * 3600)
    recent = gateway.agent().write().id
    gateway.restart()
    eventually(lambda: gateway.sql("SELECT memory_id FROM retries") == [(recent,)])
