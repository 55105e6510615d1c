"""The operation behind each of this topic's routes."""

from memwarden.protocol import _proof as endpoints
from memwarden.protocol._oversight import AUDIT_VERIFY

from ...core.operation import Handlers
from . import evidence
from .verifying import verify

HANDLERS: Handlers = {
    endpoints.SIGNING_KEY: evidence.signing_key,
    endpoints.AUDIT_CHECKPOINT: evidence.checkpoint,
    endpoints.AUDIT_EXPORT: evidence.export,
    AUDIT_VERIFY: verify,
}
