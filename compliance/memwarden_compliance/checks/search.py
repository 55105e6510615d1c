"""Search. A semantic backend may return memories that share no word with the query, so few checks forbid that."""

from ..checklist import Checklist
from ..sandbox import Sandbox, new_word
from ..verdicts import Skipped, expect, expect_equal

check = Checklist("core", "search", "supports_write", "supports_search")


def _require_words_alone(box: Sandbox) -> None:
    if {"semantic", "hybrid"} & set(box.capabilities["manifest"]["capabilities"]["search_modes"]):
        raise Skipped("the gateway does not search by words alone")


@check()
def a_result_is_the_memory_and_agrees_with_the_manifest(box: Sandbox) -> None:
    memory, backend = box.ana.memory(), box.capabilities["manifest"]["capabilities"]
    memory_id = box.ana.store(memory)
    expect_equal("the ids found", box.ana.found(), [memory_id])
    for result in box.ana.search().data["results"]:
        expect_equal("content", result["memory"]["content"], memory["content"])
        expect_equal("score_kind", result["score_kind"], backend["score_kind"])
        modes = backend["search_modes"]
        expect(result["retrieval_mode"] in modes, f"retrieval_mode to be one of {modes}", result["retrieval_mode"])


@check()
def search_covers_the_values_of_content_and_not_its_keys(box: Sandbox) -> None:
    _require_words_alone(box)
    key = new_word()
    memory_id = box.ana.write(content={"statement": "plain", key: {"deep": [box.word]}})
    expect_equal("the ids found by a nested value", box.ana.found(), [memory_id])
    expect_equal("the ids found by a key", box.ana.found(key), [])


@check()
def an_empty_query_finds_nothing(box: Sandbox) -> None:
    box.ana.write()
    expect_equal("the number of results", len(box.ana.found("", subject=box.ana.subject)), 0)


@check()
def search_filters_by_subject_scope_and_type(box: Sandbox) -> None:
    wanted = box.ana.write()
    box.ana.write(type="profile")
    box.ana.write(scope="agent")
    box.bo.write()
    found = box.ana.found(subject=box.ana.subject, scope="user", types=["semantic_fact"])
    expect_equal("the ids found", found, [wanted])


@check()
def search_stops_at_the_limit(box: Sandbox) -> None:
    for _ in range(3):
        box.ana.write()
    expect_equal("the number of results", len(box.ana.found(limit=2)), 2)


@check()
def the_keywords_of_an_intent_count_as_query_words(box: Sandbox) -> None:
    memory_id = box.ana.write()
    results = box.ana.call("search", intent={"query_text": new_word(), "keywords": [box.word]}).data["results"]
    expect_equal("the ids found", [result["memory"]["memory_id"] for result in results], [memory_id])


@check("supports_retrieval_explanations")
def matched_terms_are_the_words_of_the_query_in_lower_case(box: Sandbox) -> None:
    _require_words_alone(box)
    box.ana.write(f"{box.word}ing daily")
    results = box.ana.search(f"{box.word.upper()}ING").data["results"]
    expect_equal("matched_terms", [result.get("matched_terms") for result in results], [[f"{box.word}ing"]])


@check("supports_update")
def search_follows_an_update(box: Sandbox) -> None:
    _require_words_alone(box)
    memory_id, word = box.ana.write(), new_word()
    box.ana.change("update", memory_id, patch={"content": {"statement": word}})
    expect_equal("the ids found by the new text", box.ana.found(word), [memory_id])
    expect_equal("the ids found by the old text", box.ana.found(), [])
