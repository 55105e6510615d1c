import pytest


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def gateway(start_gateway):
    return start_gateway()
