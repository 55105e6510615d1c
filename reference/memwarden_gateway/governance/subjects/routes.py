"""The operation behind each of this topic's routes."""

from memwarden.protocol import _subjects

from ..core.operation import Handlers
from ..ending import holds
from .erasing import erase
from .exporting import export_subject

HANDLERS: Handlers = {
    _subjects.EXPORT_SUBJECT: export_subject,
    _subjects.ERASE_SUBJECT: erase,
    _subjects.PLACE_HOLD: holds.place,
    _subjects.LIST_HOLDS: holds.list_holds,
    _subjects.RELEASE_HOLD: holds.release,
}
