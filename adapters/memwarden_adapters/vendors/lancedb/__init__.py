"""Keeps memories in a LanceDB folder, a table for each partition."""

from .adapter import LanceAdapter

__all__ = ["LanceAdapter"]
