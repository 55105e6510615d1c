"""The Python client of the Memwarden gateway. The wire models are in `memwarden.protocol`."""

import importlib
import typing

from ._errors import (
    BackendError,
    ConflictUnresolvedError,
    GatewayUnreachableError,
    InvalidObjectError,
    MemoryNotFoundError,
    MGPError,
    PolicyDeniedError,
    ScopeViolationError,
    TaskNotFoundError,
    UnsupportedCapabilityError,
    UnsupportedVersionError,
)
from ._requests import PolicyContextBuilder, SearchQuery
from ._version import __version__
from .protocol import AuditQuery, MemoryCandidate, MGPResponse

# The gateway imports this package for its models and errors, and should not wait for httpx.
_NEEDING_HTTPX = {
    "AsyncBoundClient": "._bound",
    "AsyncMGPClient": "._client",
    "BoundClient": "._bound",
    "MGPClient": "._client",
    "RetryConfig": "._exchange",
}

if typing.TYPE_CHECKING:
    from ._bound import AsyncBoundClient, BoundClient
    from ._client import AsyncMGPClient, MGPClient
    from ._exchange import RetryConfig
else:

    def __getattr__(name: str) -> object:
        if name not in _NEEDING_HTTPX:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_NEEDING_HTTPX[name], __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_NEEDING_HTTPX})


__all__ = [
    "AsyncBoundClient",
    "AsyncMGPClient",
    "AuditQuery",
    "BackendError",
    "BoundClient",
    "ConflictUnresolvedError",
    "GatewayUnreachableError",
    "InvalidObjectError",
    "MGPClient",
    "MGPError",
    "MGPResponse",
    "MemoryCandidate",
    "MemoryNotFoundError",
    "PolicyContextBuilder",
    "PolicyDeniedError",
    "RetryConfig",
    "ScopeViolationError",
    "SearchQuery",
    "TaskNotFoundError",
    "UnsupportedCapabilityError",
    "UnsupportedVersionError",
    "__version__",
]
