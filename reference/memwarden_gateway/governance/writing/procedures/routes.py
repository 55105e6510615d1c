"""The operation behind each of this topic's routes."""

from memwarden.protocol import _procedures as endpoints

from ...core.operation import Handlers
from .running import replay, step

HANDLERS: Handlers = {endpoints.STEP: step, endpoints.REPLAY: replay}
