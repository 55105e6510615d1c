"""Recognises a repeated import, so that a late retry undoes no change and brings nothing back."""

import json
from collections.abc import Collection

from memwarden.protocol import ImportPayload, Json

from ...ledger.memories import catalog
from ...ledger.work import retries
from ..core.operation import Operation, RetryKey
from ..core.refusals import conflict
from ..core.replay import key_of, key_reused, purged_since, remember_answer


def import_key(op: Operation, payload: ImportPayload) -> RetryKey:
    idempotency_key = payload.merge_hint.idempotency_key if payload.merge_hint else None
    return key_of(op, payload.model_dump_json(exclude_unset=True), retries.ANY_IMPORT, idempotency_key)


def remember_import(op: Operation, key: RetryKey, answer: Json) -> None:
    remember_answer(op, key, retries.ANY_IMPORT, json.dumps(answer))


async def earlier_import(op: Operation, key: RetryKey, ids: Collection[str]) -> Json | None:
    """What `remember_import` was told the first time, or None if the import should go ahead."""
    answers = await op.rely_on(lambda session: retries.find(session, op.tenant, key.key_hash, op.now))
    for answer in answers:
        if answer.body_hash == key.body_hash:
            op.allow("replayed")
            return dict(json.loads(answer.resolution))
    # Any purge takes the hashes of the tenant's imports with it. Such a retry is judged afresh if that undoes nothing.
    if blanked := [answer for answer in answers if answer.body_hash is None]:
        since = blanked[-1].sequence
        if await op.rely_on(lambda session: catalog.any_buried_since(session, op.tenant, ids, since), heavy=True):
            raise await purged_since(op, key, blanked[-1])
        await op.read_ahead(ids)
        if any(entry and entry.sequence > since for entry in op.draft.read_ahead.values()):
            message = "This import was applied before, and its memories have changed since. Send it as a new request."
            raise conflict("changed_since", message)
    elif answers and key.is_explicit:
        raise key_reused()
    return None
