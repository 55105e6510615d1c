"""One operation's route, models and roles."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeAlias, TypeVar, get_args

from ._envelope import Action
from ._wire import Json, WireModel

Role: TypeAlias = Literal["agent", "reviewer", "auditor", "admin"]
PRIVILEGED: tuple[Role, ...] = ("reviewer", "admin")
WRITERS: tuple[Role, ...] = ("agent", *PRIVILEGED)
ResultT = TypeVar("ResultT", bound=WireModel, covariant=True)


@dataclass(frozen=True, eq=False)
class Endpoint(Generic[ResultT]):
    name: str
    action: Action
    payload: type[WireModel]
    result: type[ResultT]
    summary: str
    can_be_task: bool = False
    """With `execution_mode: async` it answers 202 and a `TaskReply`."""
    roles: tuple[Role, ...] = get_args(Role)
    """Who may call it at all. Policy can narrow this, and never widen it."""
    example: Json | None = None
    """A payload for the API docs, where an empty one would not be valid."""

    @property
    def path(self) -> str:
        return f"/mgp/{self.name}"
