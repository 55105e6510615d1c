"""Plug-in adapters are found by entry point."""

import pytest

from memwarden_adapters import AdapterUnavailable
from memwarden_adapters.registry import load_adapter


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(name, source):
        metadata = tmp_path / "acme_store-1.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-store\nVersion: 1\n")
        (metadata / "entry_points.txt").write_text(f"[memwarden.adapters]\n{name} = acme_{name}:Store\n")
        (tmp_path / f"acme_{name}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)

    return install


def test_a_plug_in_serves_under_its_name(install, start_gateway):
    install("plugged", "from memwarden_adapters.memory import MemoryAdapter as Store")
    ana = start_gateway(adapter="plugged").agent()
    ana.write()
    assert ana.results("tea")[0]["backend_origin"] == "plugged"


def test_a_missing_extra_is_named(install):
    install("needy", "import acme_vendor_sdk")
    with pytest.raises(AdapterUnavailable, match=r"'acme_vendor_sdk'\. Install acme-store with its extra 'needy'"):
        load_adapter("needy")


def test_a_plug_in_cannot_silently_replace_another(install):
    install("sqlite", "")
    with pytest.raises(AdapterUnavailable, match="Several packages"):
        load_adapter("sqlite")
