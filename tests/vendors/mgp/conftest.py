import os
from pathlib import Path

import pytest

from benchmarks import servers

from ...support.servers import ThreadGateway

REFERENCE = Path(__file__).parents[3] / ".venv-reference/bin/mgp-gateway"


@pytest.fixture(scope="module")
def reference_url(tmp_path_factory):
    if not REFERENCE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("mgp-gateway is not installed: run make test")
    with servers.reference(REFERENCE, "memory", tmp_path_factory.mktemp("reference")) as port:
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def keyed_memwarden(tmp_path_factory):
    far = ThreadGateway(tmp_path_factory.mktemp("far"), adapter="memory", auth_mode="api_key", api_key="k" * 32)
    yield far
    far.stop()


@pytest.fixture(params=["memwarden", "reference"])
def far_options(request):
    if request.param == "reference":
        return {"url": request.getfixturevalue("reference_url")}
    return {"url": request.getfixturevalue("keyed_memwarden").url, "api_key": "k" * 32}
