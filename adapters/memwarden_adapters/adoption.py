"""What an adapter offers so that the records already in its backend can be governed where they are."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic_core import to_json

FOREIGN_BODY = '{"foreign":'


@dataclass(frozen=True, slots=True, kw_only=True)
class Foreign:
    """A record that the gateway did not write."""

    handle: str
    """`fetch` and `remove` take it with any partition, and `fetch` answers with `foreign_body`."""
    memory_id: str
    """Made from the vendor's id, and the same in a `Hit`."""
    owner_kind: str
    """`user`, `agent` or `session`."""
    owner: str | None
    """The vendor's name for whose it is, if it has one."""
    place: str
    """Where the vendor searches for it. A search is told of it in `SearchRequest.adopted_places`."""
    text: str
    created_at: datetime | None
    expires_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ForeignPage:
    records: Sequence[Foreign]
    cursor: str | None = None
    total: int | None = None
    """How many there are in all, if the vendor says."""


class Adoptable(ABC):
    @abstractmethod
    async def foreign(self, cursor: str | None, limit: int) -> ForeignPage:
        """Lists the account's records that no Memwarden wrote. A page may be empty and still have a cursor."""


def foreign_body(text: str) -> str:
    return to_json({"foreign": text}).decode()


def place_in(member: str, place: str) -> str:
    """A place as the ledger keeps it, and as a router is told of it."""
    return f"{member}:{place}"


def places_in(member: str, places: Sequence[str]) -> list[str]:
    """Those that are the member's, as it named them."""
    prefix = place_in(member, "")
    return [place.removeprefix(prefix) for place in places if place.startswith(prefix)]
