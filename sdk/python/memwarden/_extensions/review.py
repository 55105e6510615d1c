"""Requests that are held for a person's decision."""

from __future__ import annotations

from .._calling import Calling


class ReviewOperations(Calling):
    pass
