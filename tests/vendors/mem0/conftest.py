import asyncio
from contextlib import contextmanager

import pytest

from memwarden_adapters import AdapterContext

from .fake import FakeMem0


@pytest.fixture(autouse=True)
def _no_ambient_key(monkeypatch):
    for name in ("MGP_MEM0_API_KEY", "MEM0_API_KEY", "MGP_BACKEND_API_KEY", "MGP_BACKEND_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def fake():
    with FakeMem0() as fake:
        yield fake


@pytest.fixture
def open_mem0(tmp_path):
    from memwarden_adapters.vendors.mem0 import Mem0Adapter

    def open_mem0(embedder=None, **options):
        return Mem0Adapter.open(AdapterContext(data_dir=tmp_path / "data", options=options, _embedder=embedder))

    return open_mem0


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def opened(open_mem0, run):
    """Opens an adapter for the length of a `with` block."""

    @contextmanager
    def opened(embedder=None, **options):
        adapter = open_mem0(embedder, **options)
        try:
            yield adapter
        finally:
            run(adapter.close())

    return opened
