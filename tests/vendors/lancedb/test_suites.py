import pytest

from memwarden_adapters import AdapterContext
from memwarden_adapters.vendors.lancedb import LanceAdapter
from memwarden_compliance.adapters import AdapterSuite

from ...compliance.helpers import assert_passes_everything


class TestText(AdapterSuite):
    @pytest.fixture
    def adapter(self, tmp_path):
        return LanceAdapter.open(AdapterContext(data_dir=tmp_path))


class TestHybrid(AdapterSuite):
    @pytest.fixture
    def adapter(self, tmp_path, minilm):
        return LanceAdapter.open(AdapterContext(data_dir=tmp_path, _embedder=minilm))


def test_two_gateway_processes_on_one_folder_pass_the_compliance_suite(start_process):
    first, second = (start_process("--adapter", "lancedb") for _ in range(2))
    assert_passes_everything("--url", first.url, "--url", second.url)
