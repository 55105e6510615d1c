"""Reads a list to its end, for a protocol whose lists have no pages and no way to say that they are partial."""

from collections.abc import AsyncIterator, Iterator
from typing import Any, TypeVar

from memwarden import BackendError
from memwarden.protocol import Json
from memwarden.protocol._endpoint import Endpoint
from memwarden.protocol._finding import FIND

from ..calling.memories import Memories

T = TypeVar("T")

PAGE_SIZE = 1000


async def every_result(memories: Memories, most: int | None = None, **selection: Any) -> list[Json]:
    results: list[Json] = []
    token = None
    while True:
        limit = most - len(results) if most else PAGE_SIZE
        page = whole(await memories.call(FIND, **selection, limit=limit, pagination_token=token))
        results += page["results"]
        if not (token := page.get("next_token")) or len(results) == most:
            return results


async def pages(memories: Memories, endpoint: Endpoint[Any], **payload: Any) -> AsyncIterator[Json]:
    token = None
    while True:
        yield (page := await memories.call(endpoint, **payload, pagination_token=token))
        if not (token := page.get("next_token")):
            return


def each_page(memories: Memories, limit: int = PAGE_SIZE, **selection: Any) -> AsyncIterator[Json]:
    return pages(memories, FIND, **selection, limit=limit)


def in_parts(items: list[T], size: int = PAGE_SIZE) -> Iterator[list[T]]:
    """By default, as many ids as one selection takes."""
    return (items[start : start + size] for start in range(0, len(items), size))


def whole(page: Json) -> Json:
    if failures := failures_of(page):
        raise BackendError(f"Some memories could not be read. {failures[0]}", {"reason": "partial_failure"})
    return page


def failures_of(page: Json) -> list[str]:
    return [backend["message"] for backend in page.get("partial_failure", {}).get("failed_backends", ())]
