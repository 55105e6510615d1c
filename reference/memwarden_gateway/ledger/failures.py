"""One form for every failure of the ledger and its sink."""

import structlog

from memwarden import BackendError
from memwarden_adapters.calling import backend_error, cause_of

log = structlog.get_logger()


def ledger_error(error: BaseException, backend: str = "ledger") -> BackendError:
    cause = cause_of(error)
    log.error("storage failed", backend=backend, cause=cause)
    return backend_error(backend, "unavailable", f"The {backend} is unavailable: {cause}.", retryable=True)
