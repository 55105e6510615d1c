"""The operation behind each of this topic's routes."""

from memwarden.protocol import _access

from ..core.operation import Handlers
from . import keys

HANDLERS: Handlers = {
    _access.CREATE_KEY: keys.create_key,
    _access.LIST_KEYS: keys.list_keys,
    _access.REVOKE_KEY: keys.revoke_key,
}
