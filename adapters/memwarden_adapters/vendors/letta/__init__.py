"""Keeps records as passages in Letta, in an archive for each partition."""

from .adapter import LettaAdapter

__all__ = ["LettaAdapter"]
