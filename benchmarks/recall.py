"""Measures recall@10 on LoCoMo through HTTP: Memwarden with and without a model, mgp-gateway, and plain BM25.

LoCoMo is by Maharana et al. (ACL 2024, snap-research/locomo), whose authors and annotators labelled it.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import httpx

from memwarden import MGPClient, MGPError, PolicyContextBuilder
from memwarden.protocol import Action, Json, PolicyContext
from memwarden_adapters import SearchRequest, TextIndex

from . import BenchmarkError, locomo, machine, options, servers
from .locomo import Conversation, Question
from .report import markdown_table, progress, write_json

_LIMIT = 10
_BATCH = 100
_MODEL = "Xenova/all-MiniLM-L6-v2"
_WITH_MODEL = "Memwarden with MiniLM"
# Its graph adapter recalls next to nothing here: 0.02, against 0.47.
_REFERENCE_ADAPTER = "memory"
_PATIENCE_SECONDS = 600


class Answer(NamedTuple):
    conversation: Conversation
    question: Question
    shown: list[str]
    request_id: str = ""

    @property
    def recall(self) -> float:
        return len(self.question.evidence.intersection(self.shown)) / len(self.question.evidence)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall", description=__doc__)
    parser.add_argument("folder", type=options.folder, metavar="DIR", help="holds one JSON file a conversation")
    parser.add_argument("--json", type=options.output_file, metavar="FILE", help="also write the figures here")
    parser.add_argument(
        "--reference",
        type=lambda text: Path(text).absolute(),
        default=options.ROOT / ".venv-reference" / "bin" / "mgp-gateway",
        metavar="PROGRAM",
        help="mgp-gateway (default: .venv-reference's)",
    )
    given = parser.parse_args()
    try:
        found = measure(given.folder, given.reference)
    except BenchmarkError as error:
        sys.exit(f"Failed. {error}")
    rows = [[system, *(f"{recall:.3f}" for recall in each.values())] for system, each in found.items()]
    print(markdown_table([[f"Recall@{_LIMIT}", *next(iter(found.values()))], *rows]), locomo.CREDIT, sep="\n\n")
    if given.json:
        write_json(given.json, {"recall": found})


def measure(folder: Path, reference: Path) -> dict[str, dict[str, float]]:
    """Each system's recall in each conversation, and over "all" questions."""
    conversations = [locomo.read(file) for file in sorted(folder.glob("*.json"))]
    if not conversations:
        raise BenchmarkError(f"{folder} holds no JSON file.")
    peer = f"mgp-gateway {machine.version_of_reference(reference)}, {_REFERENCE_ADAPTER}"
    # First, since it is the likeliest not to start.
    with_model = _served(conversations, _WITH_MODEL, lambda home: servers.memwarden(home, "--embedding-model", _MODEL))
    ours = _served(conversations, "Memwarden", servers.memwarden)
    theirs = _served(conversations, peer, partial(servers.reference, reference, _REFERENCE_ADAPTER))
    plain = _recalls([answer for conversation in conversations for answer in _by_bm25(conversation)])
    return {"Memwarden": ours, _WITH_MODEL: with_model, peer: theirs, "Plain BM25": plain}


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
    search = {"query": question.text, "subject": {"kind": "user", "id": conversation.name}, "limit": _LIMIT}
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (reply := client.search_memory(context(conversation, "search"), search)).data.partial_failure:
        if time.monotonic() > deadline:
            raise BenchmarkError(f"A search stayed partial: {reply.data.partial_failure.to_wire()}")
        time.sleep(1)
    return Answer(conversation, question, [result.memory.memory_id for result in reply.data.results], reply.request_id)


def _served(
    conversations: Sequence[Conversation], name: str, start: Callable[[Path], AbstractContextManager[int]]
) -> dict[str, float]:
    with (
        tempfile.TemporaryDirectory(prefix="memwarden-recall-") as home,
        start(Path(home)) as port,
        connect(port) as client,
    ):
        answers = []
        try:
            for conversation in conversations:
                write(client, conversation)
                answers += [ask(client, conversation, question) for question in conversation.questions]
        except MGPError as error:
            raise BenchmarkError(f"{name}: {error}") from None
    recalls = _recalls(answers)
    progress(f"{name}: {recalls['all']:.3f} over {len(answers)} questions")
    return recalls


def _by_bm25(conversation: Conversation) -> list[Answer]:
    """With stemming and stop words, k1 = 1.2 and b = 0.75."""
    index, answers = TextIndex(), []
    for turn in conversation.turns:
        index.add(conversation.name, turn.id, turn.id, turn.statement)
    for question in conversation.questions:
        hits = index.search(SearchRequest(partitions=[conversation.name], query=question.text, limit=_LIMIT))
        answers.append(Answer(conversation, question, [hit.memory_id for hit in hits]))
    return answers


def _recalls(answers: Sequence[Answer]) -> dict[str, float]:
    groups: dict[str, list[float]] = {}
    for answer in answers:
        groups.setdefault(answer.conversation.name, []).append(answer.recall)
    return {**{name: mean(each) for name, each in groups.items()}, "all": mean(answer.recall for answer in answers)}


if __name__ == "__main__":
    main()
