"""Turns a corpus into request bytes, for a store of any size."""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count

from memwarden.protocol import Json

from . import BenchmarkError
from .corpus import Corpus
from .load import Request, post

OPERATIONS = ("get", "search", "write")
AGENT = "benchmark"

_WRITE_BATCH = 100
_IMPORT_BATCH = 1000
_TURNS_PER_SESSION = 25
_START = datetime(2024, 1, 1, tzinfo=UTC)
_CREATED = b'"created"'
_RESULT = b'"backend_origin"'


class Workload:
    """The requests for one server. Servers with stores of one size get the same ones, each with its own key.

    A store larger than the corpus repeats it under further subjects, so that only its size differs.
    """

    def __init__(self, corpus: Corpus, memories: int, key: str | None = None, prefix: str = "user") -> None:
        self.subjects = memories // corpus.per_subject
        self._corpus = corpus
        self._memories = memories
        self._key = key
        self._prefix = prefix
        # A repeated request id would be answered as a retry.
        self._serials = count()
        self._questions: list[list[str]] = [[] for _ in range(len(corpus.stored) // corpus.per_subject)]
        for position, text in corpus.questions:
            self._questions[position // corpus.per_subject].append(text)
        if not all(self._questions):
            raise BenchmarkError(f"The {corpus.name} leave a subject without a question.")

    def filling(self) -> Iterator[Request]:
        """By write/batch, which every server takes from an agent."""
        size = min(_WRITE_BATCH, self._corpus.per_subject)
        for start in range(0, self._memories, size):
            items = [{"memory": self._stored(position)} for position in range(start, start + size)]
            wire = self._wire("write/batch", "write", start // self._corpus.per_subject, {"items": items})
            yield Request(wire, _CREATED, size)

    def importing(self, first: int = 0) -> Iterator[Request]:
        """Needs an admin's key."""
        self._serials = count(first)
        for start in range(first, self._memories, _IMPORT_BATCH):
            memories = list(map(self._stored, range(start, min(start + _IMPORT_BATCH, self._memories))))
            yield Request(self._wire("import", "write", 0, {"memories": memories}), b"-memory-", len(memories))

    def first_searches(self) -> Iterator[Request]:
        """One for each subject."""
        chance = random.Random(0)
        return (self._search(subject, chance) for subject in range(self.subjects))

    def requests(self, operation: str) -> Iterator[Request]:
        """Without end, each for a subject drawn at random."""
        make, chance = {"get": self._get, "search": self._search, "write": self._write}[operation], random.Random(1)
        return (make(chance.randrange(self.subjects), chance) for _ in count())

    def _get(self, subject: int, chance: random.Random) -> Request:
        per_subject = self._corpus.per_subject
        memory_id = self._stored_id(subject * per_subject + chance.randrange(per_subject))
        return Request(self._wire("get", "read", subject, {"memory_id": memory_id}), json.dumps(memory_id).encode())

    def _search(self, subject: int, chance: random.Random) -> Request:
        question = chance.choice(self._questions[subject % len(self._questions)])
        payload = {"query": question, "subject": self._subject(subject), "limit": 10}
        return Request(self._wire("search", "search", subject, payload), _RESULT)

    def _write(self, subject: int, _: random.Random) -> Request:
        number, fresh = next(self._serials), self._corpus.fresh
        position = len(self._corpus.stored) + number
        memory = episode(
            f"{self._prefix}-new-{number:010}", self._subject(subject), position, fresh[number % len(fresh)]
        )
        return Request(self._wire("write", "write", subject, {"memory": memory}), _CREATED)

    def _stored(self, position: int) -> Json:
        subject, place = position // self._corpus.per_subject, position % len(self._corpus.stored)
        return episode(self._stored_id(position), self._subject(subject), place, self._corpus.stored[place])

    def _stored_id(self, position: int) -> str:
        return f"{self._prefix}-memory-{position:07}"

    def _subject(self, number: int) -> Json:
        return {"kind": "user", "id": f"{self._prefix}-{number}"}

    def _wire(self, path: str, action: str, subject: int, payload: Json) -> bytes:
        request_id = f"{self._prefix}-{path.replace('/', '-')}-{next(self._serials):010}"
        return envelope(path, action, request_id, self._subject(subject), payload, self._key)


def episode(memory_id: str, subject: Json, position: int, text: str) -> Json:
    return {
        "memory_id": memory_id,
        "subject": subject,
        "scope": "user",
        "type": "episodic_event",
        "content": {"statement": text},
        "source": {"kind": "chat", "ref": f"session-{position // _TURNS_PER_SESSION}"},
        "created_at": (_START + timedelta(minutes=position)).isoformat(),
    }


def envelope(path: str, action: str, request_id: str, subject: Json, payload: Json, key: str | None) -> bytes:
    context = {"actor_agent": AGENT, "acting_for_subject": subject, "requested_action": action}
    body = {"request_id": request_id, "policy_context": context, "payload": payload}
    return post(f"/mgp/{path}", json.dumps(body, separators=(",", ":")).encode(), key)
