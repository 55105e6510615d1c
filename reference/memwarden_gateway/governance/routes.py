"""The operation behind each route."""

from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._backends import ADOPT, DOCTOR
from memwarden.protocol._finding import FIND

from .access import routes as access
from .core.operation import Handlers
from .ending import lifecycle
from .ending.purge import purge
from .ending.retention import routes as retention
from .history import routes as history
from .oversight.audit import queries
from .oversight.audit import routes as audit
from .oversight.doctor.rounds import doctor
from .oversight.explaining import routes as explaining
from .oversight.overview import routes as overview
from .reading.finding.find import find
from .reading.get import get
from .reading.graph.neighbors import neighbors
from .reading.search import search
from .reading.turns.searching import search_with_turns
from .review import routes as review
from .subjects import routes as subjects
from .tending import routes as tending
from .transfer.adoption.adopting import adopt
from .transfer.exporting import export
from .transfer.importing import import_memories
from .transfer.tenants import list_tenants
from .writing.procedures import routes as procedures
from .writing.update import update
from .writing.write import write

HANDLERS: Handlers = {
    endpoints.WRITE: write,
    endpoints.SEARCH: search,
    endpoints.GET: get,
    endpoints.UPDATE: update,
    endpoints.EXPIRE: lifecycle.expire,
    endpoints.REVOKE: lifecycle.revoke,
    endpoints.DELETE: lifecycle.delete,
    endpoints.PURGE: purge,
    endpoints.AUDIT_QUERY: queries.query_audit,
    endpoints.AUDIT_TAIL: queries.tail_audit,
    endpoints.EXPORT: export,
    endpoints.SYNC: export,
    endpoints.IMPORT: import_memories,
    endpoints.TENANTS: list_tenants,
    endpoints.NEIGHBORS: neighbors,
    endpoints.TURN_SEARCH: search_with_turns,
    FIND: find,
    ADOPT: adopt,
    DOCTOR: doctor,
    **access.HANDLERS,
    **explaining.HANDLERS,
    **review.HANDLERS,
    **history.HANDLERS,
    **subjects.HANDLERS,
    **audit.HANDLERS,
    **retention.HANDLERS,
    **overview.HANDLERS,
    **tending.HANDLERS,
    **procedures.HANDLERS,
}
