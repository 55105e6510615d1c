"""The operation behind each of this topic's routes."""

from memwarden.protocol import _tending as endpoints

from ..core.operation import Handlers
from .consolidating import consolidate
from .expiring import expire_matching
from .folding import merge
from .pinning import pin
from .purging import purge_withdrawn

HANDLERS: Handlers = {
    endpoints.PIN: pin,
    endpoints.MERGE: merge,
    endpoints.EXPIRE_MATCHING: expire_matching,
    endpoints.PURGE_WITHDRAWN: purge_withdrawn,
    endpoints.CONSOLIDATE: consolidate,
}
