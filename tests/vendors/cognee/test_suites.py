import json

import pytest

from memwarden_compliance.adapters import AdapterSuite

from ...compliance.helpers import assert_passes_everything
from ...semantic.helpers import MINILM
from ...support.servers import eventually
from .helpers import PYTHON, Shared

pytestmark = pytest.mark.vendors


class TestCognee(AdapterSuite):
    @pytest.fixture
    def adapter(self, cognee):
        return Shared(cognee)


def test_a_gateway_passes_the_compliance_suite(start_process, tmp_path):
    (tmp_path / "memwarden.toml").write_text(f"[backends.cognee]\npython = {json.dumps(str(PYTHON))}\n")
    gateway = start_process("--adapter", "cognee", "--embedding-model", MINILM)
    assert gateway.http.get("/readyz").status_code == 503
    eventually(lambda: gateway.http.get("/readyz").status_code == 200, 300)
    assert_passes_everything("--url", gateway.url, by_meaning=True)

    ana = gateway.agent()
    memory_id = ana.write("Ana keeps zq7xkw3").id
    assert gateway.files_holding("zq7xkw3")
    assert ana.end("purge", memory_id).status == 200
    gateway.stop()
    assert gateway.files_holding("zq7xkw3") == []
