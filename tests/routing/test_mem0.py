"""The example of docs/routing.md, on hosted and on in-process Mem0."""

import re

import pytest

from memwarden_gateway.clock import SECOND, parse_time
from memwarden_gateway.embedding import opening

from ..adoption.account import adopt
from ..erasure.helpers import erase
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


def test_an_adopted_record_keeps_its_expiry_and_its_backend_is_named(start_router, hosted):
    gateway = start_router(EXAMPLE, backend_url=hosted.url)
    ana, admin = gateway.agent(), gateway.admin()
    for text in ("short-lived tea", "edited tea"):
        hosted.seed(text, user_id="ana")
    (short, short_record), (edited, edited_record) = hosted.memories.items()
    short_record["expiration_date"] = "2099-12-31"
    adopt(admin)

    edited_record["memory"] = "changed tea"
    assert ana.get(f"mem0-{edited}").error["details"]["backend"] == "cloud"
    assert failed(ana.call("search", query="tea").data) == ["cloud"]

    gateway.clock.advance((parse_time("2099-12-31T12:00:00Z") - gateway.clock()) // SECOND)
    assert ana.state(f"mem0-{short}") == "active"
    gateway.clock.advance(12 * 3600)
    assert ana.state(f"mem0-{short}") == "expired"
    assert "backend cloud, and that were not adopted" in erase(admin, "ana").text
