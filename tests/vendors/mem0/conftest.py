import asyncio
import os
from contextlib import closing, contextmanager

import pytest

from memwarden_adapters import AdapterContext

from ...semantic.helpers import MINILM
from .fake import FakeMem0

os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


@pytest.fixture(autouse=True)
def _no_ambient_key(monkeypatch):
    for name in ("MGP_MEM0_API_KEY", "MEM0_API_KEY", "MGP_BACKEND_API_KEY", "MGP_BACKEND_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def fake():
    with FakeMem0() as fake:
        yield fake


@pytest.fixture(scope="session")
def minilm():
    from memwarden_gateway.embedding.local import LocalEmbedder

    with closing(LocalEmbedder(MINILM)) as embedder:
        yield embedder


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
