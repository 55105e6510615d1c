"""Acknowledged means kept."""

from collections import Counter

from ...checklist import Checklist
from ...sandbox import Sandbox, ids_of, in_parallel, new_word
from ...verdicts import expect_equal

check = Checklist("governance", "keeping")

_RACERS = 8


@check()
def a_retry_does_not_double_a_write(box: Sandbox) -> None:
    request = box.ana.envelope("write", {"candidate": box.ana.candidate()})
    hint = {"strategy": "create", "idempotency_key": new_word()}
    keyed = box.ana.candidate()
    first = [box.ana.send("write", request), box.ana.call("write", candidate=keyed, merge_hint=hint)]
    again = [box.ana.send("write", request), box.ana.call("write", candidate=keyed, merge_hint=hint)]
    ids = [[reply.data["memory"]["memory_id"] for reply in replies] for replies in (first, again)]
    expect_equal("the ids on repeating a request_id and an idempotency_key", ids[1], ids[0])
    expect_equal("the ids found", box.ana.found(), sorted(ids[0]))


@check()
def parallel_writes_are_all_kept(box: Sandbox) -> None:
    memories = [box.ana.memory() for _ in range(_RACERS)]
    in_parallel(lambda n: box.ana.store(memories[n]), _RACERS)
    for memory in memories:
        expect_equal("content", box.ana.get(memory["memory_id"])["content"], memory["content"])


@check()
def parallel_duplicates_make_one_memory(box: Sandbox) -> None:
    hint = {"strategy": "dedupe", "dedupe_key": new_word()}
    replies = in_parallel(lambda _: box.ana.call("write", candidate=box.ana.candidate(), merge_hint=hint), _RACERS)
    resolutions = Counter(reply.data["resolution"] for reply in replies)
    expect_equal("the resolutions", dict(resolutions), {"created": 1, "deduped": _RACERS - 1})
    expect_equal("the number of memories found", len(box.ana.found()), 1)


@check("supports_update")
def parallel_patches_lose_nothing(box: Sandbox) -> None:
    memory_id = box.ana.write(box.word)
    in_parallel(lambda n: box.ana.change("update", memory_id, patch={"content": {f"key{n}": n}}), _RACERS)
    expected = {"statement": box.word, **{f"key{n}": n for n in range(_RACERS)}}
    expect_equal("content", box.ana.get(memory_id)["content"], expected)


@check()
def awkward_ids_stay_apart(box: Sandbox) -> None:
    # None climbs out of a folder: on a gateway that uses ids as paths, that could touch what is not ours.
    stem = box.new_id("memory")
    memories = [box.ana.memory(memory_id=stem + end) for end in ("a", "A", "a/b", "a_b", "a%2Fb", "é 花'")]
    for memory in memories:
        box.ana.store(memory)
    for memory in memories:
        expect_equal(
            f"the content of {memory['memory_id']}", box.ana.get(memory["memory_id"])["content"], memory["content"]
        )
    expect_equal("the ids found", box.ana.found(), ids_of(memories))


@check()
def a_fresh_fact_is_not_swallowed_by_a_lapsed_one(box: Sandbox) -> None:
    hint = {"strategy": "dedupe", "dedupe_key": new_word()}
    lapsed, fresh = box.ana.memory(box.word, ttl_seconds=60), box.ana.memory(box.word)
    for memory in (lapsed, fresh):
        box.ana.call("write", memory=memory, merge_hint=hint).expect_status(200)
    expect_equal("the ids found", box.ana.found(), [fresh["memory_id"]])


@check("interop")
def an_import_can_be_repeated(box: Sandbox) -> None:
    memories = [box.ana.memory() for _ in range(2)]
    for _ in range(2):
        box.ana.call("import", memories=memories).expect_status(200)
    expect_equal("the ids found", box.ana.found(), ids_of(memories))


@check("interop")
def a_refused_import_stores_nothing(box: Sandbox) -> None:
    taken = box.ana.write()
    box.ana.call("import", memories=[box.ana.memory(), box.ana.memory(memory_id=taken)]).expect_refusal()
    expect_equal("the ids found", box.ana.found(), [taken])
