import os

import pytest

from memwarden_gateway.governance.reading.meaning import indexer

from .endpoint import Endpoint

os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


@pytest.fixture(autouse=True)
def eager_indexer(monkeypatch):
    monkeypatch.setattr(indexer, "_LOOK_EVERY_SECONDS", 0.05)


@pytest.fixture
def no_indexer(monkeypatch):
    """For tests of what a request does by itself."""
    monkeypatch.setattr(indexer, "_LOOK_EVERY_SECONDS", 3600)


@pytest.fixture
def endpoint():
    endpoint = Endpoint()
    yield endpoint
    endpoint.close()


@pytest.fixture
def start_remote(endpoint, start_gateway):
    def start(data_dir=None, model="one", **options):
        return start_gateway(data_dir, embedding_model=model, embedding_url=endpoint.url, **options)

    yield start
    endpoint.released.set()
