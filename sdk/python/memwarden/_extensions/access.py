"""API keys, and what a credential says of its holder."""

from __future__ import annotations

from .._calling import Calling


class AccessOperations(Calling):
    pass
