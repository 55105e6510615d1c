"""Export gives each caller all that it may see, once, and nothing else."""

import json

from ..support.adapters import each_ledger, every_adapter
from .helpers import ids, statements, states

pytestmark = each_ledger


@every_adapter
def test_pages_come_in_the_order_of_creation_and_an_update_repeats_nothing(ana):
    written = [ana.write(f"fact {n}", memory_id=f"m{9 - n}").id for n in range(7)]
    seen = []
    for page in ana.pages("export", limit=2):
        seen += ids(page["memories"])
        ana.patch(written[0], confidence=len(seen) / 10)
    assert seen == written
    assert "next_token" not in ana.call("export", limit=7).data


def test_an_agent_gets_its_own_and_the_shared_and_an_admin_the_whole_tenant(gateway, ana, bo, admin):
    ana.write("own"), bo.write("private"), bo.write("shared", scope="org")
    gateway.agent(session_id="s1").write("bound", retention_policy="session_bound")
    gateway.agent(tenant="globex").write("foreign")
    assert statements(ana.exported()) == ["own", "shared"]
    assert statements(gateway.agent(session_id="s1").exported()) == ["own", "shared", "bound"]
    assert statements(admin.exported()) == ["own", "private", "shared", "bound"]


def test_the_filter_comes_before_the_limit(ana, bo):
    bo.load([bo.memory() for _ in range(120)])
    ana.load([ana.memory(backend_ref={"mgp_state": "revoked"}) for _ in range(120)])
    ana.write("the one")
    page = ana.call("export", limit=1).data
    assert (statements(page["memories"]), "next_token" in page) == (["the one"], False)


@every_adapter
def test_inactive_content_is_shown_only_to_those_who_may_have_it(gateway, ana, admin):
    for verb in ("expire", "revoke", "delete", "purge"):
        ana.end(verb, ana.write(f"text of {verb}", memory_id=verb).id)
    ana.write("text of ttl", memory_id="ttl", ttl_seconds=60)
    gateway.clock.advance(59)
    assert ids(ana.exported()) == ids(ana.synced()[0]) == ["ttl"]
    gateway.clock.advance(1)
    assert ana.exported() == admin.exported() == ana.synced()[0] == []
    blank = "semantic_fact metadata only"
    assert statements(ana.exported(include_inactive=True)) == ["text of expire", blank, blank, "text of ttl"]
    whole = admin.exported(include_inactive=True)
    assert statements(whole) == [f"text of {name}" for name in ("expire", "revoke", "delete", "ttl")]
    assert [state for _, state in states(whole)] == ["expired", "revoked", "deleted", "expired"]


def test_a_mask_holds_in_export_and_sync(ana):
    content = {"amount": 918273645, "keywords": ["918273645", "pay"]}
    evidence = [{"kind": "chat_message", "ref": "c", "excerpt": "918273645"}]
    for label in ("confidential", "restricted"):
        ana.write("earns 918273645", content=content, evidence=evidence, sensitivity=label)
    for memories in (ana.exported(), ana.synced()[0]):
        assert [memory["backend_ref"]["policy_view"] for memory in memories] == ["masked", "metadata_only"]
        assert "918273645" not in json.dumps(memories)


def test_policy_can_omit_a_memory_or_forbid_export(start_gateway, tmp_path):
    policy = tmp_path / "policy.cedar"
    policy.write_text("""permit (principal, action, resource);
        forbid (principal == Agent::"chatbot", action == Action::"export", resource);
        forbid (principal, action, resource is Memory)
          when { resource.sensitivity == "restricted" && context.requested_action == "read" };""")
    gateway = start_gateway(policy=policy)
    ana, chatbot = gateway.agent(), gateway.agent(name="chatbot")
    ana.write("hidden", sensitivity="restricted"), ana.write("shown")
    assert statements(ana.exported()) == statements(ana.synced()[0]) == ["shown"]
    for operation in ("export", "sync"):
        for mode in ("sync", "async"):
            assert chatbot.call(operation, execution_mode=mode).refusal == (403, "policy_denied")


def test_the_audit_log_says_who_exported_what(ana, admin):
    memory_id = ana.write(sensitivity="confidential").id
    ana.call("export", "x1")
    (entry,) = admin.entries(request_id="x1")
    assert (entry["event"]["target_memory_id"], entry["event"]["result_count"]) == ("__export__", 1)
    assert entry["disclosed"] == {memory_id: "masked"}
    assert entry in admin.entries(target_memory_id=memory_id)


def test_a_token_continues_only_what_it_came_from(gateway, ana, bo):
    ana.write(), ana.write()
    token = ana.call("export", limit=1).data["next_token"]
    refused = [
        bo.call("export", pagination_token=token),
        gateway.agent(tenant="globex").call("export", pagination_token=token),
        gateway.admin("ana").call("export", pagination_token=token),
        ana.call("sync", cursor=token),
        ana.call("export", pagination_token="x" + token),
    ]
    assert {reply.refusal for reply in refused} == {(400, "invalid_field")}


def test_the_longest_ids_can_be_paged_past(ana):
    written = [ana.write(memory_id=letter * 512).id for letter in "字é"]
    assert ids(ana.exported(limit=1)) == written
    assert ids(ana.synced(ana.call("sync", limit=1).data["cursor"])[0]) == written[1:]


def test_a_page_ends_early_once_it_is_large(start_gateway):
    ana = start_gateway(max_body_bytes=8 * 7000).agent()
    written = [ana.write("x" * 2000).id for _ in range(5)]
    assert [len(page["memories"]) for page in ana.pages("export")] == [3, 2]
    assert ids(ana.exported()) == written


def test_a_damaged_record_is_named_and_cannot_be_imported(start_gateway):
    gateway = start_gateway()
    ana = gateway.agent()
    ana.write("lost", memory_id="bad"), ana.write("kept")
    gateway.sql("UPDATE content_records SET body = '{}' WHERE memory_id = 'bad'")
    bad, kept = ana.exported()
    assert (bad["memory_id"], bad["backend_ref"]["memwarden:damaged"], statements([kept])) == ("bad", True, ["kept"])
    assert start_gateway().agent().load([bad]).refusal == (400, "redacted_view")


def test_only_an_admin_lists_the_tenants(gateway, ana, admin):
    ana.write(), ana.end("delete", ana.write().id), ana.end("purge", ana.write().id)
    gateway.agent(tenant="globex").write()
    listed = [tenant for page in admin.pages("ext/tenants", limit=1) for tenant in page["tenants"]]
    assert listed == [{"tenant_id": "acme", "memories": 2}, {"tenant_id": "globex", "memories": 1}]
    assert ana.call("ext/tenants").refusal == (403, "role_required")
