"""Follows a list through its pages."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Protocol, TypeVar

if TYPE_CHECKING:
    from memwarden import Reply

PAGE_SIZE = 1000


class _Page(Protocol):
    @property
    def next_token(self) -> str | None: ...


PageT = TypeVar("PageT", bound=_Page)


def pages(ask: "Callable[..., Reply[PageT]]") -> Iterator[PageT]:
    """`ask` is called with nothing, and then with each `pagination_token`."""
    yield (page := ask().data)
    while token := page.next_token:
        yield (page := ask(pagination_token=token).data)
