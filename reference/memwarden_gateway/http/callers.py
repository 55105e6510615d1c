"""What the operations, `/mcp` and the dialects do alike: learn who calls, and give a stranger less."""

from collections.abc import Awaitable

from starlette.types import Receive

from memwarden import MGPError

from ..governance.core.identity import Identity, unauthenticated
from ..governance.core.performer import internal_error
from ..governance.gateway import Gateway
from ..request_bodies import body_of
from ..settings import Settings
from .requests import Headers, credential_of

# Enough of a stranger's request to record that it was made.
_STRANGERS_BODY_BYTES = 64 * 1024


async def identify(gateway: Gateway, headers: Headers, operation: str) -> Identity:
    """Raises only if the credential cannot be checked. A wrong one gives a stranger, who has no role."""
    try:
        return await gateway.identify(credential_of(headers))
    except MGPError as error:
        gateway.metrics.count_failure(operation, error)
        raise


def body_from(identity: Identity, receive: Receive, headers: Headers, settings: Settings) -> Awaitable[bytearray]:
    return body_of(receive, headers, settings.max_body_bytes if identity.role else _STRANGERS_BODY_BYTES)


def told_to(identity: Identity, error: Exception) -> MGPError:
    """A stranger learns nothing of what was wrong with its request."""
    failure = error if isinstance(error, MGPError) else internal_error(error)
    return failure if identity.role else unauthenticated(identity.problem)
