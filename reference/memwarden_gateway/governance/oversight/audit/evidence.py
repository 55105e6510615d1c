"""The operations that hand out what is needed to check the audit log elsewhere."""

from functools import partial

from memwarden import PolicyDeniedError
from memwarden.protocol._proof import (
    AuditExportPage,
    AuditExportQuery,
    CheckpointPage,
    CheckpointQuery,
    SealedEvent,
    SigningKey,
    SigningKeyQuery,
)

from ....contract.problems import invalid
from ....ledger.audit import audit_log
from ....ledger.verifying import checkpoints
from ...core.operation import Operation
from ...core.refusals import require_whole_tenant
from ...core.tokens import place_in, token_at

_DEFAULT_LIMIT = 500


async def signing_key(op: Operation, _: SigningKeyQuery) -> SigningKey:
    op.allow("public_key")
    return SigningKey(algorithm="Ed25519", public_key=op.services.ledger.signer.public_key)


async def checkpoint(op: Operation, query: CheckpointQuery) -> CheckpointPage:
    require_whole_tenant(op)
    limit = op.services.settings.max_page_size
    if not query.all_tenants:
        if query.pagination_token:
            raise invalid("payload.pagination_token", "goes with all_tenants")
        heads = [(op.tenant, *await op.read(partial(audit_log.head, tenant=op.tenant)))]
    elif op.caller.identity.tenant is None:
        after = place_in(op, query.pagination_token)
        heads = await op.read(partial(audit_log.heads, after=after, limit=limit + 1), heavy=True)
    else:
        raise PolicyDeniedError("This credential is bound to one tenant.", {"reason": "bound_to_tenant"})
    sign = partial(checkpoints.sign, op.services.ledger.signer, now=op.now)
    signed = [sign(*head) for head in heads[:limit]]
    op.event.result_count = len(signed)
    last = heads[limit - 1][0] if len(heads) > limit else None
    return CheckpointPage(checkpoints=signed, next_token=token_at(op, last))


async def export(op: Operation, query: AuditExportQuery) -> AuditExportPage:
    """The end is not fixed at the first page: an erasure meanwhile would leave blanks without the event behind them."""
    require_whole_tenant(op)
    # Each page adds an event, so pages of one would never reach the end.
    limit = max(2, op.page_size(query.limit or _DEFAULT_LIMIT))
    after = int(place_in(op, query.pagination_token) or 0)
    head = await op.read(partial(audit_log.head, tenant=op.tenant))
    found = await op.read(partial(audit_log.stored, tenant=op.tenant, after=after, limit=limit + 1), heavy=True)
    events = [
        SealedEvent(tenant=op.tenant, sequence=sequence, header=header, details=details, hash=own_hash.hex())
        for sequence, header, details, own_hash, _ in found[:limit]
    ]
    op.event.result_count = len(events)
    if len(found) > limit:
        return AuditExportPage(events=events, next_token=token_at(op, str(events[-1].sequence)))
    if found and found[-1].sequence > head[0]:
        head = (found[-1].sequence, found[-1].hash)
    return AuditExportPage(
        events=events, checkpoint=checkpoints.sign(op.services.ledger.signer, op.tenant, *head, op.now)
    )
