"""The `file` adapter: a JSON file for each record."""

from .adapter import FileAdapter

__all__ = ["FileAdapter"]
