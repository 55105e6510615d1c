"""Legal holds, which block purge and erasure and nothing else."""

from collections.abc import Iterable, Sequence
from functools import partial

from memwarden import ConflictUnresolvedError, MemoryNotFoundError
from memwarden.protocol import Subject
from memwarden.protocol._subjects import HoldPage, HoldPlacement, HoldQuery, HoldRelease, LegalHold

from ...clock import format_time
from ...ids import new_key
from ...ledger.erasure import legal_holds
from ...ledger.erasure.legal_holds import HoldRow
from ...ledger.erasure.subject_rows import Doomed
from ...ledger.hashing import Hasher
from ...ledger.memories.catalog import Entry
from ..content.debts import owe_scrub
from ..core.discretion import speak_of
from ..core.operation import Operation
from ..core.tokens import make_token, read_token

_DEFAULT_LIMIT = 100


def covers_of(hasher: Hasher, memories: Iterable[Entry | Doomed]) -> set[str]:
    return {
        cover
        for each in memories
        for cover in (legal_holds.of_subject(each.subject_hash), legal_holds.of_memory(hasher, each.memory_id))
    }


async def require_no_hold(op: Operation, memories: Iterable[Entry]) -> None:
    covered = covers_of(op.hasher, memories)
    if holds := await op.rely_on(partial(legal_holds.covering, tenant=op.tenant, covered=covered)):
        raise under_hold(op, holds, "the memory, or one derived from it, so it can be hidden but not purged")


def under_hold(op: Operation, holds: Sequence[HoldRow], what: str) -> ConflictUnresolvedError:
    """Only an admin learns which holds, since one may be on another subject's memory."""
    which = {"hold_ids": [hold.hold_id for hold in holds]} if op.caller.identity.role == "admin" else {}
    return ConflictUnresolvedError(f"A legal hold covers {what}.", {"reason": "legal_hold", **which})


async def place(op: Operation, placement: HoldPlacement) -> LegalHold:
    op.event.reason, op.event.is_for_subject = placement.reason, False
    subject, memory_id = placement.subject, placement.memory_id
    name = speak_of(op, subject) if subject else None
    op.require("legal_hold")
    if name:
        covers = legal_holds.of_subject(name.hash)
    else:
        entry = await op.existing_entry(memory_id or "", to_change=True)
        covers = legal_holds.of_memory(op.hasher, entry.memory_id)
    standing = await op.rely_on(partial(legal_holds.covering, tenant=op.tenant, covered=[covers]))
    # So that a retry does not leave a second hold to release.
    hold = next((hold for hold in standing if hold.reason == placement.reason), None)
    if hold is None:
        kind, subject_id = (subject.kind, subject.id) if subject else (None, None)
        credential = op.caller.identity.credential
        hold = new = HoldRow(
            op.tenant, f"hold_{new_key()}", covers, placement.reason, credential, kind, subject_id, memory_id, op.now
        )
        op.on_commit(lambda session, _: legal_holds.add(session, new))
    op.event.reason = f"{hold.hold_id}: {op.event.reason}"
    return _described(hold)


async def list_holds(op: Operation, query: HoldQuery) -> HoldPage:
    op.event.is_for_subject = False
    op.require("legal_hold")
    after = read_token(op, "", query.pagination_token) if query.pagination_token else ""
    limit = op.page_size(query.limit or _DEFAULT_LIMIT)
    found = await op.read(partial(legal_holds.page, tenant=op.tenant, after=after, limit=limit + 1), heavy=True)
    op.event.result_count = len(page := found[:limit])
    next_token = make_token(op, "", page[-1].hold_id) if len(found) > limit else None
    return HoldPage(holds=list(map(_described, page)), next_token=next_token)


async def release(op: Operation, asked: HoldRelease) -> LegalHold:
    op.event.reason, op.event.is_for_subject = ": ".join(filter(None, (asked.hold_id, asked.reason))), False
    op.require("legal_hold")
    hold = await op.rely_on(partial(legal_holds.get, tenant=op.tenant, hold_id=asked.hold_id))
    if hold is None:
        raise MemoryNotFoundError(f"No legal hold has the id {asked.hold_id!r}.", {"reason": "hold_not_found"})
    described = _described(hold)
    if described.subject:
        speak_of(op, described.subject)
    op.event.target = hold.memory_id or op.event.target
    op.on_commit(lambda session, _: legal_holds.drop(session, hold))
    op.on_commit(lambda session, _: owe_scrub(session))
    return described


def _described(hold: HoldRow) -> LegalHold:
    return LegalHold(
        hold_id=hold.hold_id,
        subject=Subject(kind=hold.subject_kind, id=hold.subject_id) if hold.subject_id else None,
        memory_id=hold.memory_id,
        reason=hold.reason,
        placed_at=format_time(hold.placed_at),
        credential=hold.credential,
    )
