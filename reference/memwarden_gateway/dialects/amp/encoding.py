"""`amp.encode` and `amp.batch_encode`."""

from collections import Counter
from collections.abc import Sequence

from memwarden import MGPError
from memwarden.protocol import Json

from ...governance.content.extensions import DEDUPE_KEY
from ...governance.writing.screening.credentials import may_hold_credential, without_credentials
from ..views import review_of
from .errors import code_of
from .finding import link_parents, with_memory_ids
from .records import PRIVATE, as_memory, id_shown, is_same_json, metadata_of, new_id, source_of, timestamp, visibility
from .requests import BatchEncode, Encode, Entry, read
from .scopes import Place, digest
from .wording import message_of
from .writing import Outcome, write_all, write_each


def dedupe_key(scope: Json, content: str) -> str:
    """It is stored, so it must not let anyone test guesses at a credential that screening took out."""
    is_suspect = may_hold_credential(content.encode(errors="replace"))
    return f"amp:{digest(scope, without_credentials(content) if is_suspect else content)}"


async def encode(place: Place, asked: Encode) -> Json:
    memory = _proposed(place, asked, place.caller.clock())
    if asked.private is not None:
        memory["extensions"][PRIVATE] = asked.private
    (answer,) = await _store(place, [memory], [asked.force])
    if isinstance(answer, MGPError):
        raise answer
    return answer if asked.private is None else answer | {"visibility": visibility(asked.private)}


async def batch_encode(place: Place, asked: BatchEncode) -> Json:
    answers: dict[int, Outcome] = {}
    memories, forced, now = dict[int, Json](), list[bool](), place.caller.clock()
    for at, given in enumerate(asked.entries):
        try:
            entry = read(Entry, given, "entry")
            # A microsecond apart, so that an export keeps their order.
            memories[at] = _proposed(place, entry, now + at)
            forced.append(entry.force)
        except MGPError as error:
            answers[at] = error
    answers.update(zip(memories, await _store(place, list(memories.values()), forced), strict=True))
    results = [_as_row(answers[at]) for at in range(len(answers))]
    counts = Counter(result["status"] for result in results)
    summary = {status: counts[status] for status in ("stored", "below_threshold", "duplicate")}
    return {"results": results, "summary": summary | {"failed": len(results) - sum(summary.values())}}


def _as_row(answer: Outcome) -> Json:
    if not isinstance(answer, MGPError):
        return answer
    status = "invalid_request" if code_of(answer) == "invalid_request" else "backend_error"
    return {"status": status, "message": message_of(answer)}


def _proposed(place: Place, asked: Encode | Entry, now: int) -> Json:
    return as_memory(place, new_id(place), timestamp(now), asked.content, asked.source, asked.metadata or {})


async def _store(place: Place, memories: Sequence[Json], forced: Sequence[bool]) -> list[Outcome]:
    """The first memory with some text takes that text's key. The gateway refuses a second, even in a race."""
    await link_parents(place, memories)
    items, claimed = [], set[str]()
    for memory, is_forced in zip(memories, forced, strict=True):
        key = dedupe_key(place.scope, memory["content"]["statement"])
        keyed = {**memory, "extensions": {**memory["extensions"], DEDUPE_KEY: key}}
        items.append({"memory": memory if is_forced and key in claimed else keyed})
        claimed.add(key)
    outcomes = await write_all(place.caller, items)
    answers = list(map(_answer, outcomes))

    holders = {at: holder for at, outcome in enumerate(outcomes) if (holder := _holder_of_key(outcome))}
    try:
        found = await with_memory_ids(place, (holder for at, holder in holders.items() if not forced[at]))
    except MGPError:
        found = {}  # What cannot be compared is stored.
    again = [at for at, holder in holders.items() if forced[at] or not _repeats(memories[at], found.get(holder))]
    for at, holder in holders.items():
        answers[at] = {"status": "duplicate", "id": id_shown(holder)}
    rewritten = await write_each(place.caller, [{"memory": memories[at]} for at in again])
    for at, outcome in zip(again, rewritten, strict=True):
        answers[at] = _answer(outcome)
    return answers


def _holder_of_key(outcome: Outcome) -> str | None:
    details = outcome.details if isinstance(outcome, MGPError) else {}
    return details["memory_id"] if details.get("reason") == "already_exists" else None


def _repeats(memory: Json, found: Json | None) -> bool:
    """To call it a duplicate must lose nothing."""

    def substance(each: Json) -> list[object]:
        return [each["content"].get("statement"), source_of(each), metadata_of(each)]

    return found is not None and is_same_json(substance(memory), substance(found["memory"]))


def _answer(outcome: Outcome) -> Outcome:
    if isinstance(outcome, MGPError):
        return outcome
    stored = {"status": "stored", "id": outcome["memory"]["memory_id"]}
    return stored | {"status": "queued", "event_id": review} if (review := review_of(outcome)) else stored
