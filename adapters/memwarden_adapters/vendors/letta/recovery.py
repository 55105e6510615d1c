"""Finds a record by its key alone, after its writer has lost the reply."""

import time
from dataclasses import dataclass, field

from cachetools import TTLCache

from .api import Api
from .listing import find, page

# A passage may arrive this long after its own time, counting a slow write and another gateway's clock.
_LATENESS_MICROSECONDS = 600_000_000
_ARCHIVES_REMEMBERED = 16
_SECONDS_REMEMBERED = 600


@dataclass
class _Seen:
    handles: dict[str, str] = field(default_factory=dict)
    complete_before: int | None = None


class KeyFinder:
    """Remembers how far it has read, so that many lost keys, or a call that times out, cost one pass in all."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._seen: TTLCache[str, _Seen] = TTLCache(_ARCHIVES_REMEMBERED, _SECONDS_REMEMBERED)

    async def handle_of(self, archive: str, key: str) -> str | None:
        seen = self._seen[archive] = self._seen.get(archive) or _Seen()
        settled, first = time.time_ns() // 1000 - _LATENESS_MICROSECONDS, seen.complete_before
        while key not in seen.handles:
            passages, first = await page(self._api, archive, first)
            seen.handles |= {kept.key: str(passage.handle) for passage in passages if (kept := passage.kept)}
            seen.complete_before = settled if first is None else min(first, settled)
            if first is None:
                break
        handle = seen.handles.get(key)
        return handle if handle and await find(self._api, [handle]) else None
