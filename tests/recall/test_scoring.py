"""The formula itself, on cosines that no model would give to order."""

import random
import tracemalloc

import numpy as np
import pytest

from memwarden_gateway.governance.reading.ranking import ranked, scoring

from .writing import chat, facts

NAN = float("nan")


@pytest.fixture
def score(cy, monkeypatch):
    """Scores the corpus of a real search. Rows are in the order of writing, or of one chat's turns."""
    asked = []
    monkeypatch.setattr(ranked, "score", lambda *given: asked.append(given) or scoring.score(*given))

    def score(text, cosines=None, floor=0.3):
        cy.results(text)
        corpus, query, _ = asked[-1]
        similarity = None if cosines is None else np.array(cosines, np.float32)
        return scoring.score(corpus, query._replace(least_similarity=floor), similarity)

    return score


@pytest.mark.parametrize("floor", [0, 0.3, 0.8])
def test_meaning_alone_matches_from_the_floor_up(cy, score, floor):
    facts(cy, "one", "two", "three", "four")
    below, at, exact, missing = score("unrelated", [floor - 0.01, floor, 1, NAN], floor).total
    assert (below, round(at, 2), round(exact, 2), missing) == (0, 0.24, 0.74, 0)


def test_meaning_orders_facts_that_share_a_name(cy, score):
    facts(cy, "Alice is severely allergic to roasted peanuts", "Alice sings", "Alice drives a van")
    assert score("What should I avoid feeding Alice?", [0.5, 0.42, 0.4]).total.argmax() == 0


def test_a_memory_without_a_vector_ranks_by_its_words(cy, score):
    chat(cy, "green tea", "black coffee", "still water")
    assert score("tea", [NAN] * 3).total.tolist() == score("tea").total.tolist()
    assert score("tea", [NAN, 0.1, 0.4]).total.argmax() == 0


def test_meaning_reaches_the_two_turns_on_either_side(cy, score):
    chat(cy, *(f"turn{place}" for place in range(7)))
    total = score("unrelated", [0.2, 0.2, 0.2, 0.7, 0.2, 0.2, 0.2]).total
    assert (total.nonzero()[0].tolist(), total.argmax()) == ([1, 2, 3, 4, 5], 3)
    assert not score("unrelated", [0.29] * 7).total.any()


def test_parts_add_up_and_blocks_change_nothing(cy, score, monkeypatch):
    chance, words = random.Random(1), ["tea", "bought", "buy", "cake", "yesterday", "ran", "Ana", "Bo", "jam?", "the"]

    def sentence():
        return " ".join(chance.choices(words, k=chance.randint(1, 6)))

    for day in ("2024-01-10", "2024-05-08", "2024-05-11"):
        chat(cy, *(f"{chance.choice(['Ana', 'Bo'])}: {sentence()}" for _ in range(8)), day=day)
    facts(cy, *(f"{sentence()} {number}" for number in range(6)))
    kinds = set()
    for _ in range(30):
        query = f"{chance.choice(['', 'When'])} {sentence()} {chance.choice(['', 'on 8 May'])}"
        cosines = [chance.choice([NAN, chance.uniform(-1, 1)]) for _ in range(30)]
        scores = score(query, cosines)
        parts = scores.parts(range(30))
        kinds.update(*parts)
        assert all(0 <= total < 1 for total in scores.total)
        assert all(share > 0 for each in parts for share in each.values())
        assert [sum(each.values()) for each in parts] == pytest.approx(scores.total.tolist())
        with monkeypatch.context() as patch:
            patch.setattr(scoring, "_CELLS_AT_ONCE", 1)
            assert score(query, cosines).total == pytest.approx(scores.total, abs=1e-5)
    assert kinds == {"words", "context", "meaning", "date"}


def test_a_long_query_takes_bounded_memory(cy):
    chat(cy, *(f"w{number}" for number in range(1000)))
    cy.results("w0")
    tracemalloc.start()
    try:
        assert len(cy.results(" ".join(f"w{number}" for number in range(5000)))) == 10
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    # All the counts at once would take 60 MB.
    assert peak < 20e6


def test_the_cosine_of_a_very_short_turn_counts_for_less(cy, score):
    chat(cy, "Ana: Bye", "Ana: I keep a gecko called Zip")
    assert score("reptile", [0.55, 0.5]).total.argmax() == 1
