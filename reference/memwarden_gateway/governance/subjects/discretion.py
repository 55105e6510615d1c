"""Keeps a subject's id out of the events of the requests that are about them."""

from dataclasses import replace

from memwarden.protocol import PolicyContext, Subject, WireModel, _subjects

from ...ledger.blanking import Eraser
from ...ledger.hashing import Hasher
from ...ledger.naming import Name
from ..identity import Caller
from ..operation import Operation, Request


def speak_of(op: Operation, subject: Subject) -> Name:
    """Call it before anything can refuse, since a refusal records the event as it then stands."""
    name = Name(op.hasher, op.tenant, subject)
    op.event = Eraser(op.hasher, name, ()).cleared(op.event)
    op.event.target, op.event.is_for_subject = name.handle, False
    return name


def discreet(hasher: Hasher, request: Request, payload: WireModel) -> Request:
    """The request as it should be recorded if it is turned away before its operation starts."""
    subject, caller = getattr(payload, "subject", None), request.caller
    if request.endpoint not in _subjects.ENDPOINTS or subject is None:
        return request
    name = Name(hasher, caller.tenant, subject)
    context = PolicyContext.model_validate(name.out_of_context(caller.context.to_wire()))
    unnamed = Caller(caller.identity, context, caller.header_tenant)
    return replace(request, caller=unnamed, request_id=name.out_of(request.request_id), target=name.handle)
