"""No audit record, no answer."""

import json

import pytest

from memwarden.protocol import AccessDecision, PolicyContext
from memwarden_gateway.ledger.audit.events import Event
from memwarden_gateway.ledger.commits import Change
from memwarden_gateway.ledger.tables import metadata

from ..support.adapters import each_ledger, every_adapter
from ..support.agents import in_parallel, user
from ..support.published import published_validator

pytestmark = each_ledger


def test_every_filter(gateway, ana):
    other = gateway.agent(name="planner", correlation_id="c1")
    memory_id = ana.call("write", "r1", memory=ana.memory()).id
    other.call("get", "r2", memory_id=memory_id)
    other.call("search", "r3", query="tea")
    ana.call("get", "r4", memory_id="absent")

    def requests(**filters):
        return [event["request_id"] for event in ana.events(**filters) if event["target_memory_id"] != "__audit__"]

    assert requests() == requests(actor_id="") == ["r1", "r2", "r3", "r4"]
    assert requests(action="read") == ["r2", "r4"]
    assert requests(target_memory_id=memory_id) == ["r1", "r2"]
    assert requests(actor_id="planner") == requests(correlation_id="c1") == ["r2", "r3"]
    assert requests(request_id="r3") == requests(target_memory_id=memory_id, action="search") == ["r3"]
    assert requests(actor_id="planner", action="write") == []
    assert ana.events(request_id="r4")[0]["decision"]["reason_code"] == "not_found"


def test_the_log_says_who_saw_a_memory_and_in_what_view(gateway, ana, bo, admin):
    memory_id = ana.write(scope="org", sensitivity="confidential").id
    bo.found("tea")
    bo.found("coffee")
    admin.get(memory_id)
    seen = [
        (entry["event"]["policy_context"]["acting_for_subject"]["id"], entry["role"], entry["disclosed"][memory_id])
        for entry in admin.entries(target_memory_id=memory_id)
    ]
    assert seen == [("ana", "agent", "masked"), ("bo", "agent", "masked"), ("operator", "admin", "raw")]


def test_an_agent_sees_only_its_subjects_events_and_an_admin_only_one_tenants(gateway, ana, bo, admin):
    anas, bos = ana.write().id, bo.write().id
    gateway.agent(tenant="globex").write()
    gateway.agent(key="forged").write()
    assert [event["target_memory_id"] for event in ana.events(action="write")] == [anas]
    assert ana.events(target_memory_id=bos) == ana.entries(target_memory_id=bos) == []
    assert ana.call("ext/audit/tail", subject=user("bo")).refusal == (403, "other_subject")
    assert len(admin.events(action="write")) == 3
    assert [entry["event"]["target_memory_id"] for entry in admin.entries(subject=user("bo"))] == [bos]


def test_paging_ends_although_each_page_adds_an_event(ana):
    ids = [ana.write().id for _ in range(5)]
    seen, token = [], ""
    while token is not None:
        page = ana.call("audit/query", limit=1, pagination_token=token).data
        seen += [event["target_memory_id"] for event in page["events"]]
        token = page.get("next_token")
    assert seen == ids
    assert ana.call("audit/query", pagination_token="1.2.3").status == 400


def test_tail_gives_the_newest_and_then_follows(ana):
    def tail(**query):
        page = ana.call("ext/audit/tail", action="write", limit=2, **query).data
        return [entry["event"]["target_memory_id"] for entry in page["entries"]], page["cursor"]

    earlier = [ana.write().id for _ in range(3)]
    newest, cursor = tail()
    later = [ana.write().id for _ in range(3)]
    first, cursor = tail(after=cursor)
    assert (newest, first + tail(after=cursor)[0]) == (earlier[1:], later)
    assert tail(after=10**30)[0] == []


@every_adapter
def test_the_sink_has_each_event_before_the_reply_and_nothing_holds_content(start_gateway, adapter, tmp_path):
    sink = tmp_path / "logs" / "audit.jsonl"
    gateway = start_gateway(adapter=adapter, audit_log=sink)
    ana, hint = gateway.agent(), {"strategy": "create", "dedupe_key": "walrus", "conflict_key": "walrus"}
    calls = [
        ("write", {"memory": ana.memory("walrus", memory_id="m1", source={"kind": "chat", "ref": "walrus"})}),
        ("write", {"candidate": ana.candidate("walrus", merge_hint=hint)}),
        ("write", {"candidate": ana.candidate("walrus", merge_hint=hint)}),
        ("search", {"query": "walrus"}),
        ("update", {"memory_id": "m1", "patch": {"walrus": "walrus"}}),
    ]
    for number, (operation, payload) in enumerate(calls):
        ana.call(operation, f"r{number}", **payload)
        last = json.loads(sink.read_text().splitlines()[-1])
        published_validator("audit-event").validate(last)
        assert last["request_id"] == f"r{number}"
    assert [json.loads(line) for line in sink.read_text().splitlines()] == ana.events()
    assert "walrus" not in str([gateway.sql(f"SELECT * FROM {name}") for name in metadata.tables]) + sink.read_text()


def test_half_a_line_in_the_sink_does_not_swallow_the_next_event(start_gateway, tmp_path):
    sink = tmp_path / "audit.jsonl"
    ana = start_gateway(audit_log=sink).agent()
    sink.write_text('{"event_id": "cut sh')
    memory_id = ana.write().id
    assert json.loads(sink.read_text().splitlines()[1])["target_memory_id"] == memory_id


def test_concurrent_requests_share_commits_and_each_tenant_has_its_own_chain(start_gateway):
    gateway, statements = start_gateway(), []
    gateway.gateway.services.ledger.database._writer.set_trace_callback(statements.append)
    agents = [gateway.agent(tenant=tenant) for tenant in ("acme", "globex")]
    in_parallel(lambda n: agents[n % 2].write_many([agents[0].memory() for _ in range(5)]), range(40))
    assert 0 < statements.count("COMMIT") < 100
    assert [[entry["sequence"] for entry in agent.entries()] for agent in agents] == [list(range(1, 101))] * 2


@pytest.mark.parametrize(
    ("tampering", "problem"),
    [
        ("UPDATE audit_events SET header = replace(header, 'write', 'read') WHERE sequence = 2", "event 2 was edited"),
        ("UPDATE audit_events SET details = replace(details, 'ana', 'bo') WHERE sequence = 2", "details of event 2"),
        ("UPDATE audit_events SET details = NULL WHERE sequence = 2", "event 2 was blanked"),
        ("DELETE FROM audit_events WHERE sequence = 2", "event 2 is missing"),
        ("DELETE FROM audit_events WHERE sequence = 3", "head does not match"),
        ("DELETE FROM audit_chains", "head does not match"),
    ],
)
def test_tampering_shows(gateway, ana, tampering, problem):
    for _ in range(3):
        ana.write()
    assert gateway.chain_problems() == []
    gateway.sql(tampering)
    gateway.is_tampered = True
    assert problem in gateway.chain_problems()[0]


def test_the_format_lets_an_erasure_blank_a_persons_details(gateway, ana, admin):
    ana.write()
    erasure = Event(
        **dict.fromkeys(("role", "credential", "policy_version", "backend", "request_id", "target"), "x"),
        operation="ext/subject/erase",
        recorded_at=0,
        action="purge",
        context=PolicyContext(actor_agent="x", acting_for_subject=user("operator"), requested_action="purge"),
        decision=AccessDecision(decision="allow", reason_code="allowed", applied_rules=[], return_mode="raw"),
        blanks=[1],
    )
    gateway.run(gateway.gateway.services.ledger.commit(Change("acme", events=[erasure])))
    gateway.sql("UPDATE audit_events SET details = NULL WHERE sequence = 1")
    assert gateway.chain_problems() == []
    assert '"ana"' not in str(gateway.sql("SELECT * FROM audit_events"))
    assert admin.events()[0]["actor"]["id"] == "__erased__"


def test_an_admins_look_at_someone_else_is_not_shown_to_its_acting_subject(gateway, ana, bo, admin):
    private = bo.write(memory_id="bos-diagnosis").id
    for_ana = gateway.admin("ana")
    assert for_ana.found("tea", subject=user("bo")) == [for_ana.get(private).data["consumable_text"]]
    assert private not in str(ana.entries())
    assert len(admin.entries(subject=user("ana"), target_memory_id=private)) == 2
    assert [for_ana.end("purge", private).status for _ in range(2)] == [200, 200]
    assert private not in str(ana.entries())
