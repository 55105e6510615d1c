"""One exception per MGP error code. The gateway raises the same classes that the client does."""

from typing import ClassVar

from .protocol import ErrorCode, ErrorObject, Json


class MGPError(Exception):
    code: ClassVar[ErrorCode]
    _usual_status: ClassVar[int]

    def __init__(self, message: str, details: Json | None = None, *, status: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.details = details or {}
        self.status = status or self._usual_status
        self.request_id: str | None = None

    def to_object(self) -> ErrorObject:
        return ErrorObject(code=self.code, message=self.message, details=self.details)


class InvalidObjectError(MGPError):
    """The request is malformed or over a limit. `details["field"]` names the place."""

    code = "MGP_INVALID_OBJECT"
    _usual_status = 400


class UnsupportedVersionError(MGPError):
    code = "MGP_UNSUPPORTED_VERSION"
    _usual_status = 400


class PolicyDeniedError(MGPError):
    """Policy refused the request or, with status 401, the credential is missing or wrong."""

    code = "MGP_POLICY_DENIED"
    _usual_status = 403


class ScopeViolationError(MGPError):
    """The memory belongs to a subject for whom the caller is not acting."""

    code = "MGP_SCOPE_VIOLATION"
    _usual_status = 403


class MemoryNotFoundError(MGPError):
    code = "MGP_MEMORY_NOT_FOUND"
    _usual_status = 404


class TaskNotFoundError(MGPError):
    code = "MGP_TASK_NOT_FOUND"
    _usual_status = 404


class ConflictUnresolvedError(MGPError):
    code = "MGP_CONFLICT_UNRESOLVED"
    _usual_status = 409


class UnsupportedCapabilityError(MGPError):
    code = "MGP_UNSUPPORTED_CAPABILITY"
    _usual_status = 501


class BackendError(MGPError):
    """Storage failed. `details` has `backend`, `reason` and `retryable`."""

    code = "MGP_BACKEND_ERROR"
    _usual_status = 502

    @property
    def retryable(self) -> bool:
        return bool(self.details.get("retryable"))


class GatewayUnreachableError(BackendError):
    """No MGP reply arrived. Raised by the client alone."""


_BY_CODE = {error.code: error for error in MGPError.__subclasses__()}


def error_from(error: ErrorObject, status: int) -> MGPError:
    return _BY_CODE[error.code](error.message, error.details, status=status)
