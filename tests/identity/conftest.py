import shutil

import pytest

from ..cli.conftest import cli as cli
from ..support.servers import eventually


@pytest.fixture
def start_locked(start_gateway, sqlite_template, tmp_path_factory):
    """Starts gateways that need a credential, each on a copy of an empty store."""

    def start(**options):
        data_dir = tmp_path_factory.mktemp("locked")
        shutil.copy(sqlite_template, data_dir)
        return start_gateway(data_dir, **{"auth_mode": "api_key", **options})

    return start


@pytest.fixture
def locked(start_locked):
    return start_locked()


def new_key(creator, **fields):
    """Its id and its secret."""
    data = creator.call("ext/keys/create", **{"role": "agent", **fields}).data
    return data["key"]["key_id"], data["secret"]


def finished(poller, task_id):
    def if_finished():
        task = poller.task("get", task_id).data["task"]
        return task["status"] not in ("pending", "running") and task

    return eventually(if_finished)
