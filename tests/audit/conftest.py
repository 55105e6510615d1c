import shutil

import pytest

from ..cli.conftest import cli  # noqa: F401


@pytest.fixture
def start(request, start_gateway, new_database, tmp_path_factory):
    """Starts a gateway with settings of its own, on a copy of an empty store."""

    def start(adapter="sqlite", **settings):
        data_dir = tmp_path_factory.mktemp("data")
        if adapter == "postgres":
            settings["postgres_dsn"] = new_database(f"TEMPLATE {request.getfixturevalue('postgres_template')}")
        elif adapter != "memory":
            shutil.copy(request.getfixturevalue("sqlite_template"), data_dir)
        return start_gateway(data_dir, adapter=adapter, **settings)

    return start


@pytest.fixture
def gateway(start):
    return start()


@pytest.fixture(params=["sqlite", "postgres"])
def ledger_kind(request):
    return request.param
