"""The page sizes and tokens of this topic's lists, and the batches in which long work is done."""

from collections.abc import AsyncIterator, Iterable
from itertools import islice
from typing import TypeVar

from ..core.operation import Operation
from ..core.tokens import read_token

T = TypeVar("T")

_DEFAULT_LIMIT = 100


def page_size(op: Operation, limit: int | None) -> int:
    return op.page_size(limit or _DEFAULT_LIMIT)


def position(op: Operation, query: str, token: str | None, start: int) -> int:
    return start if token is None else int(read_token(op, query, token))


async def in_batches(op: Operation, items: Iterable[T], size: int = 200) -> AsyncIterator[list[T]]:
    """Lets other requests in before each."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        await op.services.ledger.give_way()
        yield batch
