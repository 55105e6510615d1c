"""Writes a LoCoMo conversation to a gateway, and asks its questions, through the SDK."""

import time
from typing import NamedTuple

import httpx

from memwarden import MGPClient, PolicyContextBuilder
from memwarden.protocol import Action, Json, PolicyContext

from . import BenchmarkError, servers
from .locomo import Conversation, Question

LIMIT = 10
_BATCH = 100
_PATIENCE_SECONDS = 600


class Answer(NamedTuple):
    conversation: Conversation
    question: Question
    shown: list[str]
    request_id: str = ""

    @property
    def recall(self) -> float:
        return len(self.question.evidence.intersection(self.shown)) / len(self.question.evidence)


def connect(port: int) -> MGPClient:
    # A transport of its own keeps httpx from sending loopback traffic to a proxy named in the environment.
    return MGPClient(f"http://{servers.HOST}:{port}", transport=httpx.HTTPTransport(), timeout=_PATIENCE_SECONDS)


def context(conversation: Conversation, action: Action) -> PolicyContext:
    return PolicyContextBuilder("benchmark", subject_id=conversation.name).build(action)


def write(client: MGPClient, conversation: Conversation) -> None:
    memories: list[Json] = [
        {
            "memory_id": turn.id,
            "subject": {"kind": "user", "id": conversation.name},
            "scope": "user",
            "type": "episodic_event",
            "content": {"statement": turn.statement},
            "source": {"kind": "chat", "ref": turn.source},
            "created_at": turn.created_at.isoformat(),
        }
        for turn in conversation.turns
    ]
    for start in range(0, len(memories), _BATCH):
        items = [{"memory": memory} for memory in memories[start : start + _BATCH]]
        for result in client.write_batch(context(conversation, "write"), items).data.results:
            if result.to_wire().get("resolution") != "created":
                raise BenchmarkError(f"A turn of {conversation.name} was not created: {result.to_wire()}")


def ask(client: MGPClient, conversation: Conversation, question: Question) -> Answer:
    """A reply is partial while turns are still being embedded, and is then asked for again."""
    search = {"query": question.text, "subject": {"kind": "user", "id": conversation.name}, "limit": LIMIT}
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (reply := client.search_memory(context(conversation, "search"), search)).data.partial_failure:
        if time.monotonic() > deadline:
            raise BenchmarkError(f"A search stayed partial: {reply.data.partial_failure.to_wire()}")
        time.sleep(1)
    return Answer(conversation, question, [result.memory.memory_id for result in reply.data.results], reply.request_id)
