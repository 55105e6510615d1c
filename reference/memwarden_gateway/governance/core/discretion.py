"""Keeps a subject's id out of the events of the requests that are about them."""

from dataclasses import replace
from functools import partial

from memwarden.protocol import PolicyContext, Subject, WireModel, _subjects

from ...ledger.audit.naming import Name
from ...ledger.erasure import erasures
from ...ledger.erasure.blanking import Eraser
from ...ledger.hashing import Hasher
from .identity import Caller
from .operation import Operation
from .request import Request


def speak_of(op: Operation, subject: Subject) -> Name:
    """Call it before anything can refuse, since a refusal records the event as it then stands."""
    name = Name(op.hasher, op.tenant, subject)
    op.event = Eraser(op.hasher, name, ()).cleared(op.event)
    op.event.target, op.event.is_for_subject = name.handle, False
    return name


async def leave_out_erased(op: Operation, since: int) -> None:
    """For a repeat of the request recorded at sequence `since`, which may name someone who was erased meanwhile."""
    for kind, subject_id in op.caller.subjects:
        subject = Subject.model_validate({"kind": kind, "id": subject_id})
        handle = Name(op.hasher, op.tenant, subject).handle
        erasure = await op.rely_on(partial(erasures.get, tenant=op.tenant, handle=handle))
        if erasure and erasure.hidden_at > since:
            speak_of(op, subject)


def discreet(hasher: Hasher, request: Request, payload: WireModel) -> Request:
    """The request as it should be recorded if it is turned away before its operation starts."""
    subject = getattr(payload, "subject", None)
    if request.endpoint not in _subjects.ENDPOINTS or subject is None:
        return request
    return without_name(request, Name(hasher, request.caller.tenant, subject))


def without_name(request: Request, name: Name) -> Request:
    caller = request.caller
    context = PolicyContext.model_validate(name.out_of_context(caller.context.to_wire()))
    unnamed = Caller(caller.identity, context, caller.header_tenant)
    return replace(request, caller=unnamed, request_id=name.out_of(request.request_id), target=name.handle)
