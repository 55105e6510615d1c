"""The explain route, and `memwarden policy`."""

import json

import pytest
from typer.testing import CliRunner

from memwarden import MGPClient, PolicyContextBuilder
from memwarden_gateway.cli import app
from memwarden_gateway.policy.cedar import DEFAULT_POLICY, CedarPolicy

from ..support.servers import eventually
from .test_shipped import EXAMPLES


@pytest.fixture
def adapter():
    return "sqlite"


def explain(asker, caller, question, **payload):
    context = {**caller.context, "requested_action": "read"}
    return asker.call("ext/policy/explain", question=question, caller=context, **payload)


def run(*arguments):
    return CliRunner().invoke(app, ["policy", *map(str, arguments)])


def test_an_explanation_is_the_decision_that_the_request_gets(ana, bo, admin):
    written = ana.write("a salary", sensitivity="confidential")
    ana.call("get", "real", memory_id=written.id)
    explained = explain(admin, ana, "view", memory_id=written.id)
    assert explained.data["decision"] == admin.events(request_id="real")[0]["decision"]
    (rule,) = explained.data["rules"]
    assert (rule["id"], rule["effect"]) == ("confidential-is-masked", "permit")
    assert "".join(DEFAULT_POLICY.splitlines(True)[rule["line"] - 1 :]).startswith(rule["text"])
    assert "salary" not in explained.text
    reaches = [explain(admin, caller, "view", memory_id=written.id).data["within_reach"] for caller in (ana, bo)]
    assert reaches == [True, False]
    assert explain(admin, ana, "purge", memory_id=written.id).data["decision"]["decision"] == "allow"
    assert ana.state(written.id) == "active"


def test_explain_refuses_what_it_must(gateway, ana, admin):
    elsewhere = gateway.agent(tenant="globex")
    assert explain(ana, ana, "view").refusal == ana.call("ext/policy/status").refusal == (403, "role_required")
    assert explain(admin, elsewhere, "view").refusal == (403, "tenant_mismatch")
    assert explain(admin, ana, "view", memory_id=elsewhere.write().id).status == 404
    for question, payload in (
        ("search", {"labels": {"scope": "org"}}),
        ("view", {"labels": {"scope": "org"}, "memory_id": ana.write().id}),
        ("view", {"findings": ["email"]}),
        ("dance", {}),
    ):
        assert explain(admin, ana, question, **payload).refusal == (400, "invalid_field")


def test_the_client_asks_about_an_imagined_memory(gateway):
    context = PolicyContextBuilder("assistant", subject_id="ana").build("read")
    with MGPClient(gateway.url, api_key=gateway.admin_key) as client:
        asked = {"question": "view", "caller": context, "labels": {"sensitivity": "restricted"}}
        assert client.explain_policy(context, asked).data.decision.return_mode == "metadata_only"
        assert client.get_policy_status(context).data.version == CedarPolicy().version


def test_the_command_answers_alike_offline_and_online(start_gateway, tmp_path):
    file = tmp_path / "policy.cedar"
    file.write_text((EXAMPLES / "review-low-trust.cedar").read_text())
    gateway = start_gateway(policy=file)
    online = ("--url", gateway.url, "--data-dir", gateway.data_dir)
    question = ("explain", "write", "--finding", "planted_instruction", "--context", "channel=web")
    answer = run(*question, *online).stdout
    assert answer == run(*question, "--policy", file).stdout
    assert answer.startswith("deny (review_required)")
    assert 'Line 3:\n@id("low-trust-is-not-written")' in answer
    assert run("status", *online).exit_code == 0
    file.write_text("permit")
    assert "line 1" in eventually(lambda: run("status", *online).stderr)
    assert "not reloaded" in run(*question, *online).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("view", "--label", "sensitivity=top"), "labels.sensitivity: is not one of public"),
        (("view", "--context", "zone=eu"), "caller.zone: is not a known field"),
        (("view", "--label", "scope"), "NAME=VALUE"),
        (("view", "--memory", "m"), "needs a running gateway"),
        (("export", "--label", "scope=org"), "no single memory"),
    ],
)
def test_the_command_names_a_bad_argument(arguments, message):
    result = run("explain", *arguments, "--policy", "strict")
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_check_gives_each_bad_rule_its_line(tmp_path):
    lines = [
        '// A comment; with "a quote',
        '@id("a;b") permit (principal, action, resource) when { context.channel != "//;" };',
        'forbid (principal, action, resource) when { context.zone == "eu" };',
        "",
        'forbid (principal, action == Action::"wirte",\nresource);',
        'forbid (principal, action, resource) when { context.findings.contains("emial") };',
        "forbid (principal action, resource);",
    ]
    (tmp_path / "bad.cedar").write_text("\n".join(lines), newline="\r\n", encoding="utf-8-sig")
    result = run("check", tmp_path / "bad.cedar", "--json")
    assert result.exit_code == 1
    expected = {3: "`zone`", 5: "wirte", 7: "'emial' is not a finding", 8: "unexpected token `action`"}
    for problem, (line, cause) in zip(json.loads(result.stdout)["problems"], expected.items(), strict=True):
        assert f"line {line}: " in problem
        assert cause in problem


def test_check_accepts_what_show_prints_and_notes_what_a_file_leaves_out(tmp_path):
    file, text = tmp_path / "mine.cedar", run("show").stdout
    file.write_text(text)
    assert run("check", file).stdout == f"{file} is valid: 10 rules, version {CedarPolicy().version}\n"
    file.write_text(text[: text.index('@id("administer")')] + "forbid (principal == ?principal, action, resource);")
    assert "denied: manage_keys, subject_access, erase, legal_hold." in run("check", file).stdout
    assert "is a template" in run("check", file).stdout
