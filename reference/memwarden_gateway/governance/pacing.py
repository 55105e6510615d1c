"""Keeps concurrent requests in step."""

import asyncio


async def next_stage() -> None:
    """Lets the requests that arrived with this one catch up.

    A whole request's code does not fit in the processor's caches, so a stage is quicker for several requests in a row.
    """
    await asyncio.sleep(0)
