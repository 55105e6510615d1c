"""A memory's versions and lineage, and recovery from a bad run."""

from typing import Any

from ._endpoint import Endpoint

ENDPOINTS: tuple[Endpoint[Any], ...] = ()
