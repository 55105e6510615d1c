"""`amp.import`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from pydantic_core import from_json

from memwarden import ConflictUnresolvedError, InvalidObjectError, MGPError, UnsupportedCapabilityError
from memwarden.protocol import Json
from memwarden.protocol._endpoints import IMPORT

from ...contract.problems import invalid
from ...governance.content.extensions import PINNED
from ..views import review_of
from .changing import require_whole
from .errors import OF_THE_CONNECTION, code_of
from .finding import link_parents, with_memory_ids
from .records import PRIVATE, as_memory, imported_id, status_of, timestamp
from .requests import Import, Row, read
from .scopes import Place, scope_shown
from .wording import message_of
from .writing import Outcome, attempt, is_archived, replacing, write_each

MOST_LINES = 10_000


@dataclass
class _Line:
    number: int
    amp_id: str
    place: Place
    memory: Json
    is_overwrite: bool = False

    @property
    def item(self) -> Json:
        return replacing(self.memory) if self.is_overwrite else {"memory": self.memory}


@dataclass
class _Tally:
    imported: int = 0
    skipped: int = 0
    errors: dict[int, MGPError] = field(default_factory=dict)
    review_id: str | None = None

    def add(self, line: _Line, outcome: Outcome, on_conflict: str) -> None:
        if not isinstance(outcome, MGPError) and (review_id := review_of(outcome)):
            self.review_id = self.review_id or review_id
            outcome = ConflictUnresolvedError(f"Not imported yet: it is held for review as {review_id}.")
        if not isinstance(outcome, MGPError):
            self.imported += 1
        elif on_conflict == "skip" and outcome.details.get("reason") == "already_exists":
            self.skipped += 1  # Another import got there first.
        else:
            self.errors[line.number] = outcome

    def answer(self, most_errors: int | None = None) -> Json:
        errors = [
            {"line": number, "amp_error_code": code_of(error), "message": message_of(error)}
            for number, error in sorted(self.errors.items())[:most_errors]
        ]
        counts = {"imported": self.imported, "skipped": self.skipped, "failed": len(errors)}
        return (
            counts | ({"errors": errors} if errors else {}) | ({"event_id": self.review_id} if self.review_id else {})
        )


async def import_rows(place: Place, asked: Import) -> Json:
    tally = _Tally()
    lines = await _settle_collisions(place, list(_read_lines(place, asked, tally)), asked.on_conflict, tally)
    if asked.on_conflict in ("fail_fast", "fail_atomic") and tally.errors:
        lines = [line for line in lines if asked.on_conflict == "fail_fast" and line.number < min(tally.errors)]
    arriving = {line.amp_id: line.memory["memory_id"] for line in lines}
    await link_parents(place, (line.memory for line in lines), arriving)

    if asked.on_conflict == "fail_atomic":
        await _write_all_or_none(lines, tally)
    elif asked.on_conflict == "fail_fast":
        for line in lines:
            tally.add(line, await attempt(line.place.caller, line.item), asked.on_conflict)
            if line.number in tally.errors:
                break
    else:
        await _write_in_runs(lines, asked.on_conflict, tally)
    return tally.answer(1 if asked.on_conflict.startswith("fail") else None)


def _read_lines(place: Place, asked: Import, tally: _Tally) -> Iterator[_Line]:
    # Not `splitlines`, which also splits at characters that JSON allows inside a string.
    texts = asked.ndjson.removeprefix("\ufeff").rstrip().split("\n", MOST_LINES)
    if len(texts) > MOST_LINES:
        raise invalid("ndjson", f"over the limit of {MOST_LINES} lines. Import it in parts")
    now = timestamp(place.caller.clock())
    for number, text in enumerate(texts, 1):
        if text.strip():
            try:
                yield _read_line(number, read(Row, _parsed(text), "row"), place, asked.scope_remap, now)
            except MGPError as error:
                tally.errors[number] = error


def _parsed(text: str) -> object:
    try:
        return from_json(text.encode(), allow_inf_nan=False)
    except ValueError:
        raise invalid("row", "is not valid JSON") from None


def _read_line(number: int, row: Row, asked: Place, scope_remap: str, now: str) -> _Line:
    if row.redacted:
        raise invalid("row", "is a redacted view, not the memory")
    if "\0" in row.id:
        raise invalid("id", "holds a NUL character")
    scope = row.scope.model_dump(exclude_none=True) if row.scope else {}
    for key, value in asked.scope.items():
        if scope.get(key, value) != value:
            raise invalid(f"scope.{key}", "contradicts the request's scope")
        if key not in scope and scope_remap == "strict":
            raise invalid(f"scope.{key}", "is missing. With scope_remap inherit, the request's scope fills it in")
    place = asked.narrowed(scope | asked.scope)
    memory_id = imported_id(place, row.id)
    memory = as_memory(place, memory_id, row.timestamp or now, row.content, row.source, row.metadata or {})
    memory["extensions"][PINNED] = row.status == "pinned"
    if row.visibility:
        memory["extensions"][PRIVATE] = row.visibility == "private"
    if row.status == "archived":
        memory["backend_ref"] = {"mgp_state": "expired"}
    return _Line(number, row.id, place, memory)


async def _settle_collisions(place: Place, lines: list[_Line], on_conflict: str, tally: _Tally) -> list[_Line]:
    """Returns those to write. A row collides with a memory, or an earlier row, of the same id and the same scope."""
    found = await with_memory_ids(place, (name for line in lines for name in (line.amp_id, line.memory["memory_id"])))
    kept, seen = [], set[str]()
    for line in lines:
        memory_id, encoded = line.memory["memory_id"], found.get(line.amp_id)
        existing = encoded if encoded and _is_in_scope(encoded, place, line) else found.get(memory_id)
        if existing or memory_id in seen:
            if on_conflict == "skip":
                tally.skipped += 1
                continue
            try:
                if on_conflict != "overwrite":
                    raise invalid("id", "is already in this scope")
                _aim_at(line, existing)
            except MGPError as error:
                tally.errors[line.number] = error
                continue
        seen.add(memory_id)
        kept.append(line)
    return kept


def _is_in_scope(found: Json, asked: Place, line: _Line) -> bool:
    return scope_shown(found) | asked.scope == line.place.scope


def _aim_at(line: _Line, existing: Json | None) -> None:
    line.is_overwrite = True
    if existing is None:
        return
    require_whole(existing)
    memory = existing["memory"]
    if status_of(existing) == "archived" and not is_archived(line.item):
        raise InvalidObjectError("The memory with this id is archived, and cannot be revived. Forget it first.")
    # Another protocol may have written it, and what governs it stays.
    stays = ("memory_id", "subject", "scope", "type", "sensitivity", "retention_policy")
    line.memory |= {name: memory[name] for name in stays if name in memory}
    line.place = line.place.acting_on(existing)


async def _write_in_runs(lines: list[_Line], on_conflict: str, tally: _Tally) -> None:
    for caller, group in groupby(lines, lambda line: line.place.caller):
        run = list(group)
        outcomes = await write_each(caller, [line.item for line in run])
        for line, outcome in zip(run, outcomes, strict=True):
            tally.add(line, outcome, on_conflict)


async def _write_all_or_none(lines: list[_Line], tally: _Tally) -> None:
    """MGP's import is one commit, but has one policy context, which names one agent and one user."""
    if not lines:
        return
    users = {line.place.subject["id"]: line.place.caller for line in lines if line.place.mgp_scope == "user"}
    if len(users) > 1 or len({line.place.caller.agent for line in lines}) > 1:
        message = "fail_atomic takes the rows of one agent and at most one user. Import each one's rows separately."
        raise UnsupportedCapabilityError(message)
    caller = next(iter(users.values()), lines[0].place.caller)
    try:
        await caller.call(IMPORT, memories=[line.memory for line in lines])
        tally.imported = len(lines)
    except MGPError as error:
        if error.status in OF_THE_CONNECTION or (at := _place_of(error)) is None:
            raise
        tally.errors[lines[at].number] = error


def _place_of(error: MGPError) -> int | None:
    """Which memory an import was refused for."""
    _, _, rest = error.details.get("field", "").partition("payload.memories[")
    at: int | None = error.details.get("index", int(rest.partition("]")[0]) if rest else None)
    return at
