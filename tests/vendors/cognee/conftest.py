import asyncio

import pytest

from memwarden_compliance.adapters._driver import Driver

from .helpers import Shared, open_adapter, wait_until_ready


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
