"""Walks every route against every role. A new route fails here until it has a row in the table."""

from typing import get_args
from uuid import uuid4

import pytest

from memwarden.protocol._endpoint import Role
from memwarden.protocol._endpoints import TASK_ENDPOINTS

from ..support.routes import ROUTES, call, payload_for
from .conftest import new_key

ROLES = get_args(Role)
USERS = {"agent", "reviewer", "admin"}
OVERSEERS = {"reviewer", "admin"}
INSPECTORS = {"auditor", "admin"}
ADMIN = {"admin"}

# Which of a tenant's keys may call each route.
PERMISSIONS = {
    **dict.fromkeys(["write", "write/batch", "search", "get", "update", "expire", "revoke", "delete", "purge"], USERS),
    **dict.fromkeys(["export", "import", "sync", "tasks/get", "tasks/cancel", "ext/graph/neighbors"], USERS),
    **dict.fromkeys(["audit/query", "ext/audit/tail", "ext/audit/key"], frozenset(ROLES)),
    **dict.fromkeys(["ext/audit/checkpoint", "ext/audit/export", "ext/retention/due"], INSPECTORS),
    "ext/retention/sweep": ADMIN,
    **dict.fromkeys(["ext/overview", "ext/audit/verify"], OVERSEERS | INSPECTORS),
    **dict.fromkeys(["ext/upkeep", "ext/map"], OVERSEERS),
    **dict.fromkeys(["ext/tenants", "ext/adopt", "ext/doctor"], frozenset()),
    **dict.fromkeys(["ext/keys/create", "ext/keys/list", "ext/keys/revoke"], ADMIN),
    **dict.fromkeys(["ext/policy/explain", "ext/policy/status"], OVERSEERS),
    **dict.fromkeys(["ext/review/submit", "ext/review/get"], USERS),
    **dict.fromkeys(["ext/review/list", "ext/review/approve", "ext/review/reject"], OVERSEERS),
    **dict.fromkeys(["ext/search", "ext/history", "ext/lineage"], USERS),
    **dict.fromkeys(["ext/find", "ext/pin", "ext/merge", "ext/consolidate", "ext/expire/matching"], USERS),
    **dict.fromkeys(["ext/purge/withdrawn", "ext/procedure/step", "ext/procedure/replay"], USERS),
    **dict.fromkeys(["ext/rollback", "ext/edit", "ext/reinstate"], OVERSEERS),
    **dict.fromkeys(["ext/recover", "ext/recover/list", "ext/recover/get", "ext/recover/undo"], OVERSEERS),
    **dict.fromkeys(["ext/subject/export", "ext/subject/erase"], ADMIN),
    **dict.fromkeys(["ext/hold/place", "ext/hold/list", "ext/hold/release"], ADMIN),
}
# What the default policy denies, and another may permit.
LEFT_TO_POLICY = {"ext/rollback": {"agent"}}


@pytest.fixture
def start_walked(start_locked, tmp_path):
    """With `permits_all`, whatever is refused is refused by structure."""

    def start(*, permits_all):
        policy = tmp_path / "permit-all.cedar"
        policy.write_text("permit (principal, action, resource);")
        return start_locked(adapter="graph", policy=policy if permits_all else None, max_unauthenticated_events=1000)

    return start


def outcome(reply):
    """A batch of one is as good as its item."""
    if reply.status == 200 and [item.get("status") for item in reply.data.get("results", [])] == ["error"]:
        return 403
    return reply.status


@pytest.mark.parametrize("permits_all", [False, True])
def test_every_route_against_every_role(start_walked, permits_all):
    gateway = start_walked(permits_all=permits_all)
    admin, writer = gateway.admin(), gateway.agent(key=gateway.key("agent"))
    callers = {role: gateway.agent(key=gateway.key(role)) for role in ROLES}
    allowed = {endpoint.name: set() for endpoint in ROUTES}
    for endpoint in ROUTES:
        for role, caller in callers.items():
            # An agent reads only its own reviews, and all but an admin only their own tasks.
            owner = caller if role == "agent" or (role == "reviewer" and endpoint in TASK_ENDPOINTS) else writer
            request_id = uuid4().hex
            reply = call(caller, endpoint, payload_for(endpoint, owner, admin), request_id)
            assert outcome(reply) in (200, 403), (endpoint.name, role, reply.body)
            decisions = {event["decision"]["decision"] == "deny" for event in admin.events(request_id=request_id)}
            assert decisions == {outcome(reply) == 403}, (endpoint.name, role)
            assert role != "auditor" or "walrus" not in reply.text, endpoint.name
            if outcome(reply) == 200:
                allowed[endpoint.name].add(role)
    more = LEFT_TO_POLICY if permits_all else {}
    assert allowed == {name: roles | more.get(name, set()) for name, roles in PERMISSIONS.items()}


def test_no_route_lets_a_key_claim_more_than_it_has(start_walked):
    gateway = start_walked(permits_all=True)
    ours, theirs = gateway.admin(), gateway.admin(tenant="globex")
    their_agent = gateway.agent(key=gateway.key("agent", "globex"), tenant="globex")
    key, (revoked_id, revoked) = gateway.key("admin", agent="assistant"), new_key(ours, role="admin")
    ours.call("ext/keys/revoke", key_id=revoked_id)
    for endpoint in ROUTES:
        payload = payload_for(endpoint, their_agent, theirs)
        claims = [
            (gateway.agent(key=key, tenant="globex", headers={"MGP-Tenant-Id": "globex"}), (403, "tenant_mismatch")),
            (gateway.agent(key=revoked, tenant="globex"), (401, "unauthenticated")),
        ]
        if endpoint not in TASK_ENDPOINTS:
            claims.append((gateway.agent(key=key, tenant="globex"), (403, "tenant_mismatch")))
            claims.append((gateway.agent(key=key, name="operator"), (403, "agent_mismatch")))
        request_id = uuid4().hex
        for caller, refusal in claims:
            assert call(caller, endpoint, payload, request_id).refusal == refusal, endpoint.name
        assert [len(admin.events(request_id=request_id)) for admin in (ours, theirs)] == [len(claims), 0], endpoint.name
        if any(name.endswith("_id") for name in payload):
            reply = call(gateway.agent(key=key), endpoint, payload, uuid4().hex)
            assert reply.status == 404, endpoint.name


def test_no_route_lets_a_subjects_key_reach_another_subject(start_walked):
    gateway = start_walked(permits_all=True)
    admin, other = gateway.admin(), gateway.agent("zanele", key=gateway.key("agent"))
    callers = [gateway.agent("ana", key=gateway.key(role, subject="ana")) for role in ROLES]
    tables = ("catalog", "reviews", "api_keys", "legal_holds")
    for endpoint in ROUTES:
        payload = payload_for(endpoint, other, admin)
        before = [gateway.sql(f"SELECT * FROM {table}") for table in tables]
        for caller in callers:
            reply = call(caller, endpoint, payload, uuid4().hex)
            assert outcome(reply) in (200, 403, 404), (endpoint.name, reply.body)
            assert "zanele" not in reply.text, endpoint.name
        assert [gateway.sql(f"SELECT * FROM {table}") for table in tables] == before, endpoint.name
    assert callers[-1].call("ext/subject/export", subject=callers[-1].subject).status == 200
