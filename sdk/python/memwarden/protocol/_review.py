"""Requests that are held for a person's decision."""

from typing import Any

from ._endpoint import Endpoint

ENDPOINTS: tuple[Endpoint[Any], ...] = ()
