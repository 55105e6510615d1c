"""Lets client logic be written once: a method yields the I/O that it needs, and a driver performs it."""

import functools
from collections.abc import Callable, Coroutine, Generator
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, Self, TypeAlias, TypeVar, overload

import httpx

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Send:
    method: str
    path: str
    body: bytes | None = None
    delay: float = 0


Outcome: TypeAlias = httpx.Response | httpx.RequestError
Steps: TypeAlias = Generator[Send, Outcome, T]


class _Blocking(Protocol):
    def _run_blocking(self, steps: Steps[T]) -> T: ...


class _Awaiting(Protocol):
    async def _run_awaiting(self, steps: Steps[T]) -> T: ...


class operation(Generic[P, T]):
    """Makes a step generator a plain method on a blocking driver, and a coroutine on an awaiting one."""

    def __init__(self, steps: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        self._steps = steps
        self.__doc__ = steps.__doc__

    @overload
    def __get__(self, driver: None, owner: type) -> Self: ...
    @overload
    def __get__(self, driver: _Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, driver: _Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...

    def __get__(self, driver: Any, owner: type) -> Any:
        if driver is None:
            return self._steps
        steps = self._steps.__get__(driver)

        def blocking(*args: Any, **kwargs: Any) -> Any:
            return driver._run_blocking(steps(*args, **kwargs))

        async def awaiting(*args: Any, **kwargs: Any) -> Any:
            return await driver._run_awaiting(steps(*args, **kwargs))

        return functools.wraps(steps)(blocking if hasattr(driver, "_run_blocking") else awaiting)
