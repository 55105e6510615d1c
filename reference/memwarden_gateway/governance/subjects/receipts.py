"""Says how far an erasure has reached, and signs that. The gateway keeps no copy."""

import json
from collections.abc import Mapping

from memwarden.protocol._subjects import (
    RECEIPT,
    RECEIPT_FORMAT,
    BackendReach,
    ChainAnchor,
    ErasureCounts,
    ErasureReceipt,
    ErasureResult,
    Reach,
)
from memwarden_adapters import Description
from memwarden_adapters.adoption import Adoptable
from memwarden_adapters.router import HOLDING
from memwarden_adapters.sql.session import Session

from ...clock import format_time
from ...ledger import meta
from ...ledger.audit.naming import Name
from ...ledger.erasure import erasures
from ...ledger.erasure.erasures import Erasure
from ...ledger.memories import feed
from ...ledger.work import owed, placements
from ..core.services import Services

_NOT_OURS = "The backend's own files, logs and backups are not ours to clear."
_NOT_ADOPTED = "Records that other programs wrote to the backend {}, and that were not adopted"
_OUT_OF_REACH = [
    "Audit sinks: the --audit-log file or stream, and whatever collects it",
    "Exports, exported audit logs, and replicas that have yet to sync",
    "Backups, snapshots, and what a disk or file system keeps of deleted blocks",
    "What agents were shown, and other subjects' memories that mention this one without derived_from",
]


def counts_of(counts: Mapping[str, int]) -> ErasureCounts:
    return ErasureCounts(**{field: counts.get(field, 0) for field in ErasureCounts.model_fields})


def report(services: Services, name: Name, derived: list[str], session: Session) -> ErasureResult:
    # In this order, since the commit that clears the last removal also owes a scrub.
    router = services.router
    members, unconfirmed = router.members(), owed.count_of_erasure(session, name.tenant, name.handle)
    if router.routing and unconfirmed:
        unconfirmed |= {each: placements.owed_for_erasure(session, name.tenant, name.handle, each) for each in members}
    erasure = erasures.get(session, name.tenant, name.handle)
    assert erasure
    ledger = Description(
        backend_kind="ledger", erasure="deleted_at_backend" if services.settings.ledger_dsn else "bytes_gone"
    )
    backends = [_reach("ledger", ledger, erasure, unconfirmed.get(HOLDING, 0))]
    for member, adapter in members.items():
        own = erasure._replace(scrub=erasure.scrub or meta.get(session, meta.scrub_owed_by(member)))
        backends.append(_reach(member, adapter.describe(), own, unconfirmed.get(member, 0)))
    event_hash = feed.hash_at(session, name.tenant, erasure.hidden_at)
    receipt = ErasureReceipt(
        format=RECEIPT_FORMAT,
        tenant=name.tenant,
        subject=name.subject,
        issued_at=format_time(services.clock()),
        status="pending" if any(each.reach == "pending" for each in backends) else "complete",
        counts=counts_of(json.loads(erasure.counts)),
        backends=backends,
        audit_event=ChainAnchor(sequence=erasure.hidden_at, hash=event_hash.hex(), target=name.handle),
        out_of_reach=_OUT_OF_REACH
        + [_NOT_ADOPTED.format(each) for each in members if isinstance(members[each], Adoptable)],
    )
    signed = services.ledger.signer.sign(RECEIPT, receipt.to_wire())
    return ErasureResult(
        status=receipt.status, counts=receipt.counts, derived=derived, backends=backends, receipt=signed
    )


def _reach(backend: str, description: Description, erasure: Erasure, unconfirmed: int) -> BackendReach:
    reach: Reach = "pending"
    if unconfirmed:
        detail = f"Hidden. The removal of {unconfirmed} record(s) is not confirmed, and the gateway keeps trying."
    elif erasure.work:
        detail = "Hidden. The gateway is still at work."
    elif description.erasure != "bytes_gone":
        reach, detail = "deleted_at_backend", f"Deleted. {description.erasure_leaves or _NOT_OURS}"
    elif erasure.scrub:
        detail = "Deleted. The files have yet to be scrubbed."
    else:
        reach, detail = "bytes_gone", f"Deleted, and scrubbed from the gateway's files. {description.erasure_leaves}"
    return BackendReach(backend=backend, reach=reach, detail=detail.strip())
