"""Keeps records as episodes in Zep, with one Zep user for each partition."""

from .adapter import ZepAdapter

__all__ = ["ZepAdapter"]
