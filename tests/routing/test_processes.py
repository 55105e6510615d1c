"""A router over three real stores, one of which is another process that is killed in mid-test."""

import socket

import pytest

from memwarden_gateway.clock import system_clock

from ..compliance.helpers import assert_passes_everything
from ..support.servers import eventually
from .helpers import THREE, failed, prefer, texts

LAYOUT = """
[backends.local]
adapter = "sqlite"
[backends.folder]
adapter = "file"
[backends.far]
adapter = "mgp"
url = "{url}"
[backends.outside]
adapter = "router"
fusion = "max"
routes = [
    {{ type = "preference", to = "far", mirrors = "folder" }},
    {{ type = "profile", to = "far" }},
    {{ to = "folder" }},
]

[[routes]]
sensitivity = "restricted"
to = "local"
[[routes]]
to = "outside"
"""


@pytest.fixture
def far(start_process, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    return start_process("--port", str(port), data_dir=tmp_path / "far")


@pytest.fixture
def near(start_process, tmp_path, far):
    (file := tmp_path / "router.toml").write_text(LAYOUT.format(url=far.url))
    return start_process("--config", file)


def test_a_backend_is_killed_and_returns(near, far):
    ana = near.agent()
    mirrored, doomed = prefer(ana, "tea in both").id, prefer(ana, "quokkamilk").id
    only_far = ana.write("tea far away", type="profile").id
    ana.write("tea in the folder")
    assert len(ana.found("tea")) == 3
    assert far.files_holding("quokkamilk")

    far.kill()
    for _ in ("with the search cache", "after a restart"):
        page = (ana := near.agent()).call("search", query="tea").data
        assert (texts(page), failed(page)) == (["tea in both", "tea in the folder"], ["far"])
        assert ana.get(mirrored).data["consumable_text"] == "tea in both"
        assert ana.get(only_far).error["details"] == {"backend": "far", "reason": "unavailable", "retryable": True}
        assert ana.write("a secret", sensitivity="restricted").status == 200
        details = ana.end("purge", doomed).error["details"]
        assert (details["backend"], details["reason"], ana.get(doomed).status) == ("far", "purge_incomplete", 404)
        eventually(lambda: not near.files_holding("quokkamilk"))
        near.kill()
        near.start()

    far.start()
    eventually(lambda: not far.files_holding("quokkamilk"))
    ana = near.agent()
    assert ana.end("purge", doomed).status == 200
    page = ana.call("search", query="tea").data
    assert (len(page["results"]), failed(page)) == (3, [])
    assert_passes_everything("--url", near.url)


def test_compliance_when_backends_search_for_themselves(start_router):
    text = THREE.replace('{ to = "one" }', '{ to = "one", mirrors = ["two", "local"] }')
    assert_passes_everything("--url", start_router(text, clock=system_clock).url)
