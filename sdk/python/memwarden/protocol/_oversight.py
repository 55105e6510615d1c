"""A tenant at a glance: its counts, what needs tidying, its map, and whether its audit chain holds."""

from typing import Any, Literal

from ._endpoint import PRIVILEGED, Endpoint, Role
from ._memory import MemoryState, MemoryType, Sensitivity, Subject
from ._wire import Count, Omittable, Positive, Text, Timestamp, WireModel


class OverviewQuery(WireModel):
    pass


class MemoryCount(WireModel):
    state: MemoryState
    sensitivity: Sensitivity
    count: Positive


class DayOfActivity(WireModel):
    date: Text
    """In UTC."""
    events: Count
    denials: Count


class BackendStatus(WireModel):
    backend: Text
    is_answering: bool


class Overview(WireModel):
    memories: list[MemoryCount]
    activity: Omittable[list[DayOfActivity]] = None
    """Left out for a caller who may not read the audit log."""
    backends: list[BackendStatus]
    pending_reviews: Count
    oldest_review_at: Omittable[Timestamp] = None


class SurveyQuery(WireModel):
    subject: Omittable[Subject] = None


class MemorySketch(WireModel):
    memory_id: Text
    subject: Subject
    type: MemoryType
    sensitivity: Sensitivity
    state: MemoryState
    created_at: Timestamp
    text: Omittable[Text] = None
    """The start of its prompt text. Left out unless the caller is shown the memory raw."""


class Upkeep(WireModel):
    stale: list[MemorySketch]
    duplicates: list[list[MemorySketch]]
    conflicts: list[list[MemorySketch]]
    has_more: list[Literal["stale", "duplicates", "conflicts"]]
    """The lists that were cut short."""
    compared: Count
    is_partial: bool
    """Whether there are older memories than those that were compared."""


class MapNode(MemorySketch):
    x: float
    y: float
    cluster: Count


class MapEdge(WireModel):
    source: Count
    target: Count
    """With `source`, a place in `nodes`."""
    kind: Literal["similarity", "lineage", "relationship"]


class MapCluster(WireModel):
    kind: Literal["topic", "unrelated", "redacted"]
    terms: list[Text]
    x: float
    y: float
    radius: float


class MemoryMap(WireModel):
    nodes: list[MapNode]
    edges: list[MapEdge]
    clusters: list[MapCluster]
    basis: Literal["embeddings", "terms"]
    is_partial: bool
    """Whether there are older memories than these."""


class ChainQuery(WireModel):
    pagination_token: Omittable[Text] = None


class ChainProgress(WireModel):
    checked: Count
    """How many events, from the first, have been checked by this call and those before it."""
    events: Count
    problem: Omittable[Text] = None
    next_token: Omittable[Text] = None
    """The chain verifies only when there is neither this nor a problem."""


_OVERSEERS: tuple[Role, ...] = ("reviewer", "auditor", "admin")
OVERVIEW = Endpoint(
    "ext/overview", "read", OverviewQuery, Overview, "Count a tenant's memories, activity and reviews", roles=_OVERSEERS
)
UPKEEP = Endpoint(
    "ext/upkeep", "read", SurveyQuery, Upkeep, "List stale, duplicate and conflicting memories", roles=PRIVILEGED
)
MAP = Endpoint("ext/map", "read", SurveyQuery, MemoryMap, "Lay memories out by meaning", roles=PRIVILEGED)
AUDIT_VERIFY = Endpoint(
    "ext/audit/verify", "read", ChainQuery, ChainProgress, "Check the audit chain, a part at a time", roles=_OVERSEERS
)
ENDPOINTS: tuple[Endpoint[Any], ...] = (OVERVIEW, UPKEEP, MAP, AUDIT_VERIFY)
