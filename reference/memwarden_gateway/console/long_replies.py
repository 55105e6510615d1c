"""Replies that take a while: downloads that are streamed page by page, and waits that the person may leave."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import Any

from starlette.responses import Response, StreamingResponse

from memwarden.protocol import Json

from .visit import Visit

JSON_LINES = "application/x-ndjson"
LARGEST_PAGE = 1000
_LOOK_EVERY_SECONDS = 0.25


async def pages(ask: Callable[..., Awaitable[Json]]) -> AsyncIterator[Json]:
    token = None
    while True:
        yield (page := await ask(pagination_token=token))
        if not (token := page.get("next_token")):
            return


async def streamed(
    visit: Visit, file_name: str, media_type: str, heading: bytes, chunks: AsyncIterator[bytes]
) -> Response:
    """A refusal of the first chunk is an error page. A later one breaks the connection, so the download fails."""
    first = await anext(chunks)

    async def body() -> AsyncIterator[bytes]:
        yield heading + first
        async for chunk in chunks:
            yield chunk

    disposition = visit.download(b"", file_name, media_type).headers["Content-Disposition"]
    return StreamingResponse(body(), media_type=media_type, headers={"Content-Disposition": disposition})


async def while_wanted(visit: Visit, work: Coroutine[Any, Any, Json]) -> Json | None:
    """None if the browser leaves or the gateway begins to stop, which would otherwise have to wait for it."""
    task = asyncio.create_task(work)
    try:
        while not (await asyncio.wait([task], timeout=_LOOK_EVERY_SECONDS))[0]:
            if visit.request.app.state.is_stopping() or await visit.request.is_disconnected():
                return None
        return task.result()
    finally:
        task.cancel()
