"""Adoption through the vendors' adapters, alone and behind a router."""

import pytest

from ..semantic.helpers import MINILM
from ..vendors.conftest import minilm  # noqa: F401
from ..vendors.mem0.fake import FakeMem0
from ..vendors.mem0.test_in_process import theirs  # noqa: F401
from ..vendors.zep.fake import FakeZep
from .account import adopt, findings
from .life import RECORDS, live_through


@pytest.fixture
def mem0():
    with FakeMem0() as fake:
        yield fake


@pytest.fixture
def zep():
    with FakeZep() as fake:
        yield fake


@pytest.fixture
def start_router(start_gateway, mem0, zep):
    stores = {"cloud": {"adapter": "mem0", **mem0.options}, "graphs": {"adapter": "zep", **zep.options}}
    routes = [{"type": "episodic_event", "to": "graphs"}, {"to": "cloud", "mirrors": ["local"]}]
    backends = {**stores, "local": {"adapter": "sqlite"}}
    return lambda *data_dir: start_gateway(*data_dir, adapter="router", backends=backends, routes=routes)


def test_hosted_mem0(start_gateway, mem0):
    for text, owner in RECORDS.items():
        mem0.seed(text, user_id=owner)
    gateway = start_gateway(adapter="mem0", backends={"mem0": mem0.options})
    live_through(gateway, lambda: {each["memory"] for each in mem0.memories.values()})


@pytest.mark.filterwarnings("ignore:Payload indexes")
def test_mem0_in_process(start_gateway, theirs):  # noqa: F811
    for text, owner in RECORDS.items():
        theirs.add(text, user_id=owner)
    gateway = start_gateway(adapter="mem0", embedding_model=MINILM, backends={"mem0": theirs.hand_over()})
    store = gateway.gateway.services.router.adapter("mem0")
    live_through(gateway, lambda: {each.text for each in gateway.run(store.foreign(None, 100)).records})


def test_zep(start_gateway, zep):
    for text, owner in RECORDS.items():
        zep.seed(text, owner)
    live_through(start_gateway(adapter="zep", backends={"zep": zep.options}), lambda: set(zep.texts()))


def test_each_member_of_a_router_is_adopted_from_and_checked_on_its_own(start_router, mem0, zep):
    tea, oslo = f"mem0-{mem0.seed('Ana likes tea', user_id='ana')}", f"zep-{zep.seed('Ana likes Oslo', 'ana')}"
    gateway = start_router()
    admin, ana = gateway.admin(), gateway.agent()
    assert "to choose between graphs and cloud" in admin.call("ext/adopt").error["message"]
    assert admin.call("ext/adopt", backend="local").refusal == (501, "cannot_adopt")
    assert (adopt(admin, backend="cloud"), ana.found("likes")) == ({tea: "adopted"}, ["Ana likes tea"])
    assert adopt(admin, backend="graphs") == {oslo: "adopted"}
    origins = {each["consumable_text"]: each["backend_origin"] for each in ana.results("likes")}
    assert origins == {"Ana likes tea": "cloud", "Ana likes Oslo": "graphs"}

    assert (ana.patch(tea, confidence=0.5).status, findings(admin, limit=1)) == (200, [])
    mem0.memories.clear()
    assert (findings(admin), ana.get(tea).status) == ([("missing", "cloud", tea)], 200)
    assert (ana.patch(tea, confidence=0.6).status, findings(admin)) == (200, [])

    zep.stop()
    assert ana.end("purge", oslo).status == 502
    (page,) = admin.pages("ext/doctor")
    states = {each["backend"]: (each["is_answering"], each["removals_owed"]) for each in page["backends"]}
    assert states == {"cloud": (True, 0), "local": (True, 0), "graphs": (False, 1)}
    assert [(each["problem"], each["backend"]) for each in page["findings"]] == [("failing", "graphs")]
    zep.start()


def test_what_a_lone_adapter_adopted_stays_adopted_under_a_router(start_gateway, start_router, mem0):
    tea = f"mem0-{mem0.seed('Ana likes tea', user_id='ana')}"
    lone = start_gateway(adapter="mem0", backends={"mem0": mem0.options})
    adopt(lone.admin())
    lone.stop()
    lone.is_tampered = True  # The router's gateway verifies the same log.
    gateway = start_router(lone.data_dir)
    assert (gateway.agent().found("tea"), findings(gateway.admin())) == (["Ana likes tea"], [])
    assert adopt(gateway.admin(), backend="cloud") == {tea: "already_adopted"}
