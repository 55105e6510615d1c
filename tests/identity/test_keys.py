"""Making, listing and revoking keys."""

import asyncio
import json

import pytest

from memwarden import AsyncMGPClient, MGPClient, PolicyContextBuilder, PolicyDeniedError
from memwarden_gateway.governance.access import keyring
from memwarden_gateway.governance.core.reach import subject_hash
from memwarden_gateway.ledger.access import api_keys

from ..cli.conftest import at
from ..support.agents import in_parallel, user
from .conftest import finished, new_key


def listed(admin, **query):
    return [key for page in admin.pages("ext/keys/list", **query) for key in page["keys"]]


def test_a_secret_is_shown_once_and_kept_nowhere(start_locked, tmp_path):
    gateway = start_locked(audit_log=tmp_path / "audit.jsonl")
    admin = gateway.admin()
    key_id, secret = new_key(admin, name="support bot")
    assert gateway.agent(key=secret).write().status == 200
    assert gateway.agent(headers={"Authorization": f"Bearer {secret}"}).found("tea") == ["Ana likes tea"]
    assert admin.call("ext/keys/revoke", key_id=secret).refusal == (404, "not_found")
    (key,) = listed(admin)
    assert (key["key_id"], key["tenant_id"], key["created_by"]) == (key_id, "acme", "admin.key")
    assert (gateway.files_holding(secret[4:]), bool(gateway.files_holding(key_id))) == ([], True)
    assert secret[4:] not in (tmp_path / "audit.jsonl").read_text()
    gateway.restart()
    assert [gateway.agent(key=key).write().status for key in (secret, secret[:-1], key_id)] == [200, 401, 401]


def test_a_retry_makes_no_second_key(locked):
    replies = in_parallel(lambda _: locked.admin().call("ext/keys/create", "same", role="agent"), range(8))
    (key,) = listed(locked.admin())
    assert sorted(reply.status for reply in replies) == [200] + [409] * 7
    assert {reply.error["details"]["key_id"] for reply in replies if reply.status == 409} == {key["key_id"]}


def test_a_key_expires_at_the_exact_instant(locked):
    agent = locked.agent(key=locked.key("agent", expires_at=locked.clock.text(60)))
    locked.clock.advance(59.999999)
    assert agent.write().status == 200
    locked.clock.advance(0.000001)
    assert agent.write().refusal == (401, "unauthenticated")
    assert listed(locked.admin()) == []
    assert [key["status"] for key in listed(locked.admin(), include_inactive=True)] == ["expired"]


@pytest.mark.parametrize(
    "bad",
    [
        {"role": "root"},
        {"expires_at": "2029-01-01T00:00:00Z"},
        {"expires_at": "2031-01-01T00:00:00"},
        {"agent": ""},
        {"name": "x" * 513},
        {"requests_per_minute": 0},
        {"requests_per_minute": 10**30},
        {"tenant_id": "globex"},
    ],
    ids=str,
)
def test_a_bad_key_is_refused_by_field(start_gateway, bad):
    admin = start_gateway(adapter="memory").admin()
    reply = admin.call("ext/keys/create", **{"role": "agent", **bad})
    assert (reply.status, next(iter(bad)) in reply.error["message"], listed(admin)) == (400, True, [])


def test_a_tenants_admin_manages_only_that_tenant(locked):
    admin = locked.agent(key=locked.key("admin"), tenant=None)
    theirs, their_secret = new_key(locked.admin(tenant="globex"))
    ours = [new_key(admin)[0] for _ in range(3)]
    assert [key["key_id"] for key in listed(admin, limit=2)][1:] == ours
    assert admin.call("ext/keys/revoke", key_id=theirs).refusal == (404, "not_found")
    assert admin.call("ext/tenants").refusal == (403, "bound_to_tenant")
    assert locked.agent(key=their_secret, tenant="globex").write().status == 200


def test_a_key_cannot_have_more_than_its_creator(locked):
    own = {"agent": "assistant", "expires_at": locked.clock.text(60), "requests_per_minute": 100}
    admin = locked.agent(key=locked.key("admin", **own))
    for more in ({"agent": "other"}, {"expires_at": locked.clock.text(61)}, {"requests_per_minute": 101}):
        assert admin.call("ext/keys/create", role="agent", **more).refusal == (403, "exceeds_creator")
    assert admin.call("ext/keys/create", role="admin").data["key"].items() >= own.items()
    anas = locked.agent(key=locked.key("admin", subject="ana"))
    assert anas.call("ext/keys/create", role="agent", subject=user("ana")).refusal == (403, "bound_to_subject")


@pytest.mark.parametrize("adapter", ["sqlite", "file", "postgres"])
def test_revocation_stops_the_next_request_on_every_gateway(start_gateway, adapter, monkeypatch):
    # So that only the check in the commit can pass this test.
    monkeypatch.setattr(keyring, "_REMEMBERED_FOR_SECONDS", 3600)
    first = start_gateway(adapter=adapter, auth_mode="api_key")
    second = start_gateway(first.data_dir, adapter=adapter, auth_mode="api_key")
    key_id, secret = new_key(first.admin(), role="admin")
    agent = second.agent(key=secret)
    memory_id = agent.write().id
    task_id = agent.call("export", execution_mode="async").data["task"]["task_id"]
    assert len(finished(agent, task_id)["result"]["memories"]) == 1
    revoked = [first.admin().call("ext/keys/revoke", key_id=key_id).data["key"] for _ in range(2)]
    assert (revoked[0]["status"], revoked[0]) == ("revoked", revoked[1])
    replies = [
        agent.get(memory_id),
        agent.get("absent"),
        agent.write("late"),
        agent.call("search", query="tea"),
        agent.call("write/batch", items=[{"memory": agent.memory("late")}]),
        agent.call("ext/keys/create", role="admin"),
        agent.task("get", task_id),
    ]
    assert {reply.refusal for reply in replies} == {(401, "unauthenticated")}
    assert [memory["memory_id"] for memory in first.admin().exported()] == [memory_id]
    assert sum(entry["role"] == "none" for entry in first.admin().entries()) == len(replies)


@pytest.mark.parametrize("ending", ["revoked", "expired"])
def test_a_task_stops_with_its_key(locked, ending):
    admin = locked.admin()
    key_id, secret = new_key(admin, expires_at=locked.clock.text(60))
    agent = locked.agent(key=secret)
    task_id = agent.load([agent.memory()], execution_mode="async").data["task"]["task_id"]
    admin.call("ext/keys/revoke", key_id=key_id) if ending == "revoked" else locked.clock.advance(60)
    task = finished(admin, task_id)
    assert (task["status"], task["error"]["details"]["reason"], admin.exported()) == ("failed", "unauthenticated", [])
    assert locked.sql("SELECT count(*) FROM content_records") == [(0,)]


@pytest.mark.parametrize("adapter", ["sqlite", "postgres"])
def test_erasing_a_subject_revokes_and_blanks_its_keys(gateway):
    secrets = [gateway.key("agent", subject=name, name=f"{name}'s phone") for name in ("zanele", "bo")]
    ledger = gateway.gateway.services.ledger
    hashed = subject_hash(ledger.hasher, "acme", "user", "zanele")
    assert gateway.run(ledger.keep_books(lambda session: api_keys.erase_subject(session, "acme", hashed, 1))) == 1
    assert gateway.agent("zanele", key=secrets[0]).write().status == 401
    assert gateway.agent("bo", key=secrets[1]).write().status == 200
    assert "zanele" not in str(gateway.sql("SELECT * FROM api_keys")) + json.dumps(gateway.admin().entries())


def test_the_sdk(locked):
    caller = PolicyContextBuilder("console", subject_id="me", tenant_id="acme")

    async def listing():
        async with AsyncMGPClient(locked.url, api_key=locked.admin_key) as client:
            return (await client.list_keys(caller.build("read"))).data.keys

    with MGPClient(locked.url, api_key=locked.admin_key) as admin:
        created = admin.create_key(caller.build("write"), {"role": "agent", "agent": "bot"}).data
        assert (asyncio.run(listing()), created.secret in repr(created)) == ([created.key], False)
        with MGPClient(locked.url, api_key=created.secret) as client:
            memory = client.bind(agent="bot", subject="ana")
            memory.remember("Ana likes tea")
            admin.revoke_key(caller.build("revoke"), created.key.key_id, reason="rotated")
            with pytest.raises(PolicyDeniedError, match="revoked"):
                memory.recall("tea")


def test_the_commands(locked, cli):
    where = (*at(locked), "--tenant", "acme")
    made = cli("keys", "create", "--subject", "ana", "--name", "[red]\x1b[2J", "--expires", "9999d", *where)
    secret = made.stdout.strip()
    as_ana = ("--url", locked.url, "--api-key", secret, "--subject", "ana")
    assert cli("remember", "Ana likes tea", *as_ana).exit_code == 0
    (key,) = json.loads(cli("keys", "list", "--json", *where).stdout)
    assert (key["subject"], key["key_id"] in made.stderr, "expires_at" in key) == (user("ana"), True, True)
    assert "[red]\\x1b[2J" in cli("keys", "list", *where).stdout
    assert cli("keys", "revoke", key["key_id"], *where).stdout == f"Revoked {key['key_id']}\n"
    assert "revoked" in cli("recall", "tea", *as_ana).stderr
    for bad in (("--subject", ""), ("--expires", "soon"), ("--expires", "9" * 30 + "d"), ("--role", "root")):
        refused = cli("keys", "create", *bad, *where)
        assert (refused.exit_code > 0, refused.stdout, refused.stderr.count("\n")) == (True, "", 1)
    assert cli("keys", "list", *where).stdout == "This tenant has no active keys.\n"
    assert "revoked" in cli("keys", "list", "--all", *where).stdout
