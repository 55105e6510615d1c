import pytest

from ...cli.conftest import cli  # noqa: F401
from .projects import Workspace


@pytest.fixture
def shop(gateway, tenant, cli, tmp_path):  # noqa: F811
    return Workspace(tmp_path / "shop", gateway, tenant, cli)
