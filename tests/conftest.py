import gc
import itertools
import shutil
from contextlib import closing
from functools import cache
from uuid import uuid4

import pytest

from memwarden_adapters.sql.database import Database
from memwarden_adapters.sql.postgres.database import PostgresDatabase
from memwarden_gateway.backends import planning
from memwarden_gateway.ledger.migrations import migrate
from memwarden_gateway.ledger.store import DATABASE_FILE

from .support.adapters import ADAPTERS, is_wanted
from .support.postgres import PostgresServer
from .support.servers import ProcessGateway, ThreadGateway


def pytest_addoption(parser):
    parser.addoption("--every-adapter", action="store_true", help="ignore the marks of tests/support/adapters.py")


def pytest_configure(config):
    config.addinivalue_line("markers", "adapters(*names): run on these adapters only")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--every-adapter"):
        items[:] = filter(is_wanted, items)
    # Otherwise each full collection of garbage walks every module and test again.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _adapters_looked_up_once():
    """Reading every package's entry points is a third of a gateway's start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(planning, "load_adapter", cache(planning.load_adapter))
        yield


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
def start_gateway(request, tmp_path, dsn_of, new_database):
    """Starts gateways in threads. Each one's audit chains must still verify when the test ends."""
    started, numbers = [], itertools.count()

    def copy_an_empty_store(options):
        """Migrating a new one takes longer than most tests. A test that needs that names a data folder."""
        (data_dir := tmp_path / f"data-{next(numbers)}").mkdir(mode=0o700, exist_ok=True)
        if options.get("adapter") == "postgres":
            if "postgres_dsn" not in {*options, *request.fixturenames}:
                options["postgres_dsn"] = new_database(f"TEMPLATE {request.getfixturevalue('postgres_template')}")
        elif options.get("adapter") != "memory" and not (data_dir / DATABASE_FILE).exists():
            shutil.copy(request.getfixturevalue("sqlite_template"), data_dir)
        return data_dir

    def start(data_dir=None, **options):
        data_dir = data_dir or copy_an_empty_store(options)
        if options.get("adapter") == "postgres" and "postgres_dsn" not in options:
            earlier = [gateway.settings.postgres_dsn for gateway in started if gateway.data_dir == data_dir]
            options["postgres_dsn"] = next(filter(None, earlier), None) or dsn_of(data_dir)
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


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / DATABASE_FILE
    with closing(Database(path)) as database:
        migrate(database)
    return path


@pytest.fixture(scope="session")
def postgres_template(postgres_server):
    dsn = postgres_server.create_database()
    with closing(PostgresDatabase(dsn)) as database:
        migrate(database)
    return dsn.rpartition("/")[2]


@pytest.fixture
def gateway(start_gateway, adapter):
    return start_gateway(adapter=adapter)


@pytest.fixture
def tenant():
    """A new one, for a test that shares its gateway."""
    return f"t{uuid4().hex}"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def ana(gateway):
    return gateway.agent("ana")


@pytest.fixture
def bo(gateway):
    return gateway.agent("bo")


@pytest.fixture
def admin(gateway):
    return gateway.admin()
