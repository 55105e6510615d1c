"""Turns a corpus into request bytes. Every server gets the same sequence, with its own key if it has one."""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import cycle

from memwarden.protocol import Json

from .corpus import MEMORIES, PER_SUBJECT, Corpus
from .load import Request, post

OPERATIONS = ("get", "search", "write")
AGENT = "benchmark"

# Replaced by a number of the same width at sending time, so that ids are unique and Content-Length holds.
_SERIAL = "@serial@@@"
_BATCH = 100
_TURNS_PER_SESSION = 25
_START = datetime(2024, 1, 1, tzinfo=UTC)
_CREATED = b'"created"'
_RESULT = b'"backend_origin"'


class Workload:
    def __init__(self, corpus: Corpus) -> None:
        self._batches = [_batch(corpus.stored, start) for start in range(0, MEMORIES, _BATCH)]
        self._templates = {
            "get": [_get(position) for position in random.Random(0).sample(range(MEMORIES), MEMORIES)],
            "search": [_search(position, text) for position, text in corpus.questions],
            "write": [_write(number, text) for number, text in enumerate(corpus.fresh)],
        }

    def filling(self, key: str | None = None) -> Iterator[Request]:
        return _numbered(iter(self._batches), key)

    def requests(self, operation: str, key: str | None = None) -> Iterator[Request]:
        return _numbered(cycle(self._templates[operation]), key)


def _numbered(templates: Iterator[Request], key: str | None) -> Iterator[Request]:
    placeholder = _SERIAL.encode()
    first_line_end = f"\r\nX-MGP-API-Key: {key}\r\n".encode() if key else b"\r\n"
    for number, (wire, expected, at_least) in enumerate(templates):
        yield Request(
            wire.replace(placeholder, b"%010d" % number).replace(b"\r\n", first_line_end, 1), expected, at_least
        )


def _batch(texts: list[str], start: int) -> Request:
    subject = _subject(start // PER_SUBJECT)
    items = [{"memory": _memory(_stored_id(at), subject, at, texts[at])} for at in range(start, start + _BATCH)]
    return Request(_envelope("write/batch", "write", subject, {"items": items}), _CREATED, _BATCH)


def _get(position: int) -> Request:
    memory_id = _stored_id(position)
    wire = _envelope("get", "read", _subject(position // PER_SUBJECT), {"memory_id": memory_id})
    return Request(wire, json.dumps(memory_id).encode())


def _search(position: int, text: str) -> Request:
    subject = _subject(position // PER_SUBJECT)
    return Request(_envelope("search", "search", subject, {"query": text, "subject": subject, "limit": 10}), _RESULT)


def _write(number: int, text: str) -> Request:
    subject = _subject(number % (MEMORIES // PER_SUBJECT))
    memory = _memory(f"new-{_SERIAL}", subject, MEMORIES + number, text)
    return Request(_envelope("write", "write", subject, {"memory": memory}), _CREATED)


def _stored_id(position: int) -> str:
    return f"stored-{position:04}"


def _subject(number: int) -> Json:
    return {"kind": "user", "id": f"user-{number}"}


def _memory(memory_id: str, subject: Json, position: int, text: str) -> Json:
    return {
        "memory_id": memory_id,
        "subject": subject,
        "scope": "user",
        "type": "episodic_event",
        "content": {"statement": text},
        "source": {"kind": "chat", "ref": f"session-{position // _TURNS_PER_SESSION}"},
        "created_at": (_START + timedelta(minutes=position)).isoformat(),
    }


def _envelope(path: str, action: str, subject: Json, payload: Json) -> bytes:
    context = {"actor_agent": AGENT, "acting_for_subject": subject, "requested_action": action}
    body = {"request_id": f"{path.replace('/', '-')}-{_SERIAL}", "policy_context": context, "payload": payload}
    return post(f"/mgp/{path}", json.dumps(body, separators=(",", ":")).encode())
