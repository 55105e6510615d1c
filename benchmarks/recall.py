"""Measures recall@10 on LoCoMo through HTTP: Memwarden with and without a model, mgp-gateway, and plain BM25.

LoCoMo is by Maharana et al. (ACL 2024, snap-research/locomo), whose authors and annotators labelled it.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from statistics import mean

from memwarden import MGPError
from memwarden_adapters import SearchRequest, TextIndex

from . import BenchmarkError, locomo, machine, options, servers
from .locomo import Conversation
from .locomo_client import LIMIT, Answer, ask, connect, write
from .report import markdown_table, progress, write_json

_MODEL = "Xenova/all-MiniLM-L6-v2"
_WITH_MODEL = "Memwarden with MiniLM"
# Its graph adapter recalls next to nothing here: 0.02, against 0.47.
_REFERENCE_ADAPTER = "memory"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall", description=__doc__)
    parser.add_argument("folder", type=options.folder, metavar="DIR", help="holds one JSON file a conversation")
    parser.add_argument("--json", type=options.output_file, metavar="FILE", help="also write the figures here")
    options.add_reference_option(parser)
    given = parser.parse_args()
    try:
        found = measure(given.folder, given.reference)
    except BenchmarkError as error:
        sys.exit(f"Failed. {error}")
    rows = [[system, *(f"{recall:.3f}" for recall in each.values())] for system, each in found.items()]
    print(markdown_table([[f"Recall@{LIMIT}", *next(iter(found.values()))], *rows]), locomo.CREDIT, sep="\n\n")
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
        hits = index.search(SearchRequest(partitions=[conversation.name], query=question.text, limit=LIMIT))
        answers.append(Answer(conversation, question, [hit.memory_id for hit in hits]))
    return answers


def _recalls(answers: Sequence[Answer]) -> dict[str, float]:
    groups: dict[str, list[float]] = {}
    for answer in answers:
        groups.setdefault(answer.conversation.name, []).append(answer.recall)
    return {**{name: mean(each) for name, each in groups.items()}, "all": mean(answer.recall for answer in answers)}


if __name__ == "__main__":
    main()
