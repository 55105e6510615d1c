"""How the pages on memories ask for them."""

from collections.abc import Awaitable, Callable, Collection
from typing import TypeAlias, get_args

from memwarden import MemoryNotFoundError
from memwarden.protocol import Json
from memwarden.protocol._finding import FIND
from memwarden.protocol._memory import MemoryState

from ..contract.problems import invalid
from ..governance.core.veil import VEILED
from .visit import Visit

Call: TypeAlias = Callable[..., Awaitable[Json]]
"""A visit's `call` or its `reveal`."""

STATES = list(get_args(MemoryState))


def widest_reach(visit: Visit) -> str | None:
    return None if visit.identity.subject else "tenant"


def named_id(visit: Visit) -> str:
    if memory_id := visit.form.get("id") or visit.query.get("id"):
        return memory_id
    raise invalid("id", "must name a memory")


def whole_number(visit: Visit, name: str) -> int:
    try:
        return int(visit.form.get(name, ""))
    except ValueError:
        raise invalid(name, "must be a whole number") from None


async def look_up_many(visit: Visit, call: Call, ids: Collection[str]) -> dict[str, Json]:
    if not ids:
        return {}
    page = await call(FIND, across=widest_reach(visit), memory_ids=list(ids), states=STATES, limit=len(ids))
    return {found["memory"]["memory_id"]: found for found in page["results"]}


async def look_up(visit: Visit, call: Call, memory_id: str) -> Json:
    if found := (await look_up_many(visit, call, [memory_id])).get(memory_id):
        return found
    message = "This tenant has no readable memory with that id. It may have been purged."
    raise MemoryNotFoundError(message, {"reason": "not_found"})


def is_veiled(view: Json) -> bool:
    return (view.get("redaction_info") or {}).get("reason_code") == VEILED
