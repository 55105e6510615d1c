import re
import socket
import subprocess
import sys
from types import SimpleNamespace
from typing import get_args

from memwarden.protocol._memory import MemoryState, Sensitivity
from memwarden_gateway.cli.demo import _free

from ..console.visitors import Visitor
from ..support.servers import clean_environment


def test_a_port_that_is_taken_is_left_to_its_owner():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert _free(port) == 0
    assert _free(port) == port


def test_the_demo_shows_everything_and_leaves_nothing(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    (settings := tmp_path / "memwarden.toml").write_text("not settings at all")
    environment = clean_environment(TMPDIR=str(temporary), MGP_DATA_DIR=str(tmp_path / "own"), MGP_ADAPTER="absent")
    command = [sys.executable, "-m", "memwarden_gateway", "demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, cwd=tmp_path) as demo:
        try:
            link = next(found for line in demo.stdout if (found := re.search(r"(http://\S+)/console/\S+#(\S+)", line)))
            admin = Visitor(SimpleNamespace(url=link[1]))
            with admin.http:
                assert admin.sign_in(link=link[2]).status_code == 303
                overview, tenants = admin.read(""), admin.read("/tenants")
                drawn, chain = admin.get("/map/data").json(), admin.post("/overview/verify").json()
        finally:
            demo.terminate()
    assert demo.returncode == 0
    assert set(tmp_path.rglob("*")) == {temporary, settings}

    listed = ("Awaiting review", "Denied", "Conflicting", "Duplicates", "Stale")
    for name in (*get_args(MemoryState), *get_args(Sensitivity), *listed):
        assert re.search(rf"{name.capitalize()} ?[1-9]", overview), name
    assert "lighthouse" in tenants
    assert {edge["kind"] for edge in drawn["edges"]} == {"similarity", "lineage", "relationship"}
    assert {"tea", "cabin", "flight", "dragon"} <= {term for each in drawn["clusters"] for term in each["terms"]}
    assert chain == {"checked": chain["events"], "events": chain["events"]}
