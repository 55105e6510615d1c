"""The adapter and compliance suites, over a Zep that indexes and deletes late."""

import os

import pytest

from memwarden_compliance.adapters import AdapterSuite
from memwarden_gateway.clock import system_clock

from ...compliance.helpers import assert_passes_everything

LIVE_KEY = os.environ.get("MEMWARDEN_LIVE_ZEP_KEY")


class TestOverTheFake(AdapterSuite):
    settle_seconds = 0.5

    @pytest.fixture
    def adapter(self, open_zep, fake):
        return open_zep(**fake.options, wait_seconds=0)


if LIVE_KEY:

    class TestLive(AdapterSuite):
        settle_seconds = 120

        @pytest.fixture
        def adapter(self, open_zep):
            return open_zep(api_key=LIVE_KEY, wait_seconds=10)


def test_a_gateway_over_zep_is_compliant_and_leaves_nothing(start_gateway, open_zep, fake):
    fake.delay = 0.01
    gateway = start_gateway(adapter="zep", backend=open_zep(**fake.options), clock=system_clock)
    assert_passes_everything("--url", gateway.url, "--settle", 0.5, by_meaning=True)
    assert fake.texts() == []
