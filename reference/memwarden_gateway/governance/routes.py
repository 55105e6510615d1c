"""The operation behind each route."""

from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._backends import ADOPT, DOCTOR
from memwarden.protocol._finding import FIND

from . import audit, lifecycle
from .access import routes as access
from .adoption.adopting import adopt
from .doctor.rounds import doctor
from .explaining import routes as explaining
from .exporting import export
from .finding.find import find
from .get import get
from .history import routes as history
from .importing import import_memories
from .neighbors import neighbors
from .operation import Handlers
from .overview import routes as overview
from .procedures import routes as procedures
from .proof import routes as proof
from .purge import purge
from .retention import routes as retention
from .review import routes as review
from .search import search
from .subjects import routes as subjects
from .tenants import list_tenants
from .tending import routes as tending
from .turns.searching import search_with_turns
from .update import update
from .write import write

HANDLERS: Handlers = {
    endpoints.WRITE: write,
    endpoints.SEARCH: search,
    endpoints.GET: get,
    endpoints.UPDATE: update,
    endpoints.EXPIRE: lifecycle.expire,
    endpoints.REVOKE: lifecycle.revoke,
    endpoints.DELETE: lifecycle.delete,
    endpoints.PURGE: purge,
    endpoints.AUDIT_QUERY: audit.query_audit,
    endpoints.AUDIT_TAIL: audit.tail_audit,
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
    **proof.HANDLERS,
    **retention.HANDLERS,
    **overview.HANDLERS,
    **tending.HANDLERS,
    **procedures.HANDLERS,
}
