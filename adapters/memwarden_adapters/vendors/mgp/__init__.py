"""Keeps records in another MGP gateway."""

from .adapter import MgpAdapter

__all__ = ["MgpAdapter"]
