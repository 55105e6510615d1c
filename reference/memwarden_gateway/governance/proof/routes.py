"""The operation behind each of this topic's routes."""

from functools import partial

from memwarden.protocol import _proof as endpoints

from ..operation import Handlers
from ..retention.asked import sweep_now
from . import evidence

HANDLERS: Handlers = {
    endpoints.SIGNING_KEY: evidence.signing_key,
    endpoints.AUDIT_CHECKPOINT: evidence.checkpoint,
    endpoints.AUDIT_EXPORT: evidence.export,
    endpoints.RETENTION_DUE: partial(sweep_now, is_dry_run=True),
    endpoints.RETENTION_SWEEP: partial(sweep_now, is_dry_run=False),
}
