"""Honoured or refused: no field is accepted and ignored."""

from ...checklist import Checklist
from ...sandbox import Sandbox, time_text
from ...verdicts import expect_equal

check = Checklist("governance", "honouring")

_YEAR = 365 * 24


@check()
def a_lapsed_ttl_needs_no_sweep(box: Sandbox) -> None:
    lapsed, live = box.ana.write(ttl_seconds=60), box.ana.write(ttl_seconds=100 * _YEAR * 3600)
    box.ana.call("get", memory_id=lapsed).expect_without(box.word, "the lapsed text")
    expect_equal("the ids found", box.ana.found(), [live])


@check()
def search_skips_what_is_not_valid_now(box: Sandbox) -> None:
    box.ana.write(valid_to=time_text(-_YEAR))
    box.ana.write(valid_from=time_text(_YEAR))
    valid = box.ana.write(valid_from=time_text(-_YEAR), valid_to=time_text(_YEAR))
    expect_equal("the ids found", box.ana.found(), [valid])


@check()
def a_time_scope_applies_before_the_limit(box: Sandbox) -> None:
    for hours in (-72, -1):
        box.ana.write(f"{box.word} {box.word}", created_at=time_text(hours))
    wanted = box.ana.write(f"{box.word} among many other words", created_at=time_text(-36))
    intent = {"query_text": box.word, "time_scope": {"since": time_text(-48), "until": time_text(-24)}}
    for limit in (10, 1):
        expect_equal(f"the ids found with the limit {limit}", box.ana.found(intent=intent, limit=limit), [wanted])


@check()
def search_pages_hold_each_match_once(box: Sandbox) -> None:
    ids = sorted(box.ana.write() for _ in range(3))
    pages = box.ana.pages("search", query=box.word, limit=2)
    found = sorted(result["memory"]["memory_id"] for page in pages for result in page["results"])
    expect_equal("the ids on all pages", found, ids)
    box.ana.search(pagination_token="not a token").expect_error("MGP_INVALID_OBJECT")


@check()
def a_session_bound_memory_stays_in_its_session(box: Sandbox) -> None:
    inside, outside = (box.ana.having(session_id=box.new_id("session")) for _ in range(2))
    memory_id = inside.write(retention_policy="session_bound")
    expect_equal("the ids found in its session and in another", [inside.found(), outside.found()], [[memory_id], []])


@check()
def a_stale_precondition_is_a_conflict(box: Sandbox) -> None:
    newer = box.ana.memory(memory_id=box.ana.write())
    hint = {"strategy": "replace", "if_match_updated_at": time_text(-_YEAR)}
    box.ana.call("write", memory=newer, merge_hint=hint).expect_error("MGP_CONFLICT_UNRESOLVED")


@check()
def old_and_new_values_of_a_fact_do_not_stand_side_by_side(box: Sandbox) -> None:
    def lives_in(city: str, hours: int) -> dict[str, object]:
        content = {"statement": f"{box.word} lives in {city}", "fact_key": "home", "fact_value": city}
        return box.ana.memory(content=content, created_at=time_text(hours))

    old, new = box.ana.store(lives_in("Porto", -2)), lives_in("Oslo", -1)
    # Which one stays depends on the gateway's conflict mode.
    is_accepted = box.ana.call("write", memory=new).status != 409
    expect_equal("the ids found", box.ana.found(), [new["memory_id"] if is_accepted else old])
