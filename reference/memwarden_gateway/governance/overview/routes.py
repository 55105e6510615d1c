"""The operation behind each of this topic's routes."""

from memwarden.protocol import _oversight as endpoints

from ..mapping.drawing import draw_map
from ..operation import Handlers
from .counting import overview
from .upkeep import upkeep

HANDLERS: Handlers = {
    endpoints.OVERVIEW: overview,
    endpoints.UPKEEP: upkeep,
    endpoints.MAP: draw_map,
}
