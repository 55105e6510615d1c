"""Embeds the versions that a change will serve. Whatever is left out here is made up by the indexer."""

import time
from collections.abc import Callable

from memwarden_adapters.sql.session import Session

from ....embedding import EmbeddingFailed
from ....embedding.batching import BATCH
from ....ledger.commits import Change, Stale
from ....ledger.memories import vectors
from ....ledger.memories.vectors import VectorRow
from ....ledger.store import Ledger
from ...content.pending import Addition
from ...content.texts import searchable_text
from .model import Model

_LIGHT_CHECKS = 50


async def stage_vectors(
    model: Model, ledger: Ledger, change: Change, ranked: list[Addition]
) -> Callable[[Session], None] | None:
    policy = model.policy
    served = [each for each in ranked if model.may_embed(policy, change.tenant, each.entry)]
    if not (served and model.is_in_force):
        return None
    if model.is_remote:
        await _require_fresh(ledger, change, is_light=len(served) == 1 and len(change.checks) <= _LIGHT_CHECKS)
    rows = await _embed(model, change.tenant, served)
    change.content_bytes += sum(len(row.vector) for row in rows)

    def put(session: Session) -> None:
        if vectors.is_indexed_with(session, model.key):
            vectors.put(session, rows)

    return put if rows else None


async def _require_fresh(ledger: Ledger, change: Change, *, is_light: bool) -> None:
    """A hopeful attempt leaves some grounds for refusal to its commit, and a text cannot be taken back."""
    if not await ledger.read(lambda session: all(check(session) for check in change.checks), heavy=not is_light):
        raise Stale


async def _embed(model: Model, tenant: str, served: list[Addition]) -> list[VectorRow]:
    rows: list[VectorRow] = []
    deadline = time.monotonic() + model.timeout_seconds
    for start in range(0, len(served), BATCH):
        batch = served[start : start + BATCH]
        try:
            embedded = await model.embed_written([searchable_text(each.memory.content) for each in batch])
        except EmbeddingFailed as error:
            if not error.blames_text:
                break
        else:
            rows += [
                VectorRow(tenant, each.entry.memory_id, model.key, each.entry.body_hash, model.form.encode(vector))
                for each, vector in zip(batch, embedded, strict=True)
            ]
        if time.monotonic() > deadline:
            break
    return rows
