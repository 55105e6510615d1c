"""The policy hook and the four return modes."""

import re

import pytest

from memwarden.protocol import AccessDecision
from memwarden_gateway.policy.cedar import DEFAULT_POLICY, CedarPolicy, InvalidPolicy

from ..support.adapters import any_adapter, each_ledger, every_adapter
from ..support.agents import user
from ..support.published import ROOT

pytestmark = any_adapter

# The decimal point keeps the figure from turning up by chance in a random id.
SALARY = {
    "content": {"fact_value": 91234.5, "keywords": ["salary", "91234.5"], "summary": "On 91234.5", "n": [{"ok": True}]},
    "evidence": [{"kind": "document_excerpt", "ref": "slip-91234.5", "excerpt": "Pay: 91234.5"}],
    "evidence_refs": ["slip-91234.5"],
    "extensions": {"hr:pay": 91234.5},
    "backend_ref": {"note": "91234.5"},
}


@pytest.fixture
def gateway_with_rule(start_gateway, adapter, tmp_path):
    def start(rule):
        (tmp_path / "policy.cedar").write_text(DEFAULT_POLICY + rule)
        return start_gateway(adapter=adapter, policy=tmp_path / "policy.cedar")

    return start


def test_the_permission_table(ana, admin):
    table = {}
    for label in (None, "public", "internal", "confidential", "restricted"):
        memory_id = ana.write(**({"sensitivity": label} if label else {})).id
        table[label] = (ana.get(memory_id).data["return_mode"], admin.get(memory_id).data["return_mode"])
    assert table == {
        None: ("raw", "raw"),
        "public": ("raw", "raw"),
        "internal": ("raw", "raw"),
        "confidential": ("masked", "raw"),
        "restricted": ("metadata_only", "raw"),
    }


@pytest.mark.parametrize("label", ["confidential", "restricted"])
@every_adapter
def test_a_hidden_figure_is_in_no_field_of_any_reply(gateway, ana, label):
    memory = ana.memory("Ana's salary is 91234.5", memory_id="pay", sensitivity=label, **SALARY)
    hint = {"dedupe_key": "pay"}
    replies = [
        ana.call("write", "r1", memory=memory, merge_hint={"strategy": "create", **hint}),
        ana.call("write", "r1", memory=memory, merge_hint={"strategy": "create", **hint}),
        ana.get("pay"),
        ana.call("search", query="salary"),
        ana.propose("salary?", {"strategy": "dedupe", **hint}, sensitivity="public"),
        ana.propose("salary?", {"strategy": "merge", **hint}, sensitivity="public"),
        ana.propose("salary?", {"strategy": "create", **hint}),
        ana.call("write/batch", items=[{"candidate": ana.candidate(merge_hint={"strategy": "reinforce", **hint})}]),
        ana.patch("pay", confidence=0.5),
        ana.patch("pay", type="preference", content={"preference": 7}),
    ]
    assert [reply.status for reply in replies] == [200] * 6 + [409, 200, 200, 400]
    assert [reply.text for reply in replies if "91234.5" in reply.text] == []
    (result,) = ana.results("91234.5")
    assert (result["matched_terms"], "91234.5" in str(result)) == ([], False)
    assert "91234.5" in gateway.admin().get("pay").text


def test_a_masked_view_keeps_the_keys(ana):
    view = ana.write("secret", sensitivity="confidential", **SALARY).data
    assert view["memory"]["content"] == {
        "statement": "***",
        "fact_value": "***",
        "keywords": ["***"],
        "summary": "***",
        "n": [{"ok": "***"}],
    }
    assert (view["consumable_text"], view["memory"]["backend_ref"]["policy_view"]) == ("***", "masked")
    dated = ana.write(type="relationship", sensitivity="confidential", content={"valid_from": "2020-01-01T00:00:00Z"})
    assert dated.memory["content"] == {"statement": "***"}


def test_a_metadata_only_result(ana):
    ana.write(sensitivity="restricted", **SALARY)
    (result,) = ana.results("tea")
    assert result["memory"]["content"] == {"statement": "semantic_fact metadata only"}
    assert (result["memory"]["evidence"], result["memory"]["evidence_refs"]) == ([], [])
    assert result["explanation"] == "Result metadata only due to policy."


def test_a_redacted_view_cannot_be_written_over_the_real_text(ana, admin):
    masked = ana.write(sensitivity="confidential").memory
    assert ana.call("write", memory=masked, merge_hint={"strategy": "upsert"}).status == 400
    assert ana.patch(masked["memory_id"], **masked).status == 400
    assert admin.get(masked["memory_id"]).data["consumable_text"] == "Ana likes tea"


@pytest.mark.parametrize("strategy", ["upsert", "merge", "dedupe", "reinforce"])
@pytest.mark.parametrize("labels", [("confidential", "public"), ("public", "confidential")])
def test_a_merge_keeps_the_higher_label(ana, strategy, labels):
    replies = [ana.propose(hint={"strategy": strategy}, sensitivity=label) for label in labels]
    assert ana.get(replies[0].id).memory["sensitivity"] == "confidential"


@each_ledger
def test_an_admin_can_lower_a_label_and_search_any_subject(ana, admin):
    memory_id = ana.write(sensitivity="restricted").id
    assert admin.found("tea", subject=user("ana")) == ["Ana likes tea"]
    admin.patch(memory_id, sensitivity="internal")
    assert ana.found("tea") == ["Ana likes tea"]


def test_the_summary_view(gateway_with_rule):
    ana = gateway_with_rule('permit (principal, action == Action::"view_summary", resource);').agent()
    ana.write("Ana's salary is 91234.5", sensitivity="confidential", content={"summary": "Ana's pay"})
    (result,) = ana.results("salary 91234.5 pay")
    assert (result["return_mode"], result["consumable_text"], result["matched_terms"]) == (
        "summary",
        "Ana's pay",
        ["pay"],
    )
    assert (result["redaction_info"]["summary_generated"], "91234.5" in str(result)) == (True, False)
    assert ana.write("No summary", sensitivity="confidential").data["return_mode"] == "metadata_only"


@every_adapter
def test_a_denied_view_is_left_out_before_the_limit(gateway_with_rule):
    rule = """@id("eu-only") forbid (principal, action, resource is Memory)
        when { resource.source_kind == "human" && context.data_zone != "eu" };"""
    gateway = gateway_with_rule(rule)
    inside, outside = gateway.agent(data_zone="eu"), gateway.agent(data_zone="us")
    outside.write("tea among many other words")
    ids = inside.write_many([inside.memory("tea", source={"kind": "human", "ref": "call"}) for _ in range(30)])
    assert (inside.found("tea", limit=1), outside.found("tea", limit=1)) == (["tea"], ["tea among many other words"])
    assert outside.get(ids[0]).error["details"] == {"reason": "policy_denied", "applied_rules": ["eu-only"]}
    # Judged on the memory that it would replace, too.
    assert outside.write("mine", {"strategy": "upsert"}, memory_id=ids[0]).status == 403


def test_a_rule_that_fails_to_evaluate_denies(gateway_with_rule):
    gateway = gateway_with_rule("forbid (principal, action, resource) when { 9223372036854775807 + 1 > 0 };")
    assert gateway.agent().write().refusal == (403, "policy_error")


def test_a_python_hook_decides_and_its_failure_denies(start_gateway, adapter):
    class Hook:
        version = "hook-1"

        def decide(self, request):
            assert request.question != "purge"
            mode = "masked" if request.question == "view" else "raw"
            return AccessDecision(decision="allow", reason_code="mine", applied_rules=[], return_mode=mode)

    gateway = start_gateway(adapter=adapter, hook=Hook())
    written = gateway.agent().write()
    assert written.data["consumable_text"] == "***"
    assert gateway.agent().end("purge", written.id).refusal == (403, "policy_error")
    assert gateway.agent("bo").get(written.id).status == 403
    assert {entry["policy_version"] for entry in gateway.admin().entries()} == {"hook-1"}


@every_adapter
def test_a_restricted_memory_that_policy_omits_does_not_move_anothers_score(gateway_with_rule):
    rule = """forbid (principal, action, resource is Memory)
        when { resource.sensitivity == "restricted" && context.requested_action == "search" };"""
    ana = gateway_with_rule(rule).agent()
    ana.write_many([ana.memory("green tea"), ana.memory("black coffee")])
    before = [result["score"] for result in ana.results("tea")]
    ana.write("secret tea", sensitivity="restricted")
    assert [result["score"] for result in ana.results("tea")] == before


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (DEFAULT_POLICY + 'forbid (principal, action, resource == Memory::"locked");', "by id"),
        ("// permit", "no permit"),
    ],
    ids=["names a memory", "empty"],
)
def test_a_policy_that_cannot_do_what_was_meant_is_refused(policy, cause):
    with pytest.raises(InvalidPolicy, match=cause):
        CedarPolicy(policy)


def test_the_documented_rules_load_and_apply(gateway_with_rule):
    (rules,) = re.findall(r"```cedar(.*?)```", (ROOT / "docs" / "policy.md").read_text(), re.DOTALL)
    gateway = gateway_with_rule(rules)
    written = gateway.agent(consent_basis="contract").write()
    for refused in (gateway.agent().write(), gateway.agent().patch(written.id, confidence=1)):
        assert "forbidden by consent" in refused.error["message"]
