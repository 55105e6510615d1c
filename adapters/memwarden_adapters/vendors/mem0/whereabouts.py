"""Remembers which Mem0 holds the memories. In any other, a purge would find nothing and pass for done."""

import asyncio
from pathlib import Path
from typing import Literal

from ...interface import AdapterUnavailable

Mode = Literal["hosted", "in-process"]

_REMEDIES: dict[Mode, str] = {
    "hosted": "give its API key",
    "in-process": "give --embedding-model and no API key, not even in MEM0_API_KEY",
}


class Whereabouts:
    def __init__(self, data_dir: Path, mode: Mode) -> None:
        for other, remedy in _REMEDIES.items():
            if other != mode and (mark := data_dir / f"mem0-{other}.used").exists():
                raise AdapterUnavailable(f"The memories are in {other} Mem0: {remedy}, or delete {mark} to leave them.")
        self._path = data_dir / f"mem0-{mode}.used"
        self._is_noted = self._path.exists()

    def require(self, collection: Path) -> None:
        if self._is_noted and not collection.is_dir():
            raise AdapterUnavailable(
                f"Mem0's collection {collection} is missing. Correct the path, or delete {self._path} to go on without."
            )

    async def note(self) -> None:
        if not self._is_noted:
            await asyncio.to_thread(self._touch)
            self._is_noted = True

    def _touch(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.touch(0o600)
