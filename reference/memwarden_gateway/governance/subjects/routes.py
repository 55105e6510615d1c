"""The operation behind each of this topic's routes."""

from memwarden.protocol import _subjects

from ..operation import Handlers
from . import holding
from .erasing import erase
from .exporting import export_subject

HANDLERS: Handlers = {
    _subjects.EXPORT_SUBJECT: export_subject,
    _subjects.ERASE_SUBJECT: erase,
    _subjects.PLACE_HOLD: holding.place,
    _subjects.LIST_HOLDS: holding.list_holds,
    _subjects.RELEASE_HOLD: holding.release,
}
