"""Policy files that change under a running gateway, files of the first release, and Python hooks."""

import asyncio
import sys
from pathlib import Path

import pytest

from memwarden.protocol import AccessDecision
from memwarden_gateway.policy.cedar import DEFAULT_POLICY, CedarPolicy
from memwarden_gateway.policy.loading import open_policy
from memwarden_gateway.policy.reloading import PolicyFile
from memwarden_gateway.settings import SettingsError, load_settings

from ..support.servers import eventually

FROZEN = DEFAULT_POLICY + '@id("frozen") forbid (principal, action == Action::"write", resource);\n'
DEFAULT_VERSION, FROZEN_VERSION = CedarPolicy().version, CedarPolicy(FROZEN).version


@pytest.fixture
def file(tmp_path):
    (tmp_path / "policy.cedar").write_text(DEFAULT_POLICY)
    return tmp_path / "policy.cedar"


def status(gateway):
    return gateway.admin().call("ext/policy/status").data


def test_a_change_applies_without_a_restart_and_each_event_names_its_version(start_gateway, file):
    gateway = start_gateway(policy=file)
    assert gateway.agent().write().status == 200
    file.with_suffix(".new").write_text(FROZEN)
    file.with_suffix(".new").replace(file)
    eventually(lambda: status(gateway) == {"version": FROZEN_VERSION})
    assert gateway.agent().write().status == 403
    versions = [entry["policy_version"] for entry in gateway.admin().entries(action="write")]
    assert versions == [DEFAULT_VERSION, FROZEN_VERSION]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.write_text(FROZEN[:-20]), f"line {DEFAULT_POLICY.count(chr(10)) + 1}: "),
        (lambda file: file.write_text(""), "no permit"),
        (lambda file: file.write_text(FROZEN, "utf-16"), "not UTF-8"),
        (Path.unlink, "Cannot read"),
    ],
    ids=["cut short", "empty", "encoding", "deleted"],
)
def test_a_broken_file_keeps_the_old_policy_until_it_is_mended(file, damage, cause):
    policy = PolicyFile(file)
    damage(file)
    policy.look(), policy.look()
    assert (policy.version, cause in policy.problem) == (DEFAULT_VERSION, True)
    file.write_text(FROZEN)
    policy.look(), policy.look()
    assert (policy.version, policy.problem) == (FROZEN_VERSION, None)


def test_the_valid_first_half_of_a_file_being_written_is_never_in_force(file):
    file.write_text(FROZEN)
    policy = PolicyFile(file)
    for text in (DEFAULT_POLICY, FROZEN):
        file.write_text(text)
        policy.look()
        assert policy.version == FROZEN_VERSION


def test_a_swapped_symlink_is_followed(file, tmp_path):
    link, other, swap = (tmp_path / name for name in ("link", "other", "swap"))
    link.symlink_to(file)
    policy = PolicyFile(link)
    other.write_text(FROZEN)
    swap.symlink_to(other)
    swap.replace(link)
    policy.look(), policy.look()
    assert policy.version == FROZEN_VERSION


def test_a_reload_in_the_middle_of_a_request_does_not_judge_it(start_gateway, file):
    gateway = start_gateway(policy=file)
    source = gateway.gateway.services.policy
    first, decide = source.current(), source.current().decide

    def decide_then_reload(request):
        source._policy = CedarPolicy(FROZEN)
        return decide(request)

    first.decide, ana = decide_then_reload, gateway.agent()
    assert ana.load([ana.memory(), ana.memory()]).data["written_count"] == 2
    assert [entry["policy_version"] for entry in gateway.admin().entries(action="write")] == [DEFAULT_VERSION]
    assert ana.write().status == 403


def test_every_worker_reloads_and_says_why_it_cannot(start_process, file):
    gateway = start_process("--workers", "2", "--policy", file)
    gateway.http.headers["Connection"] = "close"

    def logged(words):
        return [line for line in list(gateway.log) if words in line]

    file.write_text(FROZEN)
    eventually(lambda: len(logged("the policy was reloaded")) == 2)
    file.write_text(FROZEN + "forbid (")
    eventually(lambda: len(logged("unexpected end of input")) == 2)
    assert status(gateway)["problem"].startswith(f"{file} is not a valid policy")
    assert {gateway.agent().write().status for _ in range(10)} == {403}


def test_a_file_that_knows_only_the_first_actions_decides_as_it_did(start_gateway, file):
    file.write_text("""permit (principal, action, resource);
        @id("propose") forbid (principal, action, resource)
        unless { action in [Action::"search", Action::"export", Action::"read_audit"] || resource.scope == "user" };""")
    gateway = start_gateway(policy=file)
    assert gateway.agent().write().data["resolution"] == "created"
    assert gateway.agent().write(scope="org").refusal == (403, "policy_denied")
    assert gateway.agent().found("tea") == ["Ana likes tea"]
    assert gateway.admin().call("ext/policy/status").refusal == (403, "policy_error")


HOOKS = """
from memwarden.protocol import AccessDecision
from memwarden_gateway.policy import CedarPolicy

class NoEmail:
    version = "no-email-1"
    default = CedarPolicy()

    def decide(self, request):
        if request.question == "write" and "email" in request.findings:
            return AccessDecision(decision="deny", reason_code="email", applied_rules=[], return_mode="metadata_only")
        return self.default.decide(request)

answer = None
def echo(request):
    return answer() if request.question == "write" else NoEmail.default.decide(request)

async def slow(request): ...
def needy(request, more): ...
"""


@pytest.fixture
def hooks(tmp_path, monkeypatch):
    (tmp_path / "house_rules.py").write_text(HOOKS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    sys.modules.pop("house_rules", None)


def test_a_hook_is_named_by_import_path(start_gateway, hooks):
    gateway = start_gateway(policy_hook="house_rules:NoEmail")
    assert gateway.agent().write().status == 200
    assert gateway.agent().write("Mail ana@example.org").refusal == (403, "email")
    assert {entry["policy_version"] for entry in gateway.admin().entries()} == {"no-email-1"}


def test_a_hook_that_raises_or_answers_nonsense_denies(start_gateway, hooks):
    gateway = start_gateway(policy_hook="house_rules:echo")
    fields = {"reason_code": "mine", "applied_rules": [], "return_mode": "raw"}
    for answer in (
        lambda: None,
        lambda: True,
        lambda: 1 / 0,
        sys.exit,
        lambda: AccessDecision.model_construct(decision="DENY", **fields),
        lambda: AccessDecision(decision="redact", **fields),
    ):
        sys.modules["house_rules"].answer = answer
        assert gateway.agent().write().refusal == (403, "policy_error")
    assert status(gateway) == {"version": "python:house_rules:echo"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"policy_hook": "house_rules"}, "such as my_package.policy:hook"),
        ({"policy_hook": "absent:hook"}, "No module named 'absent'"),
        ({"policy_hook": "house_rules:absent"}, "no attribute 'absent'"),
        ({"policy_hook": "house_rules:answer"}, "neither a function nor"),
        ({"policy_hook": "house_rules:slow"}, "is async"),
        ({"policy_hook": "house_rules:needy"}, "one argument"),
        ({"policy_hook": "house_rules:echo", "policy": "strict"}, "not both"),
        ({"policy": "stricter"}, "Cannot read stricter"),
    ],
)
def test_a_policy_that_cannot_be_used_stops_the_start(hooks, flags, message):
    async def start():
        async with open_policy(load_settings(flags, {})):
            pass

    with pytest.raises(SettingsError, match=message):
        asyncio.run(start())
