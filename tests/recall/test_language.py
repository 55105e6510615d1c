import pytest

from memwarden_gateway.settings import SettingsError, load_settings

from .writing import chat, facts


@pytest.mark.parametrize(
    ("language", "statement", "other", "query"),
    [
        ("German", "Die Häuser sind alt", "Das ist der Hund", "Wo ist das Haus?"),
        ("SPANISH", "Canta canciones", "El perro de la vecina", "¿Cuál es la canción?"),
        ("french", "Les chevaux dorment", "Le chat est ici", "Quel est le cheval ?"),
        ("russian", "Мы любим собаку", "Где это было", "Где собаки?"),
        ("russian", "Купил новый стол", "Где это было", "новые"),
        ("spanish", "Ana comió pan", "El perro", "comer"),
        ("french", "Elle est arrivée", "Le chat", "ARRIVER"),
        ("german", "Café in der Hauptstraße", "Der Hund", "HAUPTSTRASSE"),
        ("finnish", "Asun talossa", "Kissa nukkuu", "talo"),
        ("None", "two cats", "one cat", "cats"),
    ],
)
def test_words_are_stemmed_and_dropped_by_language(start_gateway, language, statement, other, query):
    cy = start_gateway(adapter="memory", language=language).agent("cy")
    facts(cy, statement, other)
    assert cy.found(query) == [statement]


def test_another_language_applies_to_what_is_already_stored(start_gateway):
    english = start_gateway()
    facts(english.agent("cy"), "Les chevaux dorment")
    assert english.agent("cy").found("cheval") == []
    assert start_gateway(english.data_dir, language="french").agent("cy").found("cheval") == ["Les chevaux dorment"]


def test_english_signals_are_for_english_alone(start_gateway):
    cy = start_gateway(adapter="memory", language="dutch").agent("cy")
    chat(cy, "bought kayak yesterday", "goed", day="2024-05-08")
    chat(cy, "sold kayak gladly", "prima")
    assert cy.found("buy") == cy.found("in May") == []
    assert cy.found("When kayak")[0] == "sold kayak gladly"
    assert set(cy.found("2024-05-08")) == {"bought kayak yesterday", "goed"}


@pytest.mark.parametrize("language", ["klingon", "en", "porter"])
def test_an_unknown_language_is_refused_with_the_choices(language):
    with pytest.raises(SettingsError, match=r"--language: must be none, or one of arabic, .*english, .*yiddish"):
        load_settings({"language": language}, {})
