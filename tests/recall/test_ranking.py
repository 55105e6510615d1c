"""Each signal of the ranking, on invented conversations."""

import re

import pytest

from .writing import chat, facts

SMALL_TALK = ["Ana: Good morning", "Bo: Hello there", "Ana: Lovely weather", "Bo: Indeed", "Ana: Bye", "Bo: Cheers"]


def scores(agent, query):
    return {result["consumable_text"]: result["score"] for result in agent.results(query, limit=100)}


def test_a_match_brings_the_two_turns_on_either_side_and_no_more(ana):
    chat(ana, "Ana: one", "Bo: two", "Ana: three", "Bo: zeppelin", "Ana: five", "Bo: six", "Ana: seven")
    chat(ana, *SMALL_TALK)
    assert ana.found("zeppelin") == ["Bo: zeppelin", "Ana: five", "Bo: six", "Ana: three", "Bo: two"]
    assert ana.found("submarine") == []


def test_context_stays_within_one_source_and_among_episodes(ana):
    chat(ana, "Ana: before", "Bo: zeppelin")
    chat(ana, "Bo: a zeppelin too", "Ana: after")
    chat(ana, *SMALL_TALK)
    chat(ana, "first fact", "zeppelin fact", "last fact", type="semantic_fact")
    expected = {"Ana: before", "Bo: zeppelin", "Bo: a zeppelin too", "Ana: after", "zeppelin fact"}
    assert set(ana.found("zeppelin")) == expected


@pytest.mark.parametrize("operation", ["revoke", "purge"])
def test_a_turn_that_has_gone_lends_nothing(ana, operation):
    asked, *_ = chat(ana, "Bo: Any pets?", "Ana: A gecko", "Bo: Nice")
    assert "Ana: A gecko" in ana.found("pets")
    ana.end(operation, asked)
    assert ana.found("pets") == []


def test_a_masked_turn_neither_lends_nor_borrows(ana):
    source = {"kind": "chat", "ref": "pay"}
    chat(ana, "Bo: What is your salary?", "Bo: Nice", source=source)
    (masked,) = chat(ana, "Ana: Ninety thousand", source=source, sensitivity="confidential")
    assert [result["memory"]["memory_id"] for result in ana.results("thousand")] == [masked]
    assert ana.found("salary") == ["Bo: What is your salary?", "Bo: Nice"]


def test_an_answer_inherits_more_than_the_sequel_of_a_statement(cy):
    chat(cy, "Bo: Any pets?", "Ana: A gecko")
    chat(cy, "Bo: Many pets.", "Ana: A pity", day="2024-01-11")
    found = scores(cy, "pets")
    assert found["Ana: A gecko"] > 1.2 * found["Ana: A pity"]
    assert found["Bo: Many pets."] > found["Ana: A gecko"]


def test_a_turn_that_ends_by_asking_yields_to_one_that_tells(cy):
    chat(cy, "Bo: Keep bees.", "Ana: Right")
    chat(cy, "Bo: Keep bees?", "Ana: Sure")
    assert cy.found("bees")[:2] == ["Bo: Keep bees.", "Bo: Keep bees?"]


def test_neighbours_that_cover_the_query_beat_those_that_repeat_a_word(cy):
    chat(cy, "violin one", "lessons two")
    chat(cy, "violin three", "violin four")
    chat(cy, "lessons five", "lessons six")
    assert set(cy.found("violin lessons")[:2]) == {"violin one", "lessons two"}


def test_a_distant_turn_of_the_thread_lifts_a_match(cy):
    chat(cy, "violin one", "a1", "a2", "a3", "a4", "lessons")
    chat(cy, "violin two", "b1", "b2", "b3", "b4", "sandwiches")
    found = scores(cy, "violin lessons")
    assert found["violin one"] > found["violin two"]


def test_a_named_speaker_comes_before_one_who_speaks_to_them(cy):
    chat(cy, "Ana: Bo, I adore sailing", "Di: Good")
    chat(cy, "Bo: Ana, I adore sailing", "Di: Fine")
    assert cy.found("Does Ana adore sailing?")[0].startswith("Ana:")
    assert cy.found("What is Bo's view of sailing?")[0].startswith("Bo:")


def test_a_label_means_nothing_outside_a_conversation(cy):
    facts(cy, "Ana: sailing Bo", "Bo: sailing Ana")
    chat(cy, *SMALL_TALK)
    found = scores(cy, "Ana sailing")
    assert found["Ana: sailing Bo"] == found["Bo: sailing Ana"]


def test_a_question_of_when_prefers_a_turn_that_tells_a_time(cy):
    chat(cy, "Ana: I moved house yesterday!", "Bo: Good")
    chat(cy, "Ana: I moved house gladly!", "Bo: Fine")
    assert cy.found("When did Ana move house?")[0] == "Ana: I moved house yesterday!"
    assert cy.found("Why did Ana move house?")[0] == "Ana: I moved house gladly!"


def test_the_holder_of_the_key_word_leads_the_neighbour_that_every_cue_favours(cy):
    chat(cy, "Bo: Ever flown in a zeppelin?", "Ana: Last year", "Bo: Wow")
    chat(cy, *SMALL_TALK)
    assert cy.found("When was Ana in a zeppelin?")[:2] == ["Bo: Ever flown in a zeppelin?", "Ana: Last year"]


def test_an_irregular_form_matches_for_less_than_the_word_itself(cy):
    facts(cy, "buys kayaks", "bought canoes", "sold rafts", "two children")
    assert cy.found("buy") == ["buys kayaks", "bought canoes"]
    assert cy.found("bought") == ["bought canoes", "buys kayaks"]
    assert cy.found("child") == ["two children"]


def test_a_date_finds_what_was_said_then_and_shortly_after(ana):
    for day in ("2024-05-07", "2024-05-08", "2024-05-15", "2024-05-16", "2023-05-08"):
        chat(ana, f"cooked dish{day.replace('-', '')}", day=day)
    assert ana.found("What happened on 8 May 2024?") == ["cooked dish20240508", "cooked dish20240515"]
    assert set(ana.found("May 8th")[:2]) == {"cooked dish20240508", "cooked dish20230508"}
    assert ana.found("What was cooked in 2023?")[0] == "cooked dish20230508"
    assert ana.found("31 April 2024") == ana.found("invoice 2024") == []


def test_text_that_holds_a_date_beats_a_memory_made_then(cy):
    chat(cy, "launch on 2024-05-08", day="2024-01-01")
    chat(cy, "ate soup", day="2024-05-08")
    assert cy.found("2024-05-08") == ["launch on 2024-05-08", "ate soup"]


def test_a_score_says_how_much_of_the_query_was_met(cy):
    facts(cy, "green tea", "black coffee")
    (whole,), (part,) = cy.results("green tea"), cy.results("green dragon mountain")
    assert whole["explanation"] == "Matched 2 of 2 query terms. Scored 78%: words 78%."
    assert part["explanation"] == "Matched 1 of 3 query terms. Scored 22%: words 22%."
    assert (round(whole["score"], 2), round(part["score"], 2)) == (0.78, 0.22)


def test_an_explanation_names_each_part_and_quotes_no_neighbour(cy):
    chat(cy, "Bo: Any pets?", "Ana: A gecko")
    chat(cy, *SMALL_TALK, day="2023-01-01")
    answer = cy.results("pets in January 2024")[1]
    shape = r"Matched 0 of 3 query terms. Scored (\d+)%: context (\d+)%, date (\d+)%."
    total, context, date = map(int, re.fullmatch(shape, answer["explanation"]).groups())
    assert total == round(100 * answer["score"]) == pytest.approx(context + date, abs=1)
