"""The adapter and compliance suites, in both modes."""

import pytest

from memwarden_compliance.adapters import AdapterSuite


class TestHosted(AdapterSuite):
    @pytest.fixture
    def adapter(self, open_mem0, fake):
        return open_mem0(**fake.options)


class TestInProcess(AdapterSuite):
    @pytest.fixture
    def adapter(self, open_mem0, minilm):
        return open_mem0(minilm)
