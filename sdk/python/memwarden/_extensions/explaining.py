"""Why policy decides as it does."""

from __future__ import annotations

from .._calling import Calling


class ExplainingOperations(Calling):
    pass
