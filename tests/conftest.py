import itertools

import pytest

from .support.postgres import PostgresServer
from .support.servers import ProcessGateway, ThreadGateway

ADAPTERS = ["memory", "sqlite", "file", "graph", "postgres"]


@pytest.fixture(params=ADAPTERS)
def adapter(request):
    return request.param


@pytest.fixture(scope="session")
def postgres_server():
    server = PostgresServer()
    yield server
    server.destroy()


@pytest.fixture
def new_database(request):
    """Makes an empty PostgreSQL database and returns its DSN. The server starts only if one is asked for."""
    made = []

    def create(options=""):
        server = request.getfixturevalue("postgres_server")
        made.append((server, server.create_database(options)))
        return made[-1][1]

    yield create
    for server, dsn in made:
        server.drop_database(dsn)


@pytest.fixture
def postgres_dsn(new_database):
    return new_database()


@pytest.fixture
def dsn_of(request, new_database):
    """As with SQLite, each data folder has a store of its own. The first one's is `postgres_dsn`."""
    known = {}

    def dsn_of(data_dir):
        if data_dir not in known:
            known[data_dir] = new_database() if known else request.getfixturevalue("postgres_dsn")
        return known[data_dir]

    return dsn_of


@pytest.fixture
def start_gateway(tmp_path, dsn_of):
    """Starts gateways in threads. Each one's audit chains must still verify when the test ends."""
    started, numbers = [], itertools.count()

    def start(data_dir=None, **options):
        data_dir = data_dir or tmp_path / f"data-{next(numbers)}"
        if options.get("adapter") == "postgres" and "postgres_dsn" not in options:
            options["postgres_dsn"] = dsn_of(data_dir)
        started.append(ThreadGateway(data_dir, **options))
        return started[-1]

    yield start
    problems = [gateway.chain_problems() for gateway in started if not getattr(gateway, "is_tampered", False)]
    for gateway in started:
        gateway.stop()
    assert not any(problems)


@pytest.fixture
def start_process(tmp_path, dsn_of):
    started = []

    def start(*flags, data_dir=tmp_path / "data", **options):
        if "postgres" in flags and "--postgres-dsn" not in flags:
            flags = (*flags, "--postgres-dsn", dsn_of(data_dir))
        started.append(gateway := ProcessGateway(data_dir, *flags, **options))
        return gateway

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
