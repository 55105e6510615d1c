"""Keeps memories in Cognee, a dataset for each partition. Its pins conflict with ours, so it runs apart."""

from .adapter import CogneeAdapter

__all__ = ["CogneeAdapter"]
