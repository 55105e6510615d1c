import asyncio
import warnings

import pytest

from memwarden_adapters import AdapterContext
from memwarden_adapters.vendors.lancedb import LanceAdapter
from memwarden_compliance.adapters._driver import Driver


@pytest.fixture(autouse=True)
def _as_outside_pytest():
    warnings.filterwarnings("ignore", r"optimize\(cleanup_older_than=0\)")


@pytest.fixture
def open_store(tmp_path):
    """Each store that it opens has the same folder and partitions."""
    opened = []
    with asyncio.Runner() as runner:

        def open_store(model=None, location=None, **options):
            context = AdapterContext(data_dir=tmp_path, location=location, options=options, _embedder=model)
            opened.append(store := Driver(LanceAdapter.open(context), runner))
            store.home, store.other = "aa" * 16, "bb" * 16
            return store

        yield open_store
        for store in opened:
            store.run(store.adapter.close())
