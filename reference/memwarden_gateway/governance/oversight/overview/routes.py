"""The operation behind each of this topic's routes."""

from memwarden.protocol import _oversight as endpoints

from ...core.operation import Handlers
from ..mapping.drawing import draw_map
from .counting import overview
from .upkeep import upkeep

HANDLERS: Handlers = {
    endpoints.OVERVIEW: overview,
    endpoints.UPKEEP: upkeep,
    endpoints.MAP: draw_map,
}
