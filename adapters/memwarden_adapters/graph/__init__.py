"""The `graph` adapter: records and the nodes that join them, in a SQLite file of their own."""

from .adapter import GraphAdapter

__all__ = ["GraphAdapter"]
