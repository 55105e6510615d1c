"""All that is held on a person: access, erasure and legal holds."""

from __future__ import annotations

from .._calling import Calling


class SubjectsOperations(Calling):
    pass
