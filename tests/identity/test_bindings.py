"""A policy context cannot claim more than its credential."""

import json

import pytest

from ..support.agents import user
from .conftest import finished

ACME = {"kind": "org", "id": "acme"}


def length_of_log(gateway, tenant):
    return gateway.sql("SELECT count(*) FROM audit_events WHERE tenant = ?", tenant)[0][0]


def test_the_tenant_comes_from_the_credential(locked):
    key, theirs = locked.key("admin"), locked.admin(tenant="globex")
    their_id = theirs.write().id
    their_task = theirs.call("export", execution_mode="async").data["task"]["task_id"]
    before = length_of_log(locked, "globex")
    silent = locked.agent(key=key, tenant=None)
    assert silent.write().memory["backend_ref"]["tenant_id"] == "acme"
    claims = [
        locked.agent(key=key, tenant="globex").write(),
        locked.agent(key=key, tenant=None, headers={"MGP-Tenant-Id": "globex"}).write(),
        locked.agent(key=key, tenant="globex", headers={"MGP-Tenant-Id": "globex"}).write(),
        locked.agent(key=key, headers={"MGP-Tenant-Id": "globex"}).task("get", their_task),
        silent.write(backend_ref={"tenant_id": "globex"}),
    ]
    assert {reply.refusal for reply in claims} == {(403, "tenant_mismatch")}
    absent = [silent.get(their_id), silent.task("get", their_task), silent.task("cancel", their_task)]
    assert {reply.refusal for reply in absent} == {(404, "not_found")}
    assert length_of_log(locked, "globex") == before
    assert sum(event["decision"]["decision"] == "deny" for event in silent.events()) == len(claims + absent)


def test_an_agents_key_cannot_pass_for_another_agent(locked):
    key = locked.key("agent", agent="assistant")
    assert [locked.agent(name, key=key).write().status for name in ("ana", "bo")] == [200, 200]
    assert locked.agent(key=key, name="operator").write().refusal == (403, "agent_mismatch")
    for name, status in (("operator", 403), ("assistant", 200)):
        acting = locked.agent(key=key, acting_for_subject={"kind": "agent", "id": name})
        assert acting.call("search", query="tea").status == status


@pytest.mark.parametrize("role", ["agent", "reviewer", "admin"])
def test_a_subjects_key_reaches_only_that_subject(locked, role):
    names = {"session_id": "s1", "task_id": "t1"}
    others = locked.agent("bo", key=locked.key("agent"), **names)
    private = [others.write("walrus").id] + [
        others.write("walrus", scope=kind, subject={"kind": kind, "id": name}).id
        for kind, name in [("agent", "assistant"), ("session", "s1"), ("task", "t1")]
    ]
    shared = others.write("office rule", scope="org", subject=ACME).id
    key = locked.key(role, subject="ana")
    ana = locked.agent(key=key, **names)
    own = ana.write("walrus of my own", retention_policy="session_bound").id

    assert locked.agent("bo", key=key).get(private[0]).refusal == (403, "subject_mismatch")
    for memory_id in private:
        assert ana.get(memory_id).refusal == ana.end("purge", memory_id).refusal == (403, "other_subject")
    assert (ana.found("walrus"), ana.found("walrus", subject=user("bo"))) == (["walrus of my own"], [])
    assert ana.write(subject=user("bo")).refusal == (403, "other_subject")
    # She names the agent that created it.
    assert ana.end("purge", shared).refusal == (403, "not_subject_or_creator")
    task = finished(ana, ana.call("export", execution_mode="async").data["task"]["task_id"])
    for memories in (ana.exported(), ana.synced()[0], task["result"]["memories"]):
        assert {memory["memory_id"] for memory in memories} == {shared, own}
    assert {event["policy_context"]["acting_for_subject"]["id"] for event in ana.events()} == {"ana"}
    assert ana.call("ext/audit/tail", subject=user("bo")).refusal == (403, "other_subject")
    others_task = others.call("export", execution_mode="async").data["task"]["task_id"]
    assert ana.task("get", others_task).refusal == (404, "not_found")


def test_a_key_for_an_agent_and_a_subject_reaches_both(locked):
    locked.admin().write("note", scope="agent", subject={"kind": "agent", "id": "assistant"})
    ana = locked.agent(key=locked.key("agent", agent="assistant", subject="ana"))
    ana.write("note of Ana's")
    assert len(ana.found("note")) == 2


def test_an_auditor_reads_the_whole_log_and_no_content(locked):
    writer = locked.key("agent")
    ids = [locked.agent(name, key=writer).write("walrus").id for name in ("ana", "bo")]
    auditor = locked.agent(key=locked.key("auditor"))
    assert [event["target_memory_id"] for event in auditor.events(action="write", actor_id="assistant")][1:3] == ids
    assert auditor.get(ids[0]).refusal == (403, "role_required")
    anas = locked.agent(key=locked.key("auditor", subject="ana"))
    assert [event["target_memory_id"] for event in anas.events(action="write")] == ids[:1]


def test_a_stranger_adds_little_to_a_log_and_starts_none(start_locked):
    gateway = start_locked(max_unauthenticated_events=3)
    expiring = gateway.key("agent", expires_at=gateway.clock.text(1))
    stranger = gateway.agent("planted", key="wrong", name="planted", correlation_id="planted")
    assert {stranger.write(memory_id="planted").status for _ in range(10)} == {401}
    assert length_of_log(gateway, "acme") == 1 + 3
    gateway.clock.advance(20)
    assert {stranger.write().status for _ in range(3)} == {401}
    assert length_of_log(gateway, "acme") == 1 + 3 + 1
    # A key that has lapsed is recorded in its own tenant, flood or not.
    assert gateway.agent(key=expiring, tenant="invented").write().status == 401
    assert gateway.agent(tenant="invented").write().status == 401
    assert (length_of_log(gateway, "acme"), length_of_log(gateway, "invented")) == (1 + 3 + 1 + 1, 0)
    assert "planted" not in json.dumps(gateway.admin().entries())
