"""The store under memorywire's router, transformer, procedure runner and chat history."""

import asyncio
import json
import socket

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from memorywire import FusionAlgorithm, Memory, MemoryType, models
from memorywire.integrations.langchain import MemorywireChatMessageHistory
from memorywire.procedural import Procedure, ProcedureRunner
from memorywire.router import MemoryRouter
from memorywire.transformer import STMToLTMTransformer

from memwarden import PolicyDeniedError
from memwarden.memorywire import MemwardenStore

from ...durability.test_faulty_backends import Faulty
from .wire import MACHINE, contents, store_for

pytestmark = pytest.mark.anyio


@pytest.fixture
def absent_store():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield MemwardenStore(f"http://127.0.0.1:{unheard.getsockname()[1]}", verify=False)


async def test_a_router_boosts_once_and_concurrent_recalls_keep_their_own_neighbours(memory, wire):
    one, other = (wire.remember(text, metadata={"entity_name": "Acme"}) for text in ("Acme ships", "Acme ships late"))
    plain = wire.scores("ships", fusion="max")
    boosted, alone = await asyncio.gather(
        memory.recall("ships", hops=1, fusion=FusionAlgorithm.MAX), memory.recall("late", hops=1)
    )
    assert {hit.id: hit.score for hit in boosted} == pytest.approx({name: plain[name] * 1.05 for name in plain})
    assert {hit.id: hit.supporting for hit in boosted} == {one: [other], other: [one]}
    assert [(hit.score, hit.supporting, "neighbors" in hit.model_extra) for hit in alone] == [(1 / 60, None, False)]


async def test_a_router_weighs_the_gateways_scores_and_nests(store, wire):
    wire.remember("Ana rows")
    (raw,) = wire.scores("rows", fusion="weighted").values()
    nested = Memory("assistant", stores=[MemoryRouter([store], weights={"memwarden": 3})])
    assert [hit.score for hit in await nested.recall("rows", fusion=FusionAlgorithm.WEIGHTED)] == [3 * raw]


async def test_a_router_goes_on_without_a_gateway_that_is_down(store, absent_store):
    both = Memory("assistant", stores=[absent_store, store])
    written = await both.remember("Ana rows")
    assert contents(await both.recall("rows")) == ["Ana rows"]
    assert (await both.health())["status"] == "degraded"
    down, up = (await both.forget(ids=[written.id])).stores
    assert "No reply from" in down.error and (up.count, up.error) == (1, None)


async def test_a_large_k_returns_everything(memory, ana):
    ana.write_many([ana.memory(f"Parcel {number}") for number in range(270)])
    assert len(await memory.recall("parcel", k=1000)) == 270


async def test_the_transformer_promotes_into_the_gateway(store, memory, ana):
    transformer = STMToLTMTransformer(store)
    for text, importance in (("Ana moved house", 1.0), ("Ana moved a chair", 0.1)):
        await transformer.push(
            content=text, agent_id="assistant", user_id="ana", type=MemoryType.EPISODIC, importance=importance
        )
    result = await transformer.tick()
    assert (result.consolidated, result.skipped, result.errors) == (1, 1, [])
    (hit,) = await memory.recall("moved")
    assert (hit.content, ana.get(hit.id).memory["confidence"]) == ("Ana moved house", pytest.approx(0.7, abs=0.05))


async def test_a_recalled_procedure_runs_and_its_snapshot_is_stored(memory, ana):
    written = await memory.remember(json.dumps(MACHINE), type=MemoryType.PROCEDURAL, user_id="ana")
    (hit,) = await memory.recall("flight")
    assert hit.content == {**MACHINE, "current": "searching"}
    models.ProcedureSpec.model_validate(hit.content)
    assert ana.call("ext/procedure/step", memory_id=written.id, trigger="pick").data["state"] == "paying"

    runner = ProcedureRunner(Procedure.from_dict((await memory.recall("flight"))[0].content))
    runner.trigger("pay")
    await memory.remember(json.dumps(runner.snapshot().to_dict()), type=MemoryType.PROCEDURAL, user_id="bo")
    assert (await memory.recall("flight", user_id="bo"))[0].content["current"] == "done"


def moving(**changes):
    return json.dumps({**MACHINE, "transitions": [*MACHINE["transitions"], {**MACHINE["transitions"][1], **changes}]})


@pytest.mark.parametrize(
    "content",
    [
        "First search, then pay",
        "[]",
        json.dumps({**MACHINE, "name": ""}),
        json.dumps({**MACHINE, "states": []}),
        json.dumps({**MACHINE, "initial": "nowhere"}),
        json.dumps({**MACHINE, "current": "nowhere"}),
        moving(trigger="go", dest="nowhere"),
        moving(trigger="go", source="nowhere"),
        moving(trigger="restart"),
        moving(trigger="go", before="log"),
        moving(trigger="go", conditions="seats.count"),
        moving(trigger="go", unless=["seats.count"]),
    ],
    ids=range(12),
)
async def test_a_malformed_procedure_is_refused(memory, content):
    with pytest.raises(ValueError, match="content"):
        await memory.remember(content, type=MemoryType.PROCEDURAL)


def test_the_chat_history_works_from_blocking_code(memory, wire):
    history = MemorywireChatMessageHistory("ana", memory=memory)
    history.add_message(HumanMessage("Is the ferry late?"))
    history.add_message(AIMessage("The ferry is on time"))
    said = {(hit["source"], hit["metadata"]["seq"], hit["type"]) for hit in wire.hits("ferry", user_id="ana")}
    assert said == {("user", 0, "episodic"), ("agent", 1, "episodic")}
    history.clear()
    assert wire.hits("ferry") == []


async def test_a_key_is_sent_and_its_bounds_hold(gateway, tenant):
    tenant = f"Åre-{tenant}"
    as_in_a_file = gateway.key("agent", tenant=tenant, agent="assistant") + "\n"
    store = store_for(gateway, tenant, api_key=as_in_a_file)
    assert (await Memory("assistant", stores=[store]).remember("Ana rows")).stores == ["memwarden"]
    with pytest.raises(PolicyDeniedError):
        await Memory("other", stores=[store]).remember("Ana rows")
    await store.close()


def test_an_empty_tenant_is_not_taken_for_the_default_one(gateway):
    with pytest.raises(ValueError, match="tenant is empty"):
        store_for(gateway, "")


async def test_health_reports_a_backend_that_is_down(start_gateway):
    gateway = start_gateway(adapter="faulty", backend=(backend := Faulty()))
    store = store_for(gateway, "acme")
    assert (await store.health())["status"] == "ok"
    backend.faults.update(("fail fetch", "fail search"))
    gateway.clock.advance(60)
    assert (await store.health())["status"] == "error"
