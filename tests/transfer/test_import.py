"""An import obeys the rules of a write, applies whole or not at all, and can be repeated."""

import itertools

import pytest

from ..support.adapters import each_ledger, every_adapter
from ..support.agents import in_parallel, user
from ..support.servers import eventually
from .helpers import UPSERT, by_id, ids, statements, states

pytestmark = each_ledger


def tombstone(caller, memory_id, state):
    marks = {"mgp_state": state, "policy_view": "metadata_only"}
    return caller.memory("semantic_fact metadata only", memory_id=memory_id, backend_ref=marks)


@every_adapter
def test_a_migration_drops_doubles_and_revives_nothing(gateway, start_gateway):
    source, target = (
        gateway.admin(),
        start_gateway(adapter="sqlite" if gateway.settings.adapter == "memory" else "memory"),
    )
    kinds = itertools.product(["active", "expired", "revoked", "deleted"], ["public", "confidential", "restricted"])
    source.load(
        [
            source.memory(
                f"fact {n}",
                memory_id=f"m{n}",
                subject=user(f"u{n % 7}"),
                sensitivity=label,
                backend_ref={"mgp_state": state, "own": n},
                derived_from=[f"m{n // 2}"],
            )
            for n, (state, label) in zip(range(1100), itertools.cycle(kinds))
        ]
    )
    ana = gateway.agent(name="writer", session_id="s1")
    for city in ("Porto", "Oslo"):
        ana.propose(f"Ana lives in {city}", content={"fact_key": "city"})
    ana.write("bound", retention_policy="session_bound"), ana.write("shared", scope="org", memory_id="shared")
    exported = source.exported(include_inactive=True, limit=1000)
    for _ in range(2):
        assert target.admin().load(exported).data == {"memory_ids": ids(exported), "written_count": 1104}
    assert by_id(target.admin().exported(include_inactive=True, limit=1000)) == by_id(exported)
    assert target.agent().found("lives") == ["Ana lives in Oslo"]
    assert [target.agent(session_id=name).found("bound") for name in ("s1", "s2")] == [["bound"], []]
    assert target.agent("bo", name="writer").patch("shared", confidence=1).status == 200
    target.agent("u0").end("purge", "m0")
    assert len(target.admin().exported(include_inactive=True)) == 4


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"subject": user("bo")}, (403, "other_subject")),
        ({"memory_id": "bos"}, (403, "other_subject")),
        ({"memory_id": "anas"}, (409, "already_exists")),
        ({"memory_id": "fresh"}, (409, "already_exists")),
        ({"backend_ref": {"tenant_id": "globex"}}, (403, "tenant_mismatch")),
        ({"backend_ref": {"policy_view": "masked"}}, (400, "redacted_view")),
        ({"backend_ref": {"mgp_state": "expired", "policy_view": "metadata_only"}}, (400, "redacted_view")),
        ({"backend_ref": {"mgp_state": ["gone"]}}, (400, "invalid_field")),
        ({"memory_id": "bos", "backend_ref": {"mgp_state": "purged"}}, (403, "other_subject")),
        ({"memory_id": "kept", "backend_ref": {"mgp_state": "purged"}}, (409, "review_required")),
        ({"extensions": {"memwarden:superseded_by": "x"}}, (400, "invalid_field")),
        ({"retention_policy": "session_bound", "backend_ref": {"memwarden:bound_to": "s"}}, (400, "invalid_field")),
    ],
)
def test_one_bad_memory_stops_them_all(start_gateway, fields, refusal):
    gateway = start_gateway()
    ana, admin = gateway.agent(), gateway.admin()
    gateway.agent("bo").write(memory_id="bos"), ana.write(memory_id="anas"), ana.write(memory_id="doomed")
    ana.write(memory_id="kept", retention_policy="manual_review_required")
    before = admin.exported(include_inactive=True)
    good = [ana.memory("unstored", memory_id="fresh"), tombstone(ana, "doomed", "purged")]
    reply = ana.load([*good, ana.memory("other text", **fields)], request_id="bad")
    assert (reply.refusal, reply.error["details"]["index"]) == (refusal, 2)
    assert admin.exported(include_inactive=True) == before
    assert [event["decision"]["decision"] for event in admin.events(request_id="bad")] == ["deny"]


def test_nothing_of_a_refused_import_reaches_the_backend(gateway, ana):
    assert ana.load([ana.memory("unstored"), ana.memory(subject=user("bo"))]).status == 403
    assert (ana.found("unstored"), gateway.files_holding("unstored")) == ([], [])


def test_a_redacted_export_never_overwrites_real_text(ana, admin):
    ana.write("real", sensitivity="confidential"), ana.write("real", sensitivity="restricted")
    for view in ana.exported():
        assert ana.load([view], UPSERT).refusal == admin.load([view], UPSERT).refusal == (400, "redacted_view")
    assert statements(admin.exported()) == ["real", "real"]


@every_adapter
def test_tombstones_change_state_and_keep_the_text_out_of_sight(gateway, ana, admin):
    ends = ["expired", "revoked", "deleted", "purged"]
    for state in ends:
        ana.write(f"text{state}", memory_id=state)
    ana.write("textderived", derived_from=["purged"])
    blanks = [tombstone(ana, state, state) for state in ends] + [tombstone(ana, "new", "deleted")]
    for _ in range(2):
        assert ana.load(blanks, UPSERT).status == 200
    left = admin.exported(include_inactive=True)
    assert states(left) == [*zip(ends[:3], ends[:3], strict=True), ("new", "deleted")]
    assert statements(left[:3]) == ["textexpired", "textrevoked", "textdeleted"]
    assert [event["action"] for event in admin.events(target_memory_id="purged")] == ["write", "purge"]
    eventually(lambda: not gateway.files_holding("textpurged") and not gateway.files_holding("textderived"))


def test_an_old_export_revives_nothing(ana):
    memory_id = ana.write().id
    old = ana.exported()
    ana.end("delete", memory_id)
    assert ana.load(old).status == ana.load(old, UPSERT).status == 200
    assert ana.load([tombstone(ana, memory_id, "expired")]).status == 200
    assert ana.load([ana.memory("other", memory_id=memory_id)], UPSERT).refusal == (409, "memory_deleted")
    assert ana.state(memory_id) == "deleted"


def test_an_identical_memory_makes_no_new_version(gateway, ana, admin):
    memory = ana.memory(content={"a": 1, "b": 2}, backend_ref={"tenant_id": "acme"})
    ana.call("write", memory=memory)
    reordered = {**memory, "content": dict(reversed(memory["content"].items()))}
    assert ana.load([reordered, memory], UPSERT, "same").status == 200
    assert admin.events(request_id="same")[0]["result_count"] == 0
    assert ana.load([{**memory, "content": {**memory["content"], "a": True}}]).refusal == (409, "already_exists")


def test_a_null_or_empty_field_is_identical_to_an_absent_one(ana):
    memory = ana.memory(memory_id="m")
    ana.call("write", memory=memory)
    assert ana.load([{**memory, "valid_from": None, "evidence": [], "extensions": {}}]).status == 200
    assert ana.patch("m", valid_to=None, derived_from=[]).status == 200
    assert ana.load([memory]).status == 200
    assert ana.load([{**memory, "confirmed_by_user": False}]).refusal == (409, "already_exists")


def test_memories_of_one_import_see_each_other(ana, admin):
    cities = [ana.memory(f"lives in {city}", content={"fact_key": "city"}) for city in ("Porto", "Rome", "Oslo")]
    versions = [ana.memory(f"version {n}", memory_id="v") for n in range(3)]
    ana.load([ana.memory("summary", derived_from=["v"]), *cities, *versions], UPSERT)
    assert (ana.found("lives"), ana.get("v").data["consumable_text"]) == (["lives in Oslo"], "version 2")
    ana.end("purge", "v")
    assert sorted(statements(admin.exported(include_inactive=True))) == sorted(statements(cities))
    eventually(lambda: not ana.gateway.files_holding("version 1"))


def test_ids_are_kept_unless_the_hint_asks_for_folding(ana):
    twins = [ana.memory("same words", memory_id=name) for name in "abcd"]
    assert ana.load(twins[:2], UPSERT).data["memory_ids"] == ["a", "b"]
    folded = [ana.memory("new words", memory_id=name) for name in "ef"]
    for _ in range(2):
        assert ana.load(folded, {"strategy": "dedupe"}, "r1").data["memory_ids"] == ["e", "e"]
    assert ana.load(twins[2:], {"strategy": "dedupe", "dedupe_key": "k"}).refusal == (400, "invalid_field")


def test_a_late_retry_undoes_nothing(ana):
    memory, other = ana.memory("first"), ana.write().id
    first = ana.load([memory], UPSERT, "r1").data
    ana.patch(memory["memory_id"], content={"statement": "second"})
    assert (ana.load([memory], UPSERT, "r1").data, ana.found("first")) == (first, [])
    kept = [ana.memory("kept")]
    ana.load(kept, request_id="r2")
    ana.end("purge", other), ana.end("purge", memory["memory_id"])
    assert ana.load([memory], UPSERT, "r1").refusal == (404, "purged_since")
    assert ana.load(kept, request_id="r2").status == 200
    assert statements(ana.exported()) == ["kept"]


def test_an_idempotency_key_promises_one_import(ana):
    hint, memories = {"strategy": "create", "idempotency_key": "k"}, [ana.memory()]
    assert ana.load(memories, hint).data == ana.load(memories, hint).data
    assert ana.load([ana.memory()], hint).refusal == (409, "idempotency_key_reused")


@every_adapter
def test_parallel_imports_of_one_file_store_it_once(ana):
    memories = [ana.memory(f"tea {n}") for n in range(30)]
    assert {reply.status for reply in in_parallel(lambda _: ana.load(memories), range(6))} == {200}
    assert len(ana.exported()) == len(ana.found("tea", limit=100)) == 30


def test_an_agent_cannot_name_another_creator(gateway, ana, admin):
    ana.load([ana.memory(backend_ref={"memwarden:creator": "operator"})])
    ana.write(backend_ref={"memwarden:creator": "operator"})
    assert [memory["backend_ref"]["memwarden:creator"] for memory in admin.exported()] == ["assistant"] * 2


def test_the_audit_log_finds_an_import_by_each_memory(ana, admin):
    written = ana.load([ana.memory(), ana.memory()], request_id="r1").data["memory_ids"]
    (event,) = ana.events(target_memory_id=written[1])
    assert (event["request_id"], event["action"], event["lineage_refs"]) == ("r1", "write", written)
    (alone,) = ana.load([ana.memory()], request_id="r2").data["memory_ids"]
    assert ana.events(request_id="r2")[0]["target_memory_id"] == alone


def test_a_large_import_must_be_a_task(start_gateway):
    ana = start_gateway(max_import_items=2).agent()
    memories = [ana.memory() for _ in range(3)]
    assert ana.load(memories).error["details"]["setting"] == "max_import_items"
    assert ana.load(memories, execution_mode="async").status == 202
