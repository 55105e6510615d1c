import shutil
from uuid import uuid4

import pytest

from .clients import InScope, Stdio


@pytest.fixture(scope="package")
def folder(tmp_path_factory, sqlite_template):
    shutil.copy(sqlite_template, data_dir := tmp_path_factory.mktemp("amp"))
    return data_dir


@pytest.fixture(scope="package")
def server(folder):
    server = Stdio(folder)
    yield server.greet()
    server.close()


@pytest.fixture
def name():
    return uuid4().hex


@pytest.fixture
def amp(server, name):
    return InScope(server, agent_id=name)


@pytest.fixture
def other(server, name):
    return InScope(server, agent_id=f"other-{name}")
