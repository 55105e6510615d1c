"""Both suites, over a second Memwarden and over MGP's reference gateway."""

import pytest

from memwarden_adapters import AdapterContext
from memwarden_adapters.registry import load_adapter
from memwarden_compliance.adapters._suite import StorageTests

from ...compliance.helpers import assert_passes_everything


class TestMgp(StorageTests):
    @pytest.fixture
    def adapter(self, far_options, tmp_path):
        return load_adapter("mgp").open(AdapterContext(data_dir=tmp_path, options=far_options))

    # These two make thousands of purges, at a request each.
    @pytest.mark.vendors
    def test_a_large_batch_is_added_fetched_and_removed_whole(self, store):
        super().test_a_large_batch_is_added_fetched_and_removed_whole(store)

    @pytest.mark.vendors
    def test_scan_lists_each_record_once_at_any_page_size(self, store):
        super().test_scan_lists_each_record_once_at_any_page_size(store)


def test_a_gateway_over_another_is_compliant(start_process, far_options):
    key = ["--backend-api-key", far_options["api_key"]] if "api_key" in far_options else []
    near = start_process("--adapter=mgp", "--backend-url", far_options["url"], *key)
    assert_passes_everything("--url", near.url)
