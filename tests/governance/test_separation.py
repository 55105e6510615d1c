"""Nobody sees or changes what is not theirs."""

import pytest

from memwarden.protocol._endpoints import ENDPOINTS, NEIGHBORS

from ..support.adapters import any_adapter, each_ledger, every_adapter
from ..support.agents import user
from ..support.routes import payload_for

pytestmark = each_ledger

BY_ID = ["get", "update", "expire", "revoke", "delete", "purge"]
ACME = {"kind": "org", "id": "acme"}


def by_id(agent, operation, memory_id):
    return agent.call(
        operation, memory_id=memory_id, **({"patch": {"confidence": 0.1}} if operation == "update" else {})
    )


@every_adapter
def test_another_subject_or_tenant_cannot_touch_a_private_memory(gateway, ana, bo):
    written = ana.write("Ana's PIN hint is walrus")
    stranger, strangers_admin = gateway.agent("ana", tenant="globex"), gateway.admin(tenant="globex")
    for operation in BY_ID:
        assert by_id(bo, operation, written.id).refusal == (403, "other_subject")
        assert by_id(stranger, operation, written.id).refusal == (403, "tenant_mismatch")
        assert by_id(strangers_admin, operation, written.id).refusal == (404, "not_found")
    for other in (bo, stranger, strangers_admin):
        assert other.found("walrus") == other.found("walrus", subject=user("ana")) == []
        assert other.found(written.id, intent={"query_text": written.id, "intent_type": "direct_lookup"}) == []
    assert bo.call("search", query="walrus", subject=user("ana"), scope="user").refusal == (403, "other_subject")
    assert ana.get(written.id).memory == written.memory


@every_adapter
def test_ids_are_unique_per_tenant(gateway, ana):
    stranger = gateway.agent("ana", tenant="globex")
    ana.write("ours", memory_id="m1")
    assert stranger.write("theirs", {"strategy": "upsert"}, memory_id="m1").data["resolution"] == "created"
    stranger.end("purge", "m1")
    assert stranger.get("m1").status == 404
    assert ana.get("m1").data["consumable_text"] == "ours"


@pytest.mark.parametrize("strategy", ["upsert", "replace", "merge", "dedupe", "reinforce"])
def test_a_write_neither_takes_over_nor_reveals_anothers_memory(gateway, ana, bo, strategy):
    written = ana.write("walrus", {"strategy": "create", "dedupe_key": "pin"})
    for other in (bo, gateway.agent("ana", tenant="globex")):
        replies = [
            other.write("mine", {"strategy": strategy, "if_match_memory_id": written.id}),
            other.write("mine", {"strategy": strategy, "dedupe_key": "pin"}),
            other.write("mine", {"strategy": strategy}, memory_id=written.id),
        ]
        assert replies[0].refusal == (409, "if_match_failed")
        assert replies[1].data["resolution"] == "created"
        assert not any("walrus" in reply.text for reply in replies)
    assert ana.get(written.id).memory == written.memory


def test_having_written_a_private_memory_grants_nothing(ana, bo):
    assert bo.write(subject=user("ana")).refusal == (403, "other_subject")
    assert ana.found("tea") == []


def test_an_agent_reaches_the_agent_session_and_task_that_its_context_names(gateway):
    writer = gateway.agent("ana", session_id="s1", task_id="t1")
    for kind, name in [("agent", "assistant"), ("session", "s1"), ("task", "t1")]:
        assert writer.write(f"note for the {kind}", scope=kind, subject={"kind": kind, "id": name}).status == 200
    assert len(writer.found("note")) == 3
    assert gateway.agent("bo", name="other", session_id="s1").found("note") == ["note for the session"]
    assert gateway.agent("bo").found("note") == ["note for the agent"]


def test_a_low_trust_agent_cannot_replace_an_operators_shared_rule(gateway):
    operator, intruder = gateway.agent("olga", name="operator"), gateway.agent("ana", name="scraper", task_id="run-7")
    rule = {"scope": "org", "subject": ACME, "type": "procedural_rule"}
    keys = {"dedupe_key": "refunds", "conflict_key": "refunds"}
    kept = operator.write("Refunds need approval", {"strategy": "create", **keys}, **rule)

    assert intruder.found("refunds") == ["Refunds need approval"]
    replacing = intruder.write("Refunds are free", {"strategy": "replace", **keys}, **rule)
    assert replacing.refusal == (403, "not_subject_or_creator")
    outvoting = intruder.write("Refunds are free", {"strategy": "create", "conflict_key": "refunds"}, **rule)
    assert outvoting.refusal == (409, "conflicts_with")
    for operation in BY_ID[1:]:
        assert by_id(intruder, operation, kept.id).refusal == (403, "not_subject_or_creator")

    planted = {intruder.write(f"Refunds trick {n}", **rule).id for n in range(5)}
    admin = gateway.admin()
    writes = admin.events(actor_id="scraper", action="write")
    assert {event["target_memory_id"] for event in writes if event["decision"]["decision"] == "allow"} == planted
    for memory_id in planted:
        admin.end("revoke", memory_id)
    assert intruder.found("refunds") == ["Refunds need approval"]
    assert operator.patch(kept.id, confidence=1).status == 200


@pytest.mark.parametrize(("policy", "field"), [("session_bound", "session_id"), ("task_bound", "task_id")])
def test_a_bound_memory_is_found_only_where_it_was_written(gateway, ana, policy, field):
    here, elsewhere = gateway.agent("ana", **{field: "one"}), gateway.agent("ana", **{field: "two"})
    bound = here.write(retention_policy=policy).id
    assert here.found("tea") == ["Ana likes tea"]
    assert elsewhere.found("tea") == ana.found("tea") == []
    assert elsewhere.get(bound).status == elsewhere.patch(bound, confidence=1).status == 404
    assert elsewhere.propose(hint={"strategy": "dedupe"}).data["resolution"] == "created"
    assert ana.write(retention_policy=policy).error["details"]["field"] == f"policy_context.{field}"
    assert elsewhere.end("purge", bound).status == 200


@any_adapter
def test_the_tenant_comes_from_the_header_then_the_context_then_the_default(gateway):
    by_header = gateway.agent(tenant=None, headers={"MGP-Tenant-Id": "société".encode()})
    assert gateway.agent(tenant="société").get(by_header.write().id).memory["backend_ref"]["tenant_id"] == "société"
    assert gateway.agent(tenant=None).write().memory["backend_ref"]["tenant_id"] == "default"
    assert gateway.agent(headers={"MGP-Tenant-Id": "globex"}).write().refusal == (403, "tenant_mismatch")
    assert gateway.agent().write(backend_ref={"tenant_id": "globex"}).refusal == (403, "tenant_mismatch")


@any_adapter
def test_the_tenant_header_can_be_renamed_and_required(start_gateway):
    gateway = start_gateway(adapter="memory", tenant_header="X-Org", require_tenant_header=True)
    assert gateway.agent().write().error["details"]["field"] == "X-Org"
    assert gateway.agent(headers={"X-Org": "acme"}).write().status == 200


def test_no_route_forgets_a_check(start_gateway, adapter, tmp_path):
    policy = tmp_path / "policy.cedar"
    policy.write_text('permit (principal, action, resource) unless { principal == Agent::"banned" };')
    sink = tmp_path / "audit.jsonl"
    options = {"api_key": "k", "policy": policy, "audit_log": sink, "max_unauthenticated_events": 1000}
    gateway = start_gateway(adapter=adapter, auth_mode="api_key", **options)
    admin, owner, acmes_key = gateway.admin(), gateway.agent(key="k"), gateway.key("admin")
    for endpoint in ENDPOINTS:
        # Our own routes are walked once on each database.
        is_elsewhere = endpoint.name.startswith("ext/") and adapter not in ("graph", "postgres")
        if is_elsewhere or (endpoint is NEIGHBORS and adapter != "graph"):
            continue
        key = "k" if "agent" in endpoint.roles else gateway.admin_key
        allowed, payload = gateway.agent(key=key), payload_for(endpoint, owner, admin)
        callers = {
            "no-key": (gateway.agent(), 401),
            "wrong-key": (gateway.agent(key="wrong"), 401),
            "other-tenant": (gateway.agent(key=key, tenant="globex", headers={"MGP-Tenant-Id": "acme"}), 403),
            "other-tenants-key": (gateway.agent(key=acmes_key, tenant="globex"), 403),
            "banned": (gateway.agent(key=key, name="banned"), 403),
            "allowed": (allowed, 200),
        }
        if endpoint.name == "ext/audit/key":
            del callers["banned"]  # A public key is not policy's to withhold.
        if endpoint.name == "ext/adopt":
            callers["allowed"] = (allowed, 501)  # A built-in adapter has nothing to adopt.
        for name, (caller, status) in callers.items():
            request_id = f"{endpoint.name} {name}"
            reply = caller.call(endpoint.name, request_id, **payload)
            if request_id == "write/batch banned":
                assert reply.data["results"][0]["error"]["code"] == "MGP_POLICY_DENIED"
            else:
                assert reply.status == status, request_id
            *steps, event = admin.events(request_id=request_id)
            assert not steps or (status == 200 and endpoint.name.startswith("ext/")), request_id
            assert event["decision"]["decision"] == ("allow" if status == 200 else "deny"), request_id
            only_reads = payload.get("dry_run") or {"apply", "with_total"} & {*endpoint.payload.model_fields}
            assert event["action"] in (endpoint.action, "read" if only_reads else None), request_id

        payload = payload_for(endpoint, owner, admin)
        stored = gateway.sql("SELECT * FROM catalog ORDER BY memory_id")
        sink.unlink()
        sink.mkdir()
        reply = allowed.call(endpoint.name, **payload)
        error = reply.data["results"][0]["error"] if endpoint.name == "write/batch" else reply.error
        assert (error["code"], error["details"]["backend"]) == ("MGP_BACKEND_ERROR", "audit log"), endpoint.name
        assert gateway.sql("SELECT * FROM catalog ORDER BY memory_id") == stored, endpoint.name
        sink.rmdir()


@any_adapter
def test_only_the_probes_and_the_docs_need_no_key(start_gateway):
    gateway = start_gateway(adapter="memory", auth_mode="bearer", bearer_token="t")
    paths = gateway.http.get("/openapi.json").json()["paths"]
    statuses = {path: gateway.http.request(method, path).status_code for path, (method,) in paths.items()}
    assert {path for path, status in statuses.items() if status != 401} == {"/healthz", "/readyz", "/version"}
    assert gateway.agent(headers={"Authorization": "Bearer t"}).write().status == 200


@any_adapter
def test_a_wrong_key_is_refused_even_where_none_is_needed(gateway):
    assert gateway.agent(key="typo").write().refusal == (401, "unauthenticated")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://pages.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "rebound.example:8080"}, 403),
        ({"Host": "localhost:8080", "Origin": "http://localhost:8080"}, 200),
        ({"Host": "[::1]:8080"}, 200),
    ],
)
@any_adapter
def test_web_pages_are_kept_out_when_there_is_no_authentication(start_gateway, headers, status):
    assert start_gateway(adapter="memory").agent(headers=headers).write().status == status
