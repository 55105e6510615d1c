"""Memories, candidates, merge hints and patches."""

from datetime import datetime

from ..checklist import Checklist
from ..sandbox import Sandbox, new_word
from ..verdicts import expect, expect_equal

check = Checklist("core", "writing", "supports_write")


@check()
def a_memory_comes_back_with_its_fields(box: Sandbox) -> None:
    written = box.ana.memory(
        confidence=0.75,
        sensitivity="public",
        retention_policy="persistent",
        assertion_mode="observed",
        evidence=[{"kind": "chat_message", "ref": "turn-1", "excerpt": "I said so"}],
        evidence_refs=["turn-1"],
    )
    expect_equal("resolution", box.ana.call("write", memory=written).data["resolution"], "created")
    stored = box.ana.get(written["memory_id"])
    for name in sorted(written.keys() - {"backend_ref", "created_at"}):
        expect_equal(name, stored.get(name), written[name])
    times = [datetime.fromisoformat(memory["created_at"].upper()) for memory in (stored, written)]
    expect(times[0] == times[1], f"created_at to be {written['created_at']}", stored["created_at"])
    expect_equal("backend_ref.mgp_state", box.ana.state(written["memory_id"]), "active")


@check()
def content_and_unknown_extensions_come_back_exactly(box: Sandbox) -> None:
    content = {
        "statement": ' Cafe\u0301 "花生" 🥜 <b>&amp;</b> 100% \\ \'; --\n',
        "nested": {"list": [1, 2.5, True, None, "", [], {}], "count": 2**53 - 1},
    }
    stored = box.ana.get(box.ana.write(content=content, extensions={"compliance:note": {"keep": [1, False]}}))
    expect_equal("content", stored["content"], content)
    expect_equal("the extension", stored.get("extensions", {}).get("compliance:note"), {"keep": [1, False]})


@check()
def every_advertised_type_and_scope_is_stored(box: Sandbox) -> None:
    manifest = box.capabilities["manifest"]
    for name, values in (("type", manifest["supported_memory_types"]), ("scope", manifest["supported_scopes"])):
        for value in values:
            expect_equal(name, box.ana.get(box.ana.write(None, **{name: value}))[name], value)


@check()
def a_candidate_becomes_a_memory(box: Sandbox) -> None:
    modes = {"confirmation": "confirmed", "derived": "derived"}
    evidence = {"kind": "chat_message", "ref": "turn-7"}
    for kind in box.capabilities["manifest"]["supported_candidate_kinds"]:
        candidate = box.ana.candidate(candidate_kind=kind, source_evidence=[evidence])
        memory = box.ana.get(box.ana.call("write", candidate=candidate).data["memory"]["memory_id"])
        expect_equal("content.statement", memory["content"].get("statement"), candidate["statement"])
        expect_equal(f"assertion_mode of a {kind}", memory.get("assertion_mode"), modes.get(kind, "asserted"))
        expect_equal("asserted_by", memory.get("asserted_by"), {"kind": "agent", "id": box.ana.name})
        expect_equal("evidence_refs", memory.get("evidence_refs"), ["turn-7"])


@check()
def an_id_in_use_is_a_conflict_unless_a_hint_settles_it(box: Sandbox) -> None:
    first = box.ana.memory()
    second = box.ana.memory(memory_id=box.ana.store(first))
    box.ana.call("write", memory=second).expect_error("MGP_CONFLICT_UNRESOLVED")
    for strategy in ("create", "manual_review_required"):
        box.ana.call("write", memory=second, merge_hint={"strategy": strategy}).expect_error("MGP_CONFLICT_UNRESOLVED")
    expect_equal("content", box.ana.get(first["memory_id"])["content"], first["content"])


@check()
def equal_statements_without_a_hint_are_separate_memories(box: Sandbox) -> None:
    for memory_id in [box.ana.write(box.word) for _ in range(2)]:
        expect_equal("memory_id", box.ana.get(memory_id)["memory_id"], memory_id)


@check()
def upsert_and_replace_keep_the_id_and_swap_the_content(box: Sandbox) -> None:
    for strategy in ("upsert", "replace"):
        old, new = box.ana.write(), box.ana.memory()
        data = box.ana.call("write", memory=new, merge_hint={"strategy": strategy, "if_match_memory_id": old}).data
        expect_equal(
            f"{strategy}: resolution and id", [data["resolution"], data["memory"]["memory_id"]], ["replaced", old]
        )
        expect_equal(f"{strategy}: content", box.ana.get(old)["content"], new["content"])


@check()
def merge_joins_content_deeply(box: Sandbox) -> None:
    memory_id = box.ana.write(content={"statement": box.word, "home": {"city": "Porto", "floor": 1}})
    newer = box.ana.memory(memory_id=memory_id, content={"statement": box.word, "home": {"floor": 2}})
    data = box.ana.call("write", memory=newer, merge_hint={"strategy": "merge"}).data
    expect_equal("resolution", data["resolution"], "merged")
    expect_equal("content.home", box.ana.get(memory_id)["content"].get("home"), {"city": "Porto", "floor": 2})


@check()
def dedupe_finds_a_memory_by_its_key_and_keeps_its_content(box: Sandbox) -> None:
    hint = {"strategy": "dedupe", "dedupe_key": new_word()}
    first, second = (box.ana.call("write", candidate=box.ana.candidate(), merge_hint=hint).data for _ in range(2))
    expect_equal("resolutions", [first["resolution"], second["resolution"]], ["created", "deduped"])
    for name in ("memory_id", "content"):
        expect_equal(name, second["memory"][name], first["memory"][name])


@check()
def reinforce_finds_a_memory_by_its_statement_and_unites_evidence(box: Sandbox) -> None:
    for ref, resolution in (("turn-1", "created"), ("turn-2", "reinforced")):
        candidate = box.ana.candidate(box.word, source_evidence=[{"kind": "chat_message", "ref": ref}])
        data = box.ana.call("write", candidate=candidate, merge_hint={"strategy": "reinforce"}).data
        expect_equal("resolution", data["resolution"], resolution)
    refs = box.ana.get(data["memory"]["memory_id"]).get("evidence_refs", [])
    expect_equal("evidence_refs", sorted(refs), ["turn-1", "turn-2"])


@check("supports_update")
def a_patch_merges_into_content_and_replaces_other_fields(box: Sandbox) -> None:
    memory_id = box.ana.write(content={"statement": "old", "kept": 1}, evidence_refs=["a"])
    box.ana.change("update", memory_id, patch={"content": {"statement": "new"}, "evidence_refs": ["b"]})
    stored = box.ana.get(memory_id)
    expect_equal("content", stored["content"], {"statement": "new", "kept": 1})
    expect_equal("evidence_refs", stored.get("evidence_refs"), ["b"])


@check("supports_update")
def a_patch_cannot_make_a_memory_invalid(box: Sandbox) -> None:
    memory_id = box.ana.write(confidence=0.5)
    box.ana.call("update", memory_id=memory_id, patch={"confidence": 7}).expect_error("MGP_INVALID_OBJECT")
    expect_equal("confidence", box.ana.get(memory_id).get("confidence"), 0.5)
