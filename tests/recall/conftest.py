import pytest


@pytest.fixture
def cy(start_gateway):
    """For what no adapter has a part in."""
    return start_gateway(adapter="memory").agent("cy")
