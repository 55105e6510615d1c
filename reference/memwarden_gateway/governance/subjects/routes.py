"""The operation behind each of this topic's routes."""

from ..operation import Handlers

HANDLERS: Handlers = {}
