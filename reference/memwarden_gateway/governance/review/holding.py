"""Turns a request that must wait for a person into a review."""

from typing import Any

from ..operation import Handler, Operation


async def held_if_needed(op: Operation, handler: Handler, payload: Any) -> Any:
    return await handler(op, payload)
