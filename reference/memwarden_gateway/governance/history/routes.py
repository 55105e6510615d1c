"""The operation behind each of this topic's routes."""

from memwarden.protocol import _history as endpoints

from ..core.operation import Handlers
from .editing import edit
from .lineage import lineage
from .listing import history
from .recovering import get_recovery, list_recoveries, recover
from .restoring import reinstate, rollback
from .undoing import undo

HANDLERS: Handlers = {
    endpoints.HISTORY: history,
    endpoints.LINEAGE: lineage,
    endpoints.ROLLBACK: rollback,
    endpoints.EDIT: edit,
    endpoints.REINSTATE: reinstate,
    endpoints.RECOVER: recover,
    endpoints.LIST_RECOVERIES: list_recoveries,
    endpoints.GET_RECOVERY: get_recovery,
    endpoints.UNDO_RECOVERY: undo,
}
