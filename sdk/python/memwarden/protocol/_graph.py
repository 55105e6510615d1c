"""Walking the edges between memories, on an adapter that keeps a graph."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from ._memory import View
from ._search import PartialFailure
from ._wire import Count, Omittable, Positive, Text, WireModel, as_integer, exactly_one_of


class NeighborsPayload(WireModel):
    """Starts at a memory or at an entity. `relation` and `direction` apply to every hop."""

    model_config = ConfigDict(json_schema_extra=exactly_one_of("memory_id", "entity"))

    memory_id: Omittable[Text] = None
    entity: Omittable[Text] = None
    depth: Omittable[Annotated[int, Field(ge=1, le=2), BeforeValidator(as_integer)]] = None
    relation: Omittable[Text] = None
    direction: Omittable[Literal["outgoing", "incoming", "both"]] = None
    limit: Omittable[Positive] = None
    timeout_ms: Omittable[Count] = None


class Neighbor(View):
    """A memory, and the last edge on the way to it."""

    depth: Positive
    from_memory_id: Omittable[Text] = None
    entity: Omittable[Text] = None
    relation: Text
    direction: Literal["outgoing", "incoming"]
    edge_type: Omittable[Text] = None


class NeighborsPage(WireModel):
    neighbors: list[Neighbor]
    truncated: bool
    partial_failure: Omittable[PartialFailure] = None
