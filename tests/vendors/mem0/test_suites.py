"""The adapter and compliance suites, in both modes."""

import pytest

from memwarden_compliance.adapters import AdapterSuite
from memwarden_gateway.clock import system_clock

from ...compliance.helpers import assert_passes_everything
from ...semantic.helpers import MINILM


class Mem0Suite(AdapterSuite):
    # Mem0 takes its thousands of records one call at a time.
    @pytest.mark.vendors
    def test_a_large_batch_is_added_fetched_and_removed_whole(self, store):
        super().test_a_large_batch_is_added_fetched_and_removed_whole(store)


class TestHosted(Mem0Suite):
    @pytest.fixture
    def adapter(self, open_mem0, fake):
        return open_mem0(**fake.options)


class TestInProcess(Mem0Suite):
    @pytest.fixture
    def adapter(self, open_mem0, minilm):
        return open_mem0(minilm)


def test_a_gateway_over_hosted_mem0_complies_and_leaves_nothing(start_gateway, fake):
    gateway = start_gateway(adapter="mem0", backends={"mem0": fake.options}, clock=system_clock)
    assert_passes_everything("--url", gateway.url, by_meaning=True)
    assert fake.requests and not fake.memories


def test_a_gateway_over_in_process_mem0_complies(start_gateway):
    gateway = start_gateway(adapter="mem0", embedding_model=MINILM, clock=system_clock)
    assert_passes_everything("--url", gateway.url, by_meaning=True)
