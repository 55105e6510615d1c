"""Why policy decides as it does."""

from typing import Any

from ._endpoint import Endpoint

ENDPOINTS: tuple[Endpoint[Any], ...] = ()
