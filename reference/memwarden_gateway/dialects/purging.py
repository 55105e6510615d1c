"""Purges by id, for a protocol whose forget says whether there was anything to forget.

No list shows what is held for review, omitted by policy or owed by a backend, so each id goes to the purge itself.
"""

from memwarden import MGPError
from memwarden.protocol._endpoints import PURGE
from memwarden.protocol._finding import FIND

from ..calling.memories import Memories

_OUT_OF_REACH = ("not_found", "other_subject", "tenant_mismatch")


def is_out_of_reach(error: MGPError) -> bool:
    return error.details.get("reason") in _OUT_OF_REACH


async def purged_earlier(memories: Memories, memory_ids: list[str]) -> set[str]:
    """A purge that is repeated succeeds, so only this tells it from the first."""
    page = await memories.call(FIND, memory_ids=memory_ids, with_purged=True, limit=1)
    return set(page["purged_ids"])


async def purge(memories: Memories, memory_id: str) -> bool:
    """False if the caller has no memory of that id."""
    try:
        await memories.call(PURGE, memory_id=memory_id)
    except MGPError as error:
        if is_out_of_reach(error):
            return False
        raise
    return True
