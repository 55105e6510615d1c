import itertools

import pytest

from .support.servers import ProcessGateway, ThreadGateway

ADAPTERS = ["memory", "sqlite"]


@pytest.fixture(params=ADAPTERS)
def adapter(request):
    return request.param


@pytest.fixture
def start_gateway(tmp_path):
    """Starts gateways in threads. Each one's audit chains must still verify when the test ends."""
    started, numbers = [], itertools.count()

    def start(data_dir=None, **options):
        started.append(ThreadGateway(data_dir or tmp_path / f"data-{next(numbers)}", **options))
        return started[-1]

    yield start
    problems = [gateway.chain_problems() for gateway in started if not getattr(gateway, "is_tampered", False)]
    for gateway in started:
        gateway.stop()
    assert not any(problems)


@pytest.fixture
def start_process(tmp_path):
    started = []

    def start(*flags, **options):
        started.append(ProcessGateway(tmp_path / "data", *flags, **options))
        return started[-1]

    yield start
    for gateway in started:
        gateway.stop()


@pytest.fixture
def gateway(start_gateway, adapter):
    return start_gateway(adapter=adapter)


@pytest.fixture
def ana(gateway):
    return gateway.agent("ana")


@pytest.fixture
def bo(gateway):
    return gateway.agent("bo")


@pytest.fixture
def admin(gateway):
    return gateway.admin()
