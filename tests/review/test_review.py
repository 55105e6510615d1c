"""A held request changes nothing until somebody else approves it, and then does exactly what was shown."""

import json

import pytest
from typer.testing import CliRunner

from memwarden import MGPClient, PolicyContextBuilder
from memwarden_gateway.cli import app
from memwarden_gateway.policy.cedar import DEFAULT_POLICY

from ..policy.credentials import github_token
from ..support.agents import in_parallel, user
from ..support.servers import eventually

POLICY = """
@id("intern") forbid (principal == Agent::"intern",
  action in [Action::"write", Action::"update", Action::"expire", Action::"delete", Action::"purge"], resource);
permit (principal == Agent::"intern", action == Action::"propose", resource);
"""


@pytest.fixture
def start(start_gateway, tmp_path):
    (tmp_path / "policy.cedar").write_text(DEFAULT_POLICY + POLICY)
    return lambda **settings: start_gateway(policy=tmp_path / "policy.cedar", **settings)


@pytest.fixture
def gateway(start):
    return start()


@pytest.fixture
def intern(gateway):
    return gateway.agent(name="intern", session_id="s1")


def held(reply):
    if reply.status == 409:
        return reply.error["details"]["review_id"]
    assert reply.data["resolution"] == "pending_review"
    return reply.memory["backend_ref"]["memwarden:review_id"]


def review(caller, verb, review_id, **payload):
    return caller.call(f"ext/review/{verb}", review_id=review_id, **payload)


def pending(caller, **query):
    return [each["review_id"] for page in caller.pages("ext/review/list", **query) for each in page["reviews"]]


def test_held_content_is_nowhere_until_it_is_approved(start, adapter):
    gateway = start(adapter=adapter)
    intern, ana, admin = gateway.agent(name="intern"), gateway.agent(), gateway.admin()
    reply = intern.propose("Ana likes quinces")
    assert (ana.found("quinces"), ana.get(reply.id).status, admin.exported(include_inactive=True)) == ([], 404, [])
    assert [file for file in gateway.files_holding("quinces") if "memwarden.db" not in file] == []
    assert pending(admin) == [held(reply)]
    assert review(admin, "approve", held(reply), reason="true").data["status"] == "approved"
    assert (ana.found("quinces"), pending(admin)) == (["Ana likes quinces"], [])
    assert admin.exported()[0]["backend_ref"]["memwarden:creator"] == "intern"
    trail = [
        (e["operation"], e["role"], e["event"]["decision"]["reason_code"])
        for e in admin.entries(target_memory_id=reply.id)
    ]
    assert [step for step in trail if "write" in step or "approve" in step[0]] == [
        ("write", "agent", "held_for_review"),
        ("write", "agent", "approved"),
        ("ext/review/approve", "admin", "allowed"),
    ]
    assert gateway.sql("SELECT count(*) FROM content_records WHERE partition LIKE 'review-%'") == [(0,)]


def test_a_reviewer_sees_each_field_and_can_edit(ana, intern, admin):
    ana.write("old", memory_id="m", content={"n": 1, "same": "x"}, confidence=0.5, sensitivity="confidential")
    reply = intern.patch("m", content={"statement": "new", "n": True, "added": None}, confidence=None)
    assert reply.refusal == (409, "review_required")
    assert review(admin, "get", held(reply)).data["changes"] == [
        {"field": "content.statement", "before": "old", "after": "new"},
        {"field": "content.n", "before": 1, "after": True},
        {"field": "content.added", "after": None},
        {"field": "confidence", "before": 0.5},
    ]
    assert review(admin, "approve", held(reply), patch={"subject": user("bo")}).refusal == (403, "fixed_field")
    review(admin, "approve", held(reply), patch={"content": {"statement": "edited"}})
    assert admin.get("m").memory["content"] == {"statement": "edited", "n": True, "same": "x", "added": None}


def test_a_rejection_gives_its_reason_to_the_requester_alone_and_destroys_the_text(gateway, intern, bo, admin):
    review_id = held(intern.write("zanzibar"))
    assert gateway.files_holding("zanzibar")
    assert set(review(intern, "get", review_id).data) == {"review"}
    assert review(admin, "reject", review_id).status == 400
    for _ in range(2):
        assert review(admin, "reject", review_id, reason="made up").status == 200
    assert review(admin, "approve", review_id).refusal == (409, "review_rejected")
    assert review(intern, "get", review_id).data["review"]["decision_reason"] == "made up"
    assert review(bo, "get", review_id).status == review(gateway.admin(tenant="globex"), "get", review_id).status == 404
    eventually(lambda: not gateway.files_holding("zanzibar"))


def test_nobody_approves_their_own_request(gateway, intern):
    first, second = (gateway.agent("rita", key=gateway.key("reviewer")) for _ in range(2))
    asked = first.call("ext/review/submit", operation="write", payload={"memory": intern.memory()}).data
    assert (asked["cause"], first.exported()) == ("requested", [])
    assert review(first, "approve", asked["review_id"]).refusal == (403, "own_request")
    assert review(intern, "approve", asked["review_id"]).refusal == (403, "role_required")
    assert review(second, "approve", asked["review_id"]).status == 200


@pytest.mark.parametrize("meanwhile", ["patch", "revoke", "rival", "id taken"])
def test_an_approval_whose_base_has_changed_is_refused(ana, intern, admin, meanwhile):
    ana.write(memory_id="m")
    if meanwhile in ("patch", "revoke"):
        review_id = held(intern.patch("m", confidence=0.1))
        ana.patch("m", confidence=0.9) if meanwhile == "patch" else ana.end("revoke", "m")
    else:
        review_id = held(intern.write("Oslo", memory_id="n", content={"fact_key": "city"}))
        ana.write("Porto", content={"fact_key": "city"}) if meanwhile == "rival" else ana.write(memory_id="n")
    before = admin.exported(include_inactive=True)
    assert review(admin, "get", review_id).data["obstacle"]["details"]["reason"] == "base_changed"
    assert review(admin, "approve", review_id).refusal == (409, "base_changed")
    assert admin.exported(include_inactive=True) == before


@pytest.mark.parametrize("verb", ["expire", "delete", "purge"])
def test_an_ending_waits(ana, admin, verb):
    ana.write(memory_id="m", retention_policy="manual_review_required"), ana.write(memory_id="d", derived_from=["m"])
    review_id = held(ana.end(verb, "m", reason="asked"))
    detail = review(admin, "get", review_id).data
    assert (ana.state("m"), detail["changes"][0]["after"], detail["review"]["reason"]) == (
        "active",
        f"{verb}d",
        "asked",
    )
    assert detail["also_affects"] == ["d"] * (verb == "purge")
    assert review(admin, "approve", review_id, patch={}).status == 400
    assert review(admin, "approve", review_id).data["status"] == "approved"
    assert len(admin.exported()) == (verb != "purge")
    assert pending(admin, status="approved") == [review_id]


def test_a_conflict_that_is_left_to_a_person(start):
    gateway = start(conflict_mode="manual_review_required")
    ana, admin = gateway.agent(), gateway.admin()
    ana.write("lives in Porto", memory_id="porto", content={"fact_key": "city"})
    reply = ana.write("lives in Oslo", content={"fact_key": "city"}, created_at="2020-01-01T00:00:00Z")
    assert (reply.refusal, ana.found("lives")) == ((409, "conflicts_with"), ["lives in Porto"])
    assert review(admin, "get", held(reply)).data["also_affects"] == ["porto"]
    review(admin, "approve", held(reply))
    assert ana.found("lives") == ["lives in Oslo"]


def test_a_hint_that_leaves_a_replacement_to_a_person(ana, admin):
    ana.write("old", memory_id="m")
    review(admin, "approve", held(ana.write("new", {"strategy": "manual_review_required"}, memory_id="m")))
    assert ana.get("m").data["consumable_text"] == "new"


def test_only_what_would_succeed_is_held(intern, bo, admin):
    bo.write(memory_id="bos")
    assert intern.write(memory_id="bos").refusal == intern.end("purge", "bos").refusal == (403, "other_subject")
    assert intern.load([intern.memory()]).refusal == (403, "review_required")
    assert intern.call("ext/review/submit", operation="update", payload={"memory_id": "x"}).status == 400
    assert pending(admin) == []


def test_retries_and_races_double_nothing(intern, ana, admin):
    def propose(_=None):
        return intern.call("write", "r1", candidate=intern.candidate())

    ((review_id, memory_id),) = {(held(reply), reply.id) for reply in in_parallel(propose, range(8))}
    assert {reply.status for reply in in_parallel(lambda _: review(admin, "approve", review_id), range(8))} == {200}
    assert (propose().id, len(ana.exported()), pending(admin)) == (memory_id, 1, [])


def test_each_item_of_a_batch_is_held_and_keeps_its_binding(gateway, intern, admin):
    items = [{"memory": intern.memory(retention_policy="session_bound")} for _ in range(3)]
    assert {item["resolution"] for item in intern.call("write/batch", items=items).data["results"]} == {
        "pending_review"
    }
    for review_id in pending(admin, limit=2):
        review(admin, "approve", review_id)
    assert [len(gateway.agent(session_id=name).exported()) for name in ("s1", "s2")] == [3, 0]


def test_a_purge_reaches_what_is_held(gateway, ana, intern, admin):
    ana.write("zanzibar", memory_id="m")
    held(intern.patch("m", confidence=1)), held(intern.write("zanzibar in short", derived_from=["m"]))
    only_held = intern.write("zanzibar again").id
    assert gateway.agent("bo").end("purge", only_held).status == 404
    assert ana.end("purge", "m").status == ana.end("purge", only_held).status == 200
    assert (pending(admin), len(pending(admin, status="withdrawn"))) == ([], 3)
    eventually(lambda: not gateway.files_holding("zanzibar"))


def test_the_client_and_the_commands(gateway, ana):
    def run(*arguments):
        where = ["--url", gateway.url, "--data-dir", str(gateway.data_dir), "--tenant", "acme"]
        return CliRunner().invoke(app, ["review", *arguments, *where], catch_exceptions=False)

    caller = PolicyContextBuilder("assistant", subject_id="ana", tenant_id="acme")
    with MGPClient(gateway.url) as client:
        first, second = (
            client.submit_for_review(caller.build("write"), "write", {"candidate": ana.candidate(text)}).data.review_id
            for text in ("likes [bold]tea\x1b[2J", "likes mud")
        )
    assert [each["review_id"] for each in json.loads(run("list", "--json").output)] == [first, second]
    assert '"likes [bold]tea\\u001b[2J"' in run("show", first).output
    assert run("approve", first, "--patch", "[1]").exit_code == 2
    assert "Approved the write" in run("approve", first, "--statement", "likes green tea").output
    assert "Rejected the write" in run("reject", second, "--reason", "no").output
    assert (ana.found("likes"), run("list").output) == (["likes green tea"], "No request is pending.\n")


def submit(caller, operation, **payload):
    return caller.call("ext/review/submit", operation=operation, payload=payload).data


def test_a_revoked_keys_request_cannot_be_approved(gateway, admin):
    caller = gateway.agent(key=gateway.key("agent"))
    review_id = submit(caller, "write", memory=caller.memory())["review_id"]
    (key,) = admin.call("ext/keys/list").data["keys"]
    assert admin.call("ext/keys/revoke", key_id=key["key_id"]).status == 200
    assert review(admin, "approve", review_id).refusal == (409, "requester_revoked")


def test_an_approval_makes_no_duplicate_and_builds_on_no_withdrawn_source(ana, intern, admin):
    ana.write(memory_id="s")
    twin = held(intern.propose("other words", {"strategy": "dedupe", "dedupe_key": "k"}))
    echo = held(intern.propose("first", {"strategy": "dedupe"}))
    derived = held(intern.write("summary", derived_from=["s"]))
    ana.propose("first", {"strategy": "dedupe", "dedupe_key": "k"}), ana.end("revoke", "s")
    assert review(admin, "approve", twin).refusal == review(admin, "approve", echo).refusal == (409, "base_changed")
    assert review(admin, "approve", derived).refusal == (409, "source_withdrawn")


def test_an_edit_is_the_reviewers_and_is_never_dropped(ana, intern, admin):
    ana.write(memory_id="m", sensitivity="confidential")
    review_id = held(intern.patch("m", confidence=1))
    assert review(admin, "approve", review_id, patch={"sensitivity": "public"}).status == 200
    assert review(admin, "approve", review_id, patch={"confidence": 0}).refusal == (409, "review_approved")
    assert ana.get("m").data["return_mode"] == "raw"


def test_a_held_ending_keeps_its_time(ana, admin):
    asked = submit(ana, "expire", memory_id=ana.write().id, expired_at="2029-01-01T00:00:00Z")
    review(admin, "approve", asked["review_id"])
    assert admin.entries(action="expire")[0]["effective_at"] == "2029-01-01T00:00:00Z"


def test_no_credential_is_kept_from_a_request_an_edit_or_a_reason(gateway, ana, admin):
    token = github_token()
    first, second = (submit(ana, "write", memory=ana.memory(f"{word} {token}")) for word in ("one", "two"))
    approved = review(admin, "approve", first["review_id"], patch={"content": {"summary": token}}).data
    review(admin, "reject", second["review_id"], reason=f"it holds {token}")
    assert (bool(first["screened"]), bool(approved["screened"]), gateway.files_holding(token)) == (True, True, [])
