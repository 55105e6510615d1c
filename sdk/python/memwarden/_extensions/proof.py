"""Checkpoints and exports of the audit log."""

from __future__ import annotations

from .._calling import Calling


class ProofOperations(Calling):
    pass
