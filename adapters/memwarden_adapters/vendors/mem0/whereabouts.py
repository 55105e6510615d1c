"""Remembers which Mem0 holds the memories. In any other, a purge would find nothing and pass for done."""

import asyncio
from pathlib import Path
from typing import Literal

from ...interface import AdapterUnavailable
from ...standalone import UseMark

Mode = Literal["hosted", "in-process"]

_REMEDIES: dict[Mode, str] = {
    "hosted": "give its API key",
    "in-process": "give --embedding-model and no API key, not even in MEM0_API_KEY",
}


class Whereabouts:
    def __init__(self, data_dir: Path, mode: Mode) -> None:
        for other, remedy in _REMEDIES.items():
            if other != mode and (mark := UseMark(data_dir, f"mem0-{other}")).is_set:
                raise AdapterUnavailable(
                    f"The memories are in {other} Mem0: {remedy}, or delete {mark.path} to leave them."
                )
        self._mark = UseMark(data_dir, f"mem0-{mode}")

    def require(self, collection: Path) -> None:
        if self._mark.is_set and not collection.is_dir():
            raise AdapterUnavailable(
                f"Mem0's collection {collection} is missing. "
                f"Correct the path, or delete {self._mark.path} to go on without."
            )

    async def note(self) -> None:
        if not self._mark.is_set:
            await asyncio.to_thread(self._mark.set)
