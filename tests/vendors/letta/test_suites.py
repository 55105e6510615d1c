"""Both suites on a real server: with Letta's search, and with the gateway's."""

import asyncio
import json

import pytest

from memwarden_adapters import AdapterContext
from memwarden_adapters.vendors.letta import LettaAdapter
from memwarden_compliance.adapters import AdapterSuite
from memwarden_compliance.adapters._driver import Driver
from memwarden_compliance.adapters._suite import StorageTests

from ...compliance.helpers import assert_passes_everything
from ...semantic.helpers import MINILM
from ...support.postgres import sql

pytestmark = pytest.mark.vendors


class InSmallCalls:
    """Letta deletes one passage a request, at too few a second for the suite's thousand in one call."""

    @pytest.fixture
    def store(self, adapter, owner):
        with asyncio.Runner() as runner:
            yield Driver(adapter, runner)
            runner.run(adapter.close())

    def test_a_large_batch_is_added_fetched_and_removed_whole(self, store):
        records = [store.record() for _ in range(1100 if store.has_search else 250)]
        step = 275 if store.has_search else 50
        handles = [each for start in range(0, len(records), step) for each in store.add(*records[start : start + step])]
        bodies = {handle: record.body for handle, record in zip(handles, records, strict=True)}
        assert store.fetch(handles) == bodies
        assert store.fetch(handles[::23]) == {handle: bodies[handle] for handle in handles[::23]}
        store.remove(handles[::23])
        assert store.fetch(handles).keys() == bodies.keys() - handles[::23]


class TestSearchedByLetta(InSmallCalls, AdapterSuite):
    @pytest.fixture
    def adapter(self, embedding_options, embedder, tmp_path):
        return LettaAdapter.open(AdapterContext(data_dir=tmp_path, options=embedding_options, _embedder=embedder))


class TestRankedByTheGateway(InSmallCalls, StorageTests):
    @pytest.fixture
    def adapter(self, plain_options, tmp_path):
        return LettaAdapter.open(AdapterContext(data_dir=tmp_path, options=plain_options))


def test_a_gateway_that_ranks_is_compliant(start_process, plain_options, letta):
    count = "SELECT count(*) FROM archival_passages"
    before = sql(letta.dsn, count)
    gateway = start_process(
        "--adapter=letta", "--backend-url", letta.url, "--backend-api-key", plain_options["api_key"]
    )
    assert_passes_everything("--url", gateway.url)
    assert sql(letta.dsn, count) == before


def test_a_gateway_that_lets_letta_search_is_compliant(start_process, embedding_options, tmp_path):
    table = "".join(f"{name} = {json.dumps(value)}\n" for name, value in embedding_options.items())
    (tmp_path / "memwarden.toml").write_text(f"[backends.letta]\n{table}")
    gateway = start_process("--adapter=letta", "--embedding-model", MINILM)
    assert_passes_everything("--url", gateway.url, by_meaning=True)
