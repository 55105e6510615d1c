"""Many calls to a service, a few at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


async def fan_out(call: Callable[[Item], Awaitable[Result]], items: Sequence[Item], at_once: int) -> list[Result]:
    """The results in order. The first failure is raised once the calls under way have ended, and no more are begun."""
    results: dict[int, Result] = {}
    failures: list[Exception] = []
    waiting = enumerate(items)

    async def work() -> None:
        for number, item in waiting:
            try:
                results[number] = await call(item)
            except Exception as failure:
                failures.append(failure)
            if failures:
                return

    await asyncio.gather(*(work() for _ in items[:at_once]))
    if failures:
        raise failures[0]
    return [results[number] for number in range(len(items))]
