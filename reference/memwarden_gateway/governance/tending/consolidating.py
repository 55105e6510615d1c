"""Settles short-term memories: each is merged into its duplicate, promoted, expired, or left to wait."""

from collections import defaultdict
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

from memwarden.protocol import Memory
from memwarden.protocol._finding import Selection
from memwarden.protocol._tending import ConsolidatePayload, ConsolidateResult

from ...clock import SECOND
from ...contract.problems import invalid
from ...ledger.memories import recalls
from ...ledger.memories.catalog import Entry
from ...settings.periods import parse_length
from ..content.extensions import ALWAYS_PROMOTE, FLAGGED, IMPORTANCE, TIER
from ..content.stored_form import decode
from ..core.operation import Operation
from ..core.services import Services
from ..ending.lifecycle import advance, require_endable
from ..writing.saving import require_allowed
from ..writing.update import apply_patch
from ..writing.versions import Version
from .bulk import DEFAULT_LIMIT, OneByOne, Scan, Unchanged, requests_of, side_by_side, unpinned
from .duplicates import keeper_of
from .folding import retire
from .scoring import PROMOTED_FROM, ShortTermMemory, score, scorer_at

Outcome: TypeAlias = Literal["promoted", "merged", "expired"]

BATCH = 100
_USUAL_IMPORTANCE = 0.5


class _Scored(NamedTuple):
    version: Version
    score: float
    is_promoted: bool


async def consolidate(op: Operation, payload: ConsolidatePayload) -> ConsolidateResult:
    op.require("search")
    selection = unpinned(payload.selection or Selection())
    if selection.tier == "long_term":
        raise invalid("payload.selection.tier", "cannot be long_term, since only short-term memories are settled")
    scan = Scan(op, selection.model_copy(update={"tier": "short_term"}))
    run = Consolidation(op.services, OneByOne(op.services, requests_of(op)), promote_only=bool(payload.promote_only))
    limit = op.page_size(payload.limit or DEFAULT_LIMIT)
    # Only changes count towards the limit, so a repeat gets past those that wait.
    while entries := await scan.take(min(BATCH, limit - run.changed_count)):
        await run.settle(entries)
    op.event.result_count = run.changed_count
    return ConsolidateResult(
        promoted=run.done["promoted"],
        merged=run.done["merged"],
        expired=run.done["expired"],
        waiting_count=len(run.waiting),
        left_alone=run.one_by_one.left_alone,
        left_alone_count=run.one_by_one.left_alone_count,
        has_more=await scan.has_more(),
    )


class Consolidation:
    """One run, in one tenant."""

    def __init__(self, services: Services, one_by_one: OneByOne, *, promote_only: bool = False) -> None:
        self.one_by_one = one_by_one
        self.done: dict[Outcome, list[str]] = {"promoted": [], "merged": [], "expired": []}
        self.waiting: set[str] = set()
        self._services = services
        self._scorer = scorer_at(services.settings.consolidate_scorer)
        self._wait = None if promote_only else parse_length(services.settings.consolidate_wait)

    @property
    def changed_count(self) -> int:
        return sum(map(len, self.done.values()))

    async def settle(self, entries: list[Entry]) -> None:
        """`entries` are short-term and unpinned, oldest first."""
        services, outcomes = self._services, dict[str, Outcome | None]()
        memories = await services.content.load_as(decode, entries)
        count = partial(recalls.of, hasher=services.ledger.hasher, entries=entries)
        recalled = await services.ledger.read(count, heavy=True)
        alike: dict[bytes, list[_Scored]] = defaultdict(list)
        for entry in entries:
            if memory := memories.get(entry.memory_id):
                alike[entry.statement_hash].append(self._scored(entry, memory, recalled[entry.memory_id].times))
            else:
                await self.one_by_one.attempt(entry, partial(_report_unreadable, entry))

        async def settle_in_turn(group: list[_Scored]) -> None:
            # Of duplicates, the first to be settled is kept: the oldest that is promoted, or else the best.
            for each in sorted(group, key=lambda each: -2 if each.is_promoted else -each.score):
                entry = each.version.entry
                outcomes[entry.memory_id] = await self.one_by_one.attempt(entry, partial(self._settle_one, each))

        await side_by_side(settle_in_turn, alike.values())
        for entry in entries:
            if outcome := outcomes.get(entry.memory_id):
                self.done[outcome].append(entry.memory_id)

    def _scored(self, entry: Entry, memory: Memory, recall_count: int) -> _Scored:
        extensions = memory.extensions or {}
        if extensions.get(ALWAYS_PROMOTE):
            return _Scored(Version(entry, memory), 1.0, is_promoted=True)
        item = ShortTermMemory(
            # What a scorer does to its copy must not be stored.
            memory=memory.model_copy(deep=True),
            importance=extensions.get(IMPORTANCE, _USUAL_IMPORTANCE),
            is_flagged=extensions.get(FLAGGED, False),
            recall_count=recall_count,
            age_seconds=max(0, self._services.clock() - entry.created_at) / SECOND,
        )
        value = score(self._scorer, item)
        return _Scored(Version(entry, memory), value, value >= PROMOTED_FROM)

    async def _settle_one(self, scored: _Scored, op: Operation) -> Outcome:
        entry = scored.version.entry
        if keeper := await keeper_of(op, scored.version, () if scored.is_promoted else self.waiting):
            op.event.action, op.event.reason = "delete", "consolidation: merged"
            await retire(op, entry, keeper.memory_id)
            # Whoever has the kept one purged means this text, and knows of no second copy.
            op.link(entry.memory_id, "derived_from", keeper.memory_id)
            return "merged"
        if scored.is_promoted:
            op.event.reason = "consolidation: promoted"
            require_allowed(op, "update", entry)
            await apply_patch(op, scored.version, {"extensions": {TIER: "long_term"}})
            return "promoted"
        # By the gateway's own time, so that one which arrives with an old date still gets the whole wait.
        if self._wait is None or op.now - entry.stored_at <= self._wait:
            self.waiting.add(entry.memory_id)
            raise Unchanged
        op.event.action, op.event.reason = "expire", "consolidation: expired"
        require_endable(op, "expire", entry)
        await advance(op, entry, "expired")
        return "expired"


async def _report_unreadable(entry: Entry, op: Operation) -> None:
    await op.load(entry)
    raise Unchanged
