"""One form for every failure of the ledger and its sink."""

import structlog

from memwarden import BackendError
from memwarden_adapters.router import backend_error

log = structlog.get_logger()


def ledger_error(error: BaseException, backend: str = "ledger") -> BackendError:
    cause = getattr(error, "sqlite_errorname", None) or getattr(error, "strerror", None) or type(error).__name__
    log.error("storage failed", backend=backend, cause=cause)
    return backend_error(backend, "unavailable", f"The {backend} is unavailable: {cause}.", retryable=True)
