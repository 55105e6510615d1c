"""What a backend must do. An adapter stores content and holds no rules; the gateway checks all that it returns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ValidationError

from memwarden import BackendError
from memwarden.protocol import RetrievalMode, ScoreKind

if TYPE_CHECKING:
    from .embedder import Embedder
    from .sql.base import SqlDatabase

Options = TypeVar("Options", bound=BaseModel)

_SCAN_PAGE = 500


class AdapterUnavailable(Exception):
    """The adapter cannot be opened. The message is one line, for a person, and holds no secret."""


class Labels(NamedTuple):
    """What routes match on."""

    tenant: str
    type: str
    sensitivity: str
    data_zone: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """One version of one memory. It never changes once stored."""

    partition: str
    """Opaque lower-case hex, safe as a file name or vendor id."""
    key: str
    """Unique to this record, and as safe as the partition."""
    memory_id: str
    """Chosen by a client, so never safe as a file name."""
    text: str
    """What a search should match."""
    body: str
    """JSON, to be returned unchanged."""
    nodes: tuple[str, ...] = ()
    """Distinct strings under which `linked` should find the record. Only an adapter with a graph is given any."""
    _labels: Labels | None = None
    """Only a router is given them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Stored:
    handle: str
    key: str
    body: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    records: Sequence[Stored]
    cursor: str | None = None
    """Where the next page starts, or None after the last."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchRequest:
    partitions: Sequence[str]
    query: str
    limit: int
    hidden: frozenset[str] = frozenset()
    """Handles that the caller may not see. Leave them out of ranking if the backend can."""
    adopted_places: Sequence[str] = ()
    """Where else the partitions' records are, if some were adopted."""
    failures: list[BackendError] = field(default_factory=list, compare=False)
    """Append to it whatever made the hits partial. The caller is told."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    handle: str
    memory_id: str
    score: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Anchor:
    """Stands for the records that have one of the nodes, and those whose text holds every word of the name."""

    nodes: tuple[str, ...]
    name: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Description:
    backend_kind: str
    retrieval_mode: RetrievalMode = "lexical"
    score_kind: ScoreKind = "backend_local"
    has_graph: bool = False
    """Whether the adapter keeps `Record.nodes` and implements `linked`."""
    has_search: bool = True
    """False has the gateway rank the records itself. It then fetches whole partitions, so that must be cheap."""
    erasure: Literal["bytes_gone", "deleted_at_backend"] = "deleted_at_backend"
    """What a receipt may claim. `bytes_gone` promises that no file holds a removed record after a `scrub`."""
    erasure_leaves: str = ""
    """A sentence for receipts, on what the backend may keep."""


@dataclass(frozen=True, slots=True, kw_only=True)
class AdapterContext:
    """What the gateway hands an adapter when it opens it."""

    data_dir: Path
    location: Path | None = None
    """Where the user asked this adapter to keep its files, if not under `data_dir`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The backend's table in the settings file, with `url` and `api_key` from the flags."""
    _database: "SqlDatabase | None" = None
    _embedder: "Embedder | None" = None
    """The local model, if there is one and the adapter takes it."""

    def read_options(self, model: type[Options]) -> Options:
        """Refuses a bad or unknown option by its name."""
        try:
            return model.model_validate(dict(self.options), extra="forbid")
        except ValidationError as error:
            problem = error.errors()[0]
            message = "no such option" if problem["type"] == "extra_forbidden" else problem["msg"]
            name = "".join(f"The backend's option {part}: " for part in problem["loc"][:1])
            raise AdapterUnavailable(name + message.removeprefix("Value error, ")) from None


class Adapter(ABC):
    """Raise `memwarden.BackendError` to give a failure's cause; any other exception is reported by its type alone."""

    _takes_embedder: ClassVar[bool] = False

    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        return cls()

    @abstractmethod
    def describe(self) -> Description: ...

    @abstractmethod
    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        """Store the records, and return a handle for each, in order."""

    @abstractmethod
    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        """Return the body under each handle, leaving out those that are not there."""

    @abstractmethod
    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        """Remove the records and their index entries. An absent handle is no error."""

    @abstractmethod
    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        """List a partition's records, a page at a time."""

    def refusal(self, record: Record) -> str | None:
        """Names the backend's limit, if the record could not be kept whole. The write is then refused with 400."""
        return None

    async def check(self) -> None:
        """Raises unless the backend is answering, and accepts the key. It changes nothing."""
        await self.fetch("0", ["0"])

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        """Needed with `has_search`. Return the best hits first. Fewer than the limit means that there are no more."""
        raise NotImplementedError

    async def find_handle(self, partition: str, key: str) -> str | None:
        """Recovers the handle of a record whose writer died before it could note it. Override it to spare the scan."""
        cursor = None
        while True:
            page = await self.scan(partition, cursor, _SCAN_PAGE)
            for stored in page.records:
                if stored.key == key:
                    return stored.handle
            if (cursor := page.cursor) is None:
                return None

    async def linked(self, anchors: Sequence[Anchor], request: SearchRequest) -> Mapping[Anchor, Sequence[Hit]]:
        """Up to the limit for each anchor: the best matches for the query, then the rest with score 0, newest first."""
        raise NotImplementedError

    async def scrub(self) -> bool:
        """Called some time after a purge, to clear traces of removed records from files. False asks to try again."""
        return True

    async def close(self) -> None:  # noqa: B027
        """Release connections and files, if there are any."""
