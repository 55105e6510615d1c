"""The Python client of the Memwarden gateway. The wire models are in `memwarden.protocol`."""

from ._bound import AsyncBoundClient, BoundClient
from ._client import AsyncMGPClient, MGPClient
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
from ._exchange import RetryConfig
from ._requests import PolicyContextBuilder, SearchQuery
from ._version import __version__
from .protocol import AuditQuery, MemoryCandidate, MGPResponse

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
