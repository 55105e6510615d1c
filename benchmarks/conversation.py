"""Runs LoCoMo conversations through the SDK: write, restart, search, purge one turn, and account for it all.

LoCoMo is by Maharana et al. (ACL 2024, snap-research/locomo), whose authors and annotators labelled it.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from memwarden import AuditQuery, MemoryNotFoundError, MGPClient, MGPError
from memwarden.protocol import AuditTailQuery

from . import BenchmarkError, locomo, servers
from .locomo import Conversation, Turn
from .locomo_client import Answer, ask, connect, context, write

_SCRUB_SECONDS = 10
_PAGE = 1000
_DISTINCTIVE_CHARS = 40


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.conversation", description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="a LoCoMo conversation, as JSON")
    files = parser.parse_args().files
    if len({file.stem for file in files}) < len(files):
        parser.error("each file needs a name of its own, which becomes its subject")
    try:
        conversations = [locomo.read(file) for file in files]
        with tempfile.TemporaryDirectory(prefix="memwarden-conversation-") as folder:
            _run(conversations, Path(folder))
    except (BenchmarkError, MGPError) as error:
        sys.exit(f"Failed. {error}")


def _run(conversations: Sequence[Conversation], folder: Path) -> None:
    print(locomo.CREDIT)
    with _gateway(folder) as client:
        for conversation in conversations:
            write(client, conversation)
    with _gateway(folder) as client:
        print(f"Wrote {sum(len(each.turns) for each in conversations):,} turns, and restarted the gateway.")
        answers = [ask(client, each, question) for each in conversations for question in each.questions]
        answer, turn = _choose_turn(conversations, answers)
        _purge(client, answer, turn, servers.data_dir(folder))
        _count_events(client, conversations)
        _trace(client, answer.conversation, turn, {each.request_id for each in answers if turn.id in each.shown})
        _verify_chain(servers.data_dir(folder))


@contextmanager
def _gateway(folder: Path) -> Iterator[MGPClient]:
    with servers.memwarden(folder) as port, connect(port) as client:
        yield client


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise BenchmarkError(problem)


def _choose_turn(conversations: Sequence[Conversation], answers: Sequence[Answer]) -> tuple[Answer, Turn]:
    """The first turn that rightly answered a question, and whose text a scan of the files can tell from all others."""
    turns = {turn.id: turn for conversation in conversations for turn in conversation.turns}
    for answer in answers:
        for turn in (turns[shown] for shown in answer.shown if shown in answer.question.evidence):
            # Text that JSON escapes is stored as other bytes.
            is_stored_as_is = json.dumps(turn.text)[1:-1] == turn.text
            is_unique = sum(turn.text in other.statement for other in turns.values()) == 1
            if is_stored_as_is and is_unique and len(turn.text) >= _DISTINCTIVE_CHARS:
                return answer, turn
    raise BenchmarkError("No search returned a turn that is distinctive enough to look for in the files.")


def _purge(client: MGPClient, answer: Answer, turn: Turn, data_dir: Path) -> None:
    conversation = answer.conversation
    print(f'\nPurging {turn.id}, result {answer.shown.index(turn.id) + 1} for "{answer.question.text}"')
    stored = client.get_memory(context(conversation, "read"), turn.id).data.consumable_text
    _require(stored == turn.statement, "The turn came back changed.")
    holders = _files_holding(data_dir, turn.text)
    _require(holders, "The text is in no file before the purge, so its absence afterwards would prove nothing.")
    print(f"  before  get returns it; its text is in {', '.join(holders)}")

    state = client.purge_memory(context(conversation, "purge"), turn.id, reason="Asked to forget it").data.state
    purged_at = time.monotonic()
    print(f"  purge   {state}")
    try:
        client.get_memory(context(conversation, "read"), turn.id)
    except MemoryNotFoundError as error:
        _require(error.status == 404, f"get answered {error.status}, not 404.")
        print(f"  get     {error.status} {error.code}")
    else:
        raise BenchmarkError("get still returns the purged turn.")
    shown = ask(client, conversation, answer.question).shown
    _require(turn.id not in shown, "search still returns the purged turn.")
    print(f"  search  {len(shown)} results for the same question, and it is not among them")
    while holders := _files_holding(data_dir, turn.text):
        _require(time.monotonic() - purged_at < _SCRUB_SECONDS, f"The text is still in {', '.join(holders)}.")
        time.sleep(0.05)
    print(f"  bytes   its text is in no file of the data folder, {time.monotonic() - purged_at:.2f} s after the reply")


def _files_holding(folder: Path, text: str) -> list[str]:
    holders = []
    for file in sorted(folder.rglob("*")):
        # SQLite's side files come and go.
        with suppress(FileNotFoundError):
            if file.is_file() and text.encode() in file.read_bytes():
                holders.append(str(file.relative_to(folder)))
    return holders


def _count_events(client: MGPClient, conversations: Sequence[Conversation]) -> None:
    # Besides the turns and questions, `_purge` made a get, the purge, a get that found nothing, and a search.
    done = Counter(
        {
            ("write", "allow"): sum(len(each.turns) for each in conversations),
            ("search", "allow"): sum(len(each.questions) for each in conversations) + 1,
            ("read", "allow"): 1,
            ("purge", "allow"): 1,
            ("read", "deny"): 1,
        }
    )
    recorded: Counter[tuple[str, str]] = Counter(
        (event.action, event.decision.decision)
        for conversation in conversations
        for event in client.iter_audit_events(context(conversation, "read"), AuditQuery(limit=_PAGE))
    )
    print(f"\n{'Audit query':<16}{'Events':>7}{'Requests made':>15}")
    for kind in done | recorded:
        print(f"  {kind[0]:<8}{kind[1]:<6}{recorded[kind]:>7}{done[kind]:>15}")
    _require(recorded == done, "The audit log does not match the requests that were made.")


def _trace(client: MGPClient, conversation: Conversation, turn: Turn, searches: set[str]) -> None:
    query = AuditTailQuery(target_memory_id=turn.id, limit=_PAGE)
    entries = client.tail_audit(context(conversation, "read"), query).data.entries
    print(f"\nEvents that concern {turn.id}")
    # Runs of like events share a line.
    lines: list[tuple[str, list[str]]] = []
    for entry in entries:
        decision = entry.event.decision
        notes = [f"{entry.operation:<12}{decision.decision}"]
        notes += [decision.reason_code] if decision.decision != "allow" else []
        notes += [f"showed it {entry.disclosed[turn.id]}"] if turn.id in entry.disclosed else []
        notes += [f'reason "{entry.reason}"'] if entry.reason else []
        if not lines or lines[-1][0] != ", ".join(notes):
            lines.append((", ".join(notes), []))
        lines[-1][1].append(f"#{entry.sequence}")
    for what, sequences in lines:
        print(f"  {what}: {' '.join(sequences)}")
    expected = ["write", *["search"] * len(searches), "read", "purge", "read"]
    _require([entry.event.action for entry in entries] == expected, f"Expected these events: {', '.join(expected)}.")
    recorded = {entry.event.request_id for entry in entries if entry.event.action == "search"}
    _require(recorded == searches, "These are not the searches that returned the turn.")


def _verify_chain(data_dir: Path) -> None:
    command = [*servers.MEMWARDEN, "audit", "verify", "--data-dir", str(data_dir)]
    result = subprocess.run(
        command, capture_output=True, text=True, cwd=data_dir.parent, env=servers.default_environment(), timeout=120
    )
    print("\n$ memwarden audit verify")
    print(*(line.rstrip() for line in (result.stdout + result.stderr).splitlines() if line.strip()), sep="\n")
    _require(result.returncode == 0, "The audit chain does not verify.")


if __name__ == "__main__":
    main()
