"""Purges revoked and deleted memories by what they held, for a caller who may no longer read them."""

from functools import partial

from memwarden import PolicyDeniedError
from memwarden.protocol._memory import MemoryState
from memwarden.protocol._tending import PurgeWithdrawnPayload, PurgeWithdrawnResult

from ...contract.problems import invalid
from ...ledger.memories.catalog import Entry
from ..content.store import damaged
from ..core.operation import Operation
from ..ending.lifecycle import require_endable
from ..ending.purge import destroy_with_derivatives
from ..reading.finding.selecting import Selector, selected
from .bulk import OneByOne, Unchanged, requests_of

_WITHDRAWN: list[MemoryState] = ["revoked", "deleted"]


async def purge_withdrawn(op: Operation, payload: PurgeWithdrawnPayload) -> PurgeWithdrawnResult:
    op.event.reason = payload.reason
    op.require("search")
    if payload.selection.memory_ids is None:
        raise invalid("payload.selection.memory_ids", "is required")
    if not {*(states := payload.selection.states or _WITHDRAWN)} <= {*_WITHDRAWN}:
        raise invalid("payload.selection.states", "can hold only revoked and deleted")
    selection = payload.selection.model_copy(update={"states": states})
    candidates = Selector(op, selection).without_tests()

    async def purge_if_passing(entry: Entry, own: Operation) -> bool:
        own.event.reason = payload.reason
        require_endable(own, "purge", entry)
        if own.decide("view", entry).return_mode != "raw":
            raise PolicyDeniedError("Policy hides what this memory held from the tests.", {"reason": "redacted"})
        selector = Selector(own, selection, tests_withdrawn=True)
        is_passing = bool([each async for each in selector.among([entry])])
        if selector.lost:
            raise damaged(own.services.router, entry)
        # Even if it fails the tests. Were only a match refused, a caller could guess at a held memory again and again.
        await destroy_with_derivatives(own, entry)
        if not is_passing:
            raise Unchanged
        return True

    one_by_one = OneByOne(op.services, requests_of(op), states=states)
    entries = [each.entry async for each in selected(op, candidates)]
    purged = [each.memory_id for each in entries if await one_by_one.attempt(each, partial(purge_if_passing, each))]
    op.event.result_count = len(purged)
    return PurgeWithdrawnResult(memory_ids=purged, left_alone=one_by_one.left_alone)
