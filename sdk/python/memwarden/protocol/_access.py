"""API keys, and what a credential says of its holder."""

from typing import Any

from ._endpoint import Endpoint

ENDPOINTS: tuple[Endpoint[Any], ...] = ()
