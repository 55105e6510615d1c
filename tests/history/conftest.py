import shutil

import pytest

from ..cli.conftest import cli  # noqa: F401


@pytest.fixture
def start(start_gateway, sqlite_template, tmp_path):
    """A gateway on SQLite, for the tests in which the adapter plays no part."""

    def start(**options):
        (data_dir := tmp_path / "plain").mkdir(mode=0o700)
        shutil.copy(sqlite_template, data_dir)
        return start_gateway(data_dir, **options)

    return start


@pytest.fixture
def plain(start):
    return start()
