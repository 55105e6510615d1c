import random

import pytest
from memorywire.procedural import Procedure, ProcedureRunner, validate_procedure_dict

from memwarden import InvalidObjectError
from memwarden_gateway.governance.writing.procedures.machine import follow, read_machine, triggers_from

from ..support.agents import in_parallel

PAY = {"trigger": "pay", "source": "cart", "dest": "paid", "conditions": ["has_card"], "unless": "is_fraud"}
SHIP = {"trigger": "ship", "source": "paid", "dest": "shipped"}
RESET = {"trigger": "reset", "source": "*", "dest": "cart"}
ORDER = {"name": "order", "initial": "cart", "states": ["cart", "paid", "shipped"], "transitions": [PAY, SHIP, RESET]}
UNRELATED = {"engine": "xstate", "revision": 3}


def procedure(agent, fsm=ORDER, **fields):
    return agent.memory("order", type="procedural_rule", content={"fsm": fsm}, **fields)


def store(agent, fsm=ORDER, **fields):
    return agent.call("write", memory=procedure(agent, fsm, **fields))


def step(agent, memory_id, trigger, request_id=None, **more):
    return agent.call("ext/procedure/step", request_id, memory_id=memory_id, trigger=trigger, **more)


def replay(agent, memory_id, *triggers):
    return agent.call("ext/procedure/replay", memory_id=memory_id, triggers=triggers)


def current(agent, memory_id):
    return agent.get(memory_id).memory["content"]["fsm"].get("current")


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"name": ""}, "name"),
        ({"states": []}, "states"),
        ({"states": ["cart", "paid", "shipped", 7]}, "states[3]"),
        ({"states": ["cart", "paid", "shipped", "*"]}, "states[3]"),
        ({"states": [*ORDER["states"], *map(str, range(998))]}, "states"),
        ({"name": "walrus" * 43}, "name"),
        ({"initial": "walrus"}, "initial"),
        ({"current": "walrus"}, "current"),
        ({"on_enter": "walrus"}, "on_enter"),
        ({"transitions": [SHIP] * 5001}, "transitions"),
        ({"transitions": [SHIP | {"source": "walrus"}]}, "transitions[0].source"),
        ({"transitions": [SHIP | {"dest": "*"}]}, "transitions[0].dest"),
        ({"transitions": [SHIP | {"before": "walrus"}]}, "transitions[0].before"),
        ({"transitions": [SHIP | {"conditions": "walrus.run"}]}, "transitions[0].conditions"),
        ({"transitions": [SHIP | {"unless": ["ok", "walrus.run"]}]}, "transitions[0].unless"),
        ({"transitions": [SHIP | {"unless": 3}]}, "transitions[0].unless"),
        ({"transitions": [SHIP, SHIP]}, "transitions[1]"),
        ({"transitions": [SHIP, SHIP | {"source": "*"}]}, "transitions[1]"),
        ({"transitions": [RESET, RESET | {"source": "paid"}]}, "transitions[1]"),
    ],
)
def test_a_bad_machine_is_refused_by_place_and_never_quoted(ana, change, field):
    refused = store(ana, ORDER | change)
    assert (refused.status, refused.error["details"]["field"]) == (400, f"content.fsm.{field}")
    assert "walrus" not in refused.text


def test_every_way_to_write_checks_the_machine(ana, admin):
    stored, bad = store(ana).id, ORDER | {"current": "lost"}
    plain = ana.write(content={"fsm": bad}).id
    held = ana.call("ext/review/submit", operation="write", payload={"memory": procedure(ana)}).data["review_id"]
    for reply in (
        store(ana, "order"),
        ana.propose(proposed_type="procedural_rule", content={"fsm": bad}),
        ana.patch(stored, content={"fsm": {"states": ["cart"]}}),
        ana.patch(plain, type="procedural_rule"),
        ana.call("write", memory=procedure(ana, bad, memory_id=stored), merge_hint={"strategy": "replace"}),
        ana.call("write", memory=procedure(ana, {"initial": "x"}, memory_id=stored), merge_hint={"strategy": "merge"}),
        ana.call("ext/review/submit", operation="write", payload={"memory": procedure(ana, bad)}),
        admin.call("ext/review/approve", review_id=held, patch={"content": {"fsm": {"current": "lost"}}}),
    ):
        assert reply.status == 400 and reply.error["details"]["field"].startswith("content.fsm")
    assert ana.get(stored).memory["content"]["fsm"] == ORDER
    assert ana.patch(stored, content={"fsm": {"current": "paid"}}).memory["content"]["fsm"]["current"] == "paid"
    ana.patch(stored, content={"fsm": None})
    assert replay(ana, stored).refusal == (409, "not_a_procedure")


def test_an_unrelated_fsm_that_is_already_stored_keeps_working(gateway, ana, tenant):
    memory = procedure(ana, UNRELATED)
    assert ana.load([memory]).status == 200
    name = memory["memory_id"]
    assert ana.patch(name, confidence=0.4, content={"rule": "be kind"}).memory["content"]["fsm"] == UNRELATED
    assert ana.call("ext/pin", memory_id=name).status == 200
    written_back = ana.get(name).memory | {"confidence": 0.5}
    assert ana.call("write", memory=written_back, merge_hint={"strategy": "upsert"}).status == 200
    elsewhere, (exported,) = gateway.agent(tenant=f"{tenant}-2"), ana.exported()
    del exported["backend_ref"]
    elsewhere.load([exported])
    assert elsewhere.get(name).memory["content"]["fsm"] == UNRELATED
    assert ana.patch(name, content={"fsm": {"revision": 4}}).status == 400
    assert step(ana, name, "pay").refusal == (409, "not_a_procedure")


def test_a_step_is_a_version_and_a_replay_is_not(ana, bo):
    name = store(ana).id
    assert replay(ana, name).data["available_triggers"] == ["pay", "reset"]
    assert step(ana, name, "pay").data == {"memory_id": name, "state": "paid", "available_triggers": ["ship", "reset"]}
    assert replay(ana, name, "pay", "ship", "reset").data["path"] == ["cart", "paid", "shipped", "cart"]
    assert step(ana, name, "pay").refusal == step(ana, name, "fly").refusal == (409, "trigger_not_available")
    assert step(ana, name, "reset", if_state="cart").refusal == (409, "if_state_failed")
    assert replay(ana, name, "pay", "pay").error["details"]["field"] == "payload.triggers[1]"
    assert step(bo, name, "ship").refusal == replay(bo, name).refusal == (403, "other_subject")
    assert current(ana, name) == "paid"
    assert len(ana.call("ext/history", memory_id=name).data["versions"]) == 2
    ana.end("revoke", name)
    assert step(ana, name, "ship").refusal == replay(ana, name).refusal == (409, "memory_revoked")


def test_racing_steps_all_count_and_retries_count_once(ana):
    ticks = [{"trigger": "tick", "source": str(n), "dest": str(n + 1)} for n in range(30)]
    name = store(ana, {"name": "n", "initial": "0", "states": list(map(str, range(31))), "transitions": ticks}).id
    replies = in_parallel(lambda n: step(ana, name, "tick", f"r{n % 6}"), range(12))
    assert {reply.status for reply in replies} == {200}
    assert current(ana, name) == "6"


@pytest.mark.parametrize("sensitivity", ["confidential", "restricted"])
def test_a_redacted_machine_answers_as_any_other_does(ana, admin, sensitivity):
    other = {"name": "x", "initial": "a", "states": ["a"], "transitions": [], "metadata": {"walrus": 1}}

    def answers(fsm):
        name = store(ana, fsm, sensitivity=sensitivity).id
        partial = procedure(ana, {"current": "paid"}, memory_id=name)
        errors = [
            step(ana, name, "pay"),
            step(ana, name, "pay", if_state="cart"),
            replay(ana, name, "pay"),
            ana.patch(name, content={"fsm": {"current": "paid"}}),
            ana.patch(name, content={"fsm": other}),
            ana.call("write", memory=partial, merge_hint={"strategy": "merge"}),
        ]
        return [ana.get(name).memory["content"], *(reply.error for reply in errors)]

    assert answers(ORDER) == answers(other)
    name = store(ana, sensitivity=sensitivity).id
    assert step(ana, name, "pay").refusal == (403, "raw_view_required")
    assert ana.patch(name, content={"fsm": ORDER | {"current": "paid"}}).status == 200
    assert step(admin, name, "ship").data["state"] == "shipped"


def test_a_step_can_wait_for_a_reviewer(agent, ana, admin):
    name, intern = store(ana).id, agent(name="intern")
    review_id = step(intern, name, "pay", "first").error["details"]["review_id"]
    assert current(ana, name) is None
    assert admin.call("ext/review/approve", review_id=review_id).data["status"] == "approved"
    assert current(ana, name) == "paid"


def test_random_machines_run_as_they_do_in_memorywire():
    chance, states, triggers, valid = random.Random(8), ["a", "b", "c"], ["go", "stop", "turn"], 0
    for _ in range(150):
        transitions = [
            {
                "trigger": chance.choice(triggers),
                "source": chance.choice("aabbcc*"),
                "dest": chance.choice("aaabbbcccz"),
            }
            for _ in range(chance.randint(1, 4))
        ]
        fsm = {"name": "m", "initial": "a", "current": "a", "states": states, "transitions": transitions}
        try:
            validate_procedure_dict(fsm)
        except ValueError:
            with pytest.raises(InvalidObjectError):
                read_machine(fsm)
            continue
        machine, theirs, valid = read_machine(fsm), ProcedureRunner(Procedure.from_dict(fsm)), valid + 1
        fired, path = [], ["a"]
        while len(fired) < 4 and (available := sorted(theirs.available_triggers)):
            assert sorted(triggers_from(machine, path[-1])) == available
            fired.append(chance.choice(available))
            theirs.trigger(fired[-1])
            path.append(theirs.current)
        assert follow(machine, "a", fired) == path
    assert 40 < valid < 140
