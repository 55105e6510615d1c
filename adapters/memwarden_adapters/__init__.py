"""Content stores. The names exported here are all that the author of an adapter needs."""

from .interface import (
    Adapter,
    AdapterContext,
    AdapterUnavailable,
    Anchor,
    Description,
    Hit,
    Page,
    Record,
    SearchRequest,
    Stored,
)
from .text.index import TextIndex

__all__ = [
    "Adapter",
    "AdapterContext",
    "AdapterUnavailable",
    "Anchor",
    "Description",
    "Hit",
    "Page",
    "Record",
    "SearchRequest",
    "Stored",
    "TextIndex",
]
