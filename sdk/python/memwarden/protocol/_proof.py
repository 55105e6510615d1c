"""Checkpoints and exports of the audit log."""

from typing import Any

from ._endpoint import Endpoint

ENDPOINTS: tuple[Endpoint[Any], ...] = ()
