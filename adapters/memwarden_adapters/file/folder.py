"""The record files: `PARTITION/KEY.json`. Every method blocks. A name of any other shape is not ours."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..interface import Record
from ..syncing import sync
from .encoding import encode

_is_ours = re.compile(r"[0-9a-f]{1,128}").fullmatch
_SUFFIX = ".json"


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def write(self, records: Sequence[Record]) -> None:
        """A file appears whole or not at all, and all are on disk by the return."""
        if not all(_is_ours(record.partition) and _is_ours(record.key) for record in records):
            raise ValueError("a partition or a key is not lower-case hex")
        homes = [self.root / partition for partition in {record.partition for record in records}]
        drafts = [self._draft(record.partition, record.key) for record in records]
        try:
            for home in homes:
                home.mkdir(mode=0o700, exist_ok=True)
            for record, draft in zip(records, drafts, strict=True):
                with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    file.write(encode(record))
            sync(drafts)
            for record, draft in zip(records, drafts, strict=True):
                draft.replace(self.path(record.partition, record.key))
        except BaseException:
            for draft in drafts:
                draft.unlink(missing_ok=True)
            raise
        sync(homes)
        sync([self.root])

    def read(self, partition: str, key: str) -> bytes | None:
        return dict(self.read_many(partition, [key])).get(key)

    def read_many(self, partition: str, keys: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The key and contents of each that is there."""
        home = self.root / partition
        for key in filter(_is_ours, keys if _is_ours(partition) else ()):
            # A `Path` and a buffered file would take several times as long as the reading.
            try:
                descriptor = os.open(f"{home}/{key}{_SUFFIX}", os.O_RDONLY)
            except FileNotFoundError:
                continue
            try:
                contents = os.read(descriptor, os.fstat(descriptor).st_size)
            finally:
                os.close(descriptor)
            yield key, contents

    def holds_any_of(self, partition: str, key: str) -> bool:
        """Whether the record is there, even as the draft that a killed writer left."""
        return any(path.exists() for path in self._places(partition, key))

    def remove(self, partition: str, keys: Iterable[str]) -> None:
        changed = set()
        for path in (path for key in keys for path in self._places(partition, key)):
            with suppress(FileNotFoundError):
                path.unlink()
                changed.add(path.parent)
        sync(list(changed))

    def partitions(self) -> list[str]:
        return [path.name for path in self.root.iterdir() if _is_ours(path.name) and path.is_dir()]

    def keys(self, partition: str) -> list[str]:
        if not (_is_ours(partition) and (self.root / partition).is_dir()):
            return []
        with os.scandir(self.root / partition) as entries:
            names = (entry.name for entry in entries if entry.name.endswith(_SUFFIX) and entry.is_file())
            return list(filter(_is_ours, (name.removesuffix(_SUFFIX) for name in names)))

    def path(self, partition: str, key: str) -> Path:
        return self.root / partition / f"{key}{_SUFFIX}"

    def _draft(self, partition: str, key: str) -> Path:
        # The name is part of the format: a purge must find the drafts that earlier releases left too.
        return self.root / f"index.{partition[:32]}.{key}.tmp"

    def _places(self, partition: str, key: str) -> list[Path]:
        """In the order in which a record passes through them, so that one on the move is not missed."""
        is_ours = _is_ours(partition) and _is_ours(key)
        return [self._draft(partition, key), self.path(partition, key)] if is_ours else []
