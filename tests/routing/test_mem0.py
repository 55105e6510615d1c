"""The example of docs/routing.md, on hosted and on in-process Mem0."""

import re

import pytest

from memwarden_gateway.embedding import opening

from ..semantic.helpers import MINILM
from ..support.published import ROOT
from ..vendors.mem0.conftest import _no_ambient_key, fake  # noqa: F401
from .helpers import failed, holders, texts

EXAMPLE = re.search("```toml\n(.*?)```", (ROOT / "docs/routing.md").read_text(), re.DOTALL)[1]
KEY_LINE = 'api_key_env = "MEM0_API_KEY"'


@pytest.fixture
def hosted(fake, monkeypatch):  # noqa: F811
    monkeypatch.setenv("MEM0_API_KEY", fake.options["api_key"])
    return fake


def test_restricted_memories_stay_in_sqlite_and_the_rest_go_to_mem0(start_router, hosted):
    assert KEY_LINE in EXAMPLE
    gateway = start_router(EXAMPLE, backend_url=hosted.url)
    ana, admin = gateway.agent(), gateway.admin("ana")
    ana.write("tea against quinsy", sensitivity="restricted")
    shared = ana.write("tea with jasmine").id
    assert ("jasmine" in str(hosted.memories), "quinsy" in str(hosted.memories)) == (True, False)
    origins = {result["consumable_text"]: result["backend_origin"] for result in admin.results("tea")}
    assert origins == {"tea against quinsy": "local", "tea with jasmine": "cloud"}

    hosted.stop()
    page = admin.call("search", query="tea").data
    assert (texts(page), failed(page)) == (["tea against quinsy"], ["cloud"])
    assert ana.end("purge", shared).refusal == (502, "purge_incomplete")
    hosted.start()
    assert (ana.end("purge", shared).status, hosted.memories) == (200, {})


def test_one_model_serves_mem0_and_the_gateways_own_ranking(start_router, monkeypatch):
    loads, open_local = [], opening._open_local
    monkeypatch.setattr(opening, "_open_local", lambda *given: loads.append(1) or open_local(*given))
    gateway = start_router(EXAMPLE.replace(KEY_LINE, ""), embedding_model=MINILM)
    local = gateway.agent().write("Ana has a puppy", sensitivity="restricted").id
    cloud = gateway.agent().write("Ana walks her labrador").id
    page = gateway.admin("ana").call("search", query="dog").data
    assert (texts(page), failed(page)) == (["Ana has a puppy", "Ana walks her labrador"], [])
    assert (holders(gateway, cloud), loads) == ({"cloud"}, [1])
    assert gateway.sql("SELECT memory_id FROM vectors") == [(local,)]
