"""What a remote model is sent."""

import pytest

from memwarden.protocol import AccessDecision
from memwarden_gateway.policy.cedar import DEFAULT_POLICY

from ..support.published import ROOT
from ..support.servers import eventually
from .helpers import failures, indexed, owed

LABELS = ("public", "internal", "confidential", "restricted")
EXAMPLES = ROOT / "examples" / "policies"


class AllowsAll:
    version = "1"

    def decide(self, request):
        return AccessDecision(decision="allow", reason_code="allowed", applied_rules=[], return_mode="raw")


class AllowsSending(AllowsAll):
    decides_remote_embedding = True


def write_each_label(agent):
    agent.write_many([agent.memory(label, memory_id=label, sensitivity=label) for label in LABELS])


def settle(gateway):
    """Waits until the indexer has passed everything."""
    passed = "SELECT count(*) FROM catalog WHERE sequence > (SELECT coalesce(max(sequence), 0) FROM vector_progress)"
    eventually(lambda: gateway.sql(passed) == [(0,)])


@pytest.mark.parametrize("policy", [None, "strict"])
def test_the_shipped_policies_send_only_what_an_agent_sees_raw(start_remote, endpoint, policy):
    gateway = start_remote(adapter="memory", policy=policy)
    write_each_label(gateway.admin("ana"))
    assert failures(gateway.admin("ana"), "query") == []
    settle(gateway)
    assert set(endpoint.texts) == {"public", "internal", "query"}
    assert (indexed(gateway), owed(gateway)) == ({"public", "internal"}, 0)


def test_a_first_index_sends_nothing_hidden_held_or_withdrawn(start_gateway, start_remote, endpoint):
    before = start_gateway(policy=EXAMPLES / "review-low-trust.cedar")
    ana = before.agent()
    write_each_label(ana)
    ana.end("revoke", ana.write("revoked").id)
    ana.end("delete", ana.write("deleted").id)
    ana.patch(ana.write("earlier").id, content={"statement": "later"})
    assert ana.write("held", source={"kind": "tool", "ref": "t"}).data["resolution"] == "pending_review"
    before.stop()
    before.is_tampered = True
    settle(start_remote(before.data_dir))
    assert sorted(endpoint.texts) == ["internal", "later", "public"]


def test_a_held_or_refused_write_is_not_sent(start_remote, endpoint, no_indexer):
    gateway = start_remote(adapter="memory", policy=EXAMPLES / "review-low-trust.cedar")
    ana, bo = gateway.agent(), gateway.agent("bo")
    taken = ana.write("first").id
    held = ana.write("held tea", source={"kind": "tool", "ref": "t"})
    assert bo.write("over another's id", memory_id=taken).status in (403, 409)
    assert bo.write("about another", subject=ana.subject).status == 403
    assert ana.load([ana.memory("beside a bad one"), bo.memory("bad")]).status == 403
    assert ana.load([ana.memory("imported as revoked", backend_ref={"mgp_state": "revoked"})]).status == 200
    assert ana.patch(taken, content={"statement": "made secret"}, sensitivity="restricted").status == 200
    assert (endpoint.texts, indexed(gateway)) == (["first"], set())
    gateway.admin(name="desk").call("ext/review/approve", review_id=held.memory["backend_ref"]["memwarden:review_id"])
    assert ana.found("chai") == ["held tea"]


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"policy": "permit (principal, action, resource);"}, ()),
        ({"policy": DEFAULT_POLICY.partition('@id("ordinary-is-embedded")')[0]}, ()),
        ({"policy_hook": f"{__name__}:AllowsAll"}, ()),
        ({"policy_hook": f"{__name__}:AllowsSending"}, LABELS),
    ],
)
def test_a_policy_that_never_heard_of_it_sends_nothing(start_remote, endpoint, tmp_path, given, sent):
    if "policy" in given:
        (tmp_path / "policy.cedar").write_text(given["policy"])
        given = {"policy": tmp_path / "policy.cedar"}
    gateway = start_remote(adapter="memory", **given)
    write_each_label(gateway.agent())
    settle(gateway)
    assert set(endpoint.texts) == set(sent)


def test_what_a_new_policy_allows_is_indexed(start_remote, tmp_path):
    (file := tmp_path / "policy.cedar").write_text(DEFAULT_POLICY)
    gateway = start_remote(adapter="memory", policy=file)
    write_each_label(gateway.agent())
    settle(gateway)
    rule = 'permit (principal, action == Action::"embed_remotely", resource) when { resource.sensitivity like "c*" };'
    file.write_text(rule + DEFAULT_POLICY)
    eventually(lambda: indexed(gateway) == {"public", "internal", "confidential"})


def test_the_data_zones_example_keeps_text_in_its_zone(start_remote, endpoint):
    gateway = start_remote(adapter="memory", policy=EXAMPLES / "data-zones.cedar")
    write_each_label(gateway.agent(tenant="eu-acme", data_zone="eu"))
    settle(gateway)
    assert endpoint.texts == ["public"]
