"""The `file` adapter: a JSON file for each record, and an index that can always be rebuilt from them."""

from .adapter import FileAdapter

__all__ = ["FileAdapter"]
