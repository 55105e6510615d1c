"""The operation behind each of this topic's routes."""

from functools import partial

from memwarden.protocol import _proof as endpoints

from ...core.operation import Handlers
from .asked import sweep_now

HANDLERS: Handlers = {
    endpoints.RETENTION_DUE: partial(sweep_now, is_dry_run=True),
    endpoints.RETENTION_SWEEP: partial(sweep_now, is_dry_run=False),
}
