import asyncio
import os
from contextlib import closing

import pytest

from memwarden_compliance.adapters._driver import Driver

from ...semantic.helpers import MINILM
from .helpers import Shared, open_adapter, wait_until_ready

os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


@pytest.fixture(scope="package")
def minilm():
    from memwarden_gateway.embedding.local import LocalEmbedder

    with closing(LocalEmbedder(MINILM)) as model:
        yield model


@pytest.fixture(scope="package")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("cognee")


@pytest.fixture(scope="package")
def cognee(data_dir, minilm):
    """Cognee is slow to start, and each test keeps to partitions of its own, so they share one."""
    adapter = open_adapter(data_dir, minilm)
    try:
        wait_until_ready(adapter)
        yield adapter
    finally:
        asyncio.run(adapter.close())


@pytest.fixture
def store(cognee):
    with asyncio.Runner() as runner:
        yield Driver(Shared(cognee), runner)
