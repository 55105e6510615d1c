"""Follows a list through its pages."""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

PAGE_SIZE = 1000


class _Page(Protocol):
    @property
    def next_token(self) -> str | None: ...


PageT = TypeVar("PageT", bound=_Page, covariant=True)


class _Reply(Protocol[PageT]):
    @property
    def data(self) -> PageT: ...


def pages(ask: Callable[..., _Reply[PageT]]) -> Iterator[PageT]:
    """`ask` is called with nothing, and then with each `pagination_token`."""
    yield (page := ask().data)
    while token := page.next_token:
        yield (page := ask(pagination_token=token).data)
