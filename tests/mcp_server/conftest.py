import pytest


@pytest.fixture
def gateway(start_gateway):
    return start_gateway()
