"""The texts and questions of the benchmarks: generated from a seed, or taken from LoCoMo."""

import random
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from . import BenchmarkError, locomo

MEMORIES = 2000
PER_SUBJECT = 500

_SEED = 1
_FRESH_TEXTS = 10_000
_QUESTIONS = 1000
_VOCABULARY = 6000
_STOP_WORD_SHARE = 0.55

_SPEAKERS = ("Amara", "Bruno", "Chiara", "Dmitri", "Elena", "Farid", "Greta", "Hiro")
_STOP_WORDS = (
    "I the to and a you it that my of for is so with was in me have on we this be your are but what about at how they"
    " been our when from all had some them do up out more there her an as can very by"
)
_COMMON_WORDS = (
    "great time love work family friends week new good day help life people home kids trip dog music book game team"
    " started feel made weekend school project dinner park photo painting running class city garden movie birthday"
    " coffee plans sister brother mother father job beach hiking cooking concert moved bought learned visited favorite"
    " summer morning doctor meeting car store studio recipe camping guitar volunteer festival museum training wedding"
)
_QUESTION_FORMS = (
    "What did {who} say about the {0}?",
    "When did {who} mention {0} and {1}?",
    "How does {who} feel about the {0} {1}?",
    "Why did {who} bring up {0} with the {1} and {2}?",
    "Where was the {0} {1}?",
)


@dataclass(frozen=True)
class Corpus:
    name: str
    stored: list[str]
    per_subject: int
    # The texts of the measured writes, used again once they run out.
    fresh: list[str]
    # Each with the position of a stored text that answers it, which decides whose question it is.
    questions: list[tuple[int, str]]


@cache
def generated(memories: int = MEMORIES, per_subject: int = PER_SUBJECT) -> Corpus:
    chance = random.Random(_SEED)
    stop_words, vocabulary = _STOP_WORDS.split(), _vocabulary(chance)
    stop_weights, weights = _zipf(len(stop_words)), _zipf(len(vocabulary))
    texts, topics = [], []
    for position in range(memories + min(_FRESH_TEXTS, 5 * memories)):
        length = chance.randint(15, 30)
        stops = round(length * _STOP_WORD_SHARE)
        topic = chance.choices(vocabulary, cum_weights=weights, k=length - stops)
        words = topic + chance.choices(stop_words, cum_weights=stop_weights, k=stops)
        chance.shuffle(words)
        texts.append(f"{_speaker(position, per_subject)}: {' '.join(words)}.")
        topics.append(topic)
    questions = []
    for position in chance.sample(range(memories), min(_QUESTIONS, memories)):
        form, who = chance.choice(_QUESTION_FORMS), _speaker(position, per_subject)
        questions.append((position, form.format(*chance.sample(topics[position], 3), who=who)))
    return Corpus("generated text", texts[:memories], per_subject, texts[memories:], questions)


def from_locomo(folder: Path, memories: int = MEMORIES, per_subject: int = PER_SUBJECT) -> Corpus:
    conversations = [locomo.read(file) for file in sorted(folder.glob("*.json"))]
    turns = [turn for conversation in conversations for turn in conversation.turns]
    if len(turns) <= memories:
        raise BenchmarkError(f"{folder} holds {len(turns)} LoCoMo turns; more than {memories} are needed.")
    positions = {turn.id: position for position, turn in enumerate(turns[:memories])}
    questions = [
        (positions[answer], question.text)
        for conversation in conversations
        for question in conversation.questions
        if (answer := min(question.evidence)) in positions
    ]
    # A slow server gets through only the first few, which must not all come from one conversation.
    random.Random(_SEED).shuffle(questions)
    texts = [turn.statement for turn in turns]
    return Corpus("LoCoMo turns", texts[:memories], per_subject, texts[memories:], questions)


def _speaker(position: int, per_subject: int) -> str:
    """Two people take turns in each subject's conversation, so a name matches half of that subject's memories."""
    return _SPEAKERS[(position // per_subject * 2 + position % 2) % len(_SPEAKERS)]


def _vocabulary(chance: random.Random) -> list[str]:
    """Real words at the frequent end, and made-up ones for the long tail."""
    words = dict.fromkeys(_COMMON_WORDS.split())
    syllables = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in "aeiou"]
    while len(words) < _VOCABULARY:
        stem = "".join(chance.choices(syllables, k=chance.randint(2, 3)))
        words[stem + chance.choice(("", "n", "r", "s", "ted", "ling"))] = None
    return list(words)


def _zipf(size: int) -> list[float]:
    # Mandelbrot's offset flattens the head, as in real text.
    return list(accumulate(1 / (rank + 2.7) for rank in range(1, size + 1)))
