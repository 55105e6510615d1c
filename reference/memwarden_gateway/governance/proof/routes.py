"""The operation behind each of this topic's routes."""

from memwarden.protocol import _proof as endpoints
from memwarden.protocol._oversight import AUDIT_VERIFY

from ..operation import Handlers
from ..overview.verifying import verify
from . import evidence

HANDLERS: Handlers = {
    endpoints.SIGNING_KEY: evidence.signing_key,
    endpoints.AUDIT_CHECKPOINT: evidence.checkpoint,
    endpoints.AUDIT_EXPORT: evidence.export,
    AUDIT_VERIFY: verify,
}
