"""How concurrent requests share the event loop."""

import asyncio

# More characters than this are analysed off the event loop.
LIGHT_TEXT = 50_000


async def next_stage() -> None:
    """Lets the requests that arrived with this one catch up.

    A whole request's code does not fit in the processor's caches, so a stage is quicker for several requests in a row.
    """
    await asyncio.sleep(0)
