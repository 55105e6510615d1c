import asyncio
from pathlib import Path

from memwarden import BackendError
from memwarden_adapters import AdapterContext
from memwarden_adapters.vendors.cognee import CogneeAdapter

from ...support.servers import eventually

PYTHON = Path(__file__).parents[3] / ".venv-cognee" / "bin" / "python"


class Shared:
    """An adapter that outlives the test."""

    def __init__(self, adapter):
        self._adapter = adapter

    def __getattr__(self, name):
        return getattr(self._adapter, name)

    async def close(self):
        pass


def open_adapter(data_dir, model, **options):
    return CogneeAdapter.open(AdapterContext(data_dir=data_dir, options={"python": PYTHON, **options}, _embedder=model))


def failure_of(adapter):
    try:
        asyncio.run(adapter.check())
    except BackendError as error:
        return error
    return None


def wait_until_ready(adapter):
    def is_ready():
        failure = failure_of(adapter)
        assert failure is None or failure.details["retryable"], failure
        return failure is None

    eventually(is_ready, 300)
