"""Recall that fails open and commits that wait out an outage, for use inside a runtime."""

from ._bridge import Bridge, Mode, Recalled
from ._spool import SpoolError

__all__ = ["Bridge", "Mode", "Recalled", "SpoolError"]
