"""Reads LoCoMo conversation files. The data is not part of this project."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from . import BenchmarkError

CREDIT = "Data: LoCoMo (Maharana et al., ACL 2024; snap-research/locomo), labelled by its authors and annotators."

# Category 5 is adversarial: the conversation does not hold the answer.
_ANSWERABLE = range(1, 5)


@dataclass(frozen=True)
class Turn:
    id: str
    text: str
    statement: str
    source: str
    created_at: datetime


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]


@dataclass(frozen=True)
class Conversation:
    name: str
    turns: list[Turn]
    questions: list[Question]


def read(file: Path) -> Conversation:
    """Turn ids lead with the conversation's name, so that several conversations can share a tenant."""
    name = f"locomo-{file.stem}"
    try:
        data = json.loads(file.read_bytes())
        turns = _turns(name, data)
        questions = _questions(name, data, {turn.id for turn in turns})
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise BenchmarkError(f"Cannot read {file} as a LoCoMo conversation: {error!r}") from None
    if not questions:
        raise BenchmarkError(f"{file} has no question whose evidence names a turn.")
    return Conversation(name, turns, questions)


def _turns(name: str, data: dict[str, Any]) -> list[Turn]:
    turns = []
    for session in filter(re.compile(r"session_\d+").fullmatch, data):
        start = datetime.strptime(data[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for position, turn in enumerate(data[session]):
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            statement = f"{turn['speaker']}: {turn['text']}{photo}"
            created_at = start + timedelta(seconds=position)
            turns.append(Turn(f"{name}-{turn['dia_id']}", turn["text"], statement, f"{name}/{session}", created_at))
    return turns


def _questions(name: str, data: dict[str, Any], turn_ids: set[str]) -> list[Question]:
    questions = []
    for item in data["qa"]:
        # A few labels hold several ids in one string.
        named = re.findall(r"D\d+:\d+", " ".join(item["evidence"]))
        evidence = frozenset(f"{name}-{label}" for label in named) & turn_ids
        if evidence and item["category"] in _ANSWERABLE:
            questions.append(Question(item["question"], evidence))
    return questions
