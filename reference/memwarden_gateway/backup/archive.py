"""The backup format: a gzipped tar of a manifest, the store's files, and a last member that lists their SHA-256."""

import gzip
import hashlib
import io
import os
import re
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from pydantic import BaseModel, ValidationError

from .places import CONTENT_PARTS, FILES, LEDGER, BackupError

FORMAT = 1

_MANIFEST = "manifest.json"
_CHECKSUMS = "SHA256SUMS"
_LONGEST_MANIFEST = 2**16
_CHUNK = 2**20
_is_record_name = re.compile(rf"{FILES}/[0-9a-f]{{1,128}}/[0-9a-f]{{1,128}}\.json").fullmatch


class _Versioned(BaseModel):
    format: int


class Manifest(_Versioned):
    adapter: str
    created_at: str
    memwarden_version: str
    memories: int


def _files_in(folder: Path) -> Iterator[Path]:
    return (Path(parent, name) for parent, _, names in os.walk(folder) for name in sorted(names))


def pack(folder: Path, manifest: Manifest, output: IO[bytes], advance: Callable[[int], None]) -> None:
    with (
        # No file name, which gzip would otherwise take from the temporary file.
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=output) as compressed,
        tarfile.open(fileobj=compressed, mode="w|") as tar,
        tempfile.TemporaryFile(dir=folder.parent) as checksums,
    ):

        def add(name: str, file: IO[bytes]) -> None:
            member = tarfile.TarInfo(name)
            member.size, member.mode = file.seek(0, os.SEEK_END), 0o600
            file.seek(0)
            tar.addfile(member, file)
            _forget_members(tar)

        def add_with_checksum(name: str, file: io.BufferedIOBase) -> None:
            checksums.write(_checksum_line(hashlib.file_digest(file, "sha256").hexdigest(), name))
            add(name, file)  # type: ignore[arg-type]

        add_with_checksum(_MANIFEST, io.BytesIO(manifest.model_dump_json().encode()))
        for path in _files_in(folder):
            with path.open("rb") as file:
                add_with_checksum(path.relative_to(folder).as_posix(), file)
            advance(1)
        add(_CHECKSUMS, checksums)


def unpack(archive: Path, folder: Path, advance: Callable[[int], None]) -> Manifest:
    """Writes only regular files with names that a backup uses, all under `folder`."""
    try:
        with gzip.open(archive) as compressed, tarfile.open(fileobj=compressed, mode="r|") as tar:
            manifest = _unpack(_members(tar), folder, advance)
            # gzip checks its own sum only at the very end.
            while compressed.read(_CHUNK):
                pass
            return manifest
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValidationError):
        causes = "or was unzipped, damaged or cut short"
        raise BackupError(f"{archive} is not a Memwarden backup, {causes}: give the file as it was written") from None


def _unpack(members: Iterator[tuple[str, IO[bytes]]], folder: Path, advance: Callable[[int], None]) -> Manifest:
    name, content = next(members, ("", io.BytesIO()))
    if name != _MANIFEST:
        raise tarfile.ReadError
    text = content.read(_LONGEST_MANIFEST)
    manifest = _read_manifest(text)
    part = CONTENT_PARTS[manifest.adapter]
    expected = hashlib.sha256(_checksum_line(hashlib.sha256(text).hexdigest(), _MANIFEST))
    for name, content in members:
        if name == _CHECKSUMS:
            if _copy(content, None) != expected.hexdigest() or next(members, None):
                raise BackupError("The backup's files do not match its checksums")
            return manifest
        if not (name == LEDGER or (_is_record_name(name) if part == FILES else name == part)):
            raise BackupError(f"The backup holds {name[:200]!r}, which is no part of a store")
        with _new_private_file(folder, name) as file:
            expected.update(_checksum_line(_copy(content, file), name))
        advance(1)
    raise tarfile.ReadError


def _read_manifest(text: bytes) -> Manifest:
    if (version := _Versioned.model_validate_json(text).format) != FORMAT:
        raise BackupError(f"The backup's format, {version}, is from a later release of Memwarden")
    manifest = Manifest.model_validate_json(text)
    if manifest.adapter not in CONTENT_PARTS:
        raise BackupError(f"The backup is of the {manifest.adapter[:100]} adapter, which this release cannot restore")
    return manifest


def _members(tar: tarfile.TarFile) -> Iterator[tuple[str, IO[bytes]]]:
    while member := tar.next():
        if not (member.isreg() and not member.issparse() and (content := tar.extractfile(member))):
            raise BackupError(f"The backup holds {member.name[:200]!r}, which is not a plain file")
        yield member.name, content
        _forget_members(tar)


def _forget_members(tar: tarfile.TarFile) -> None:
    """Even as a stream, a tar remembers every member, and the file adapter has one for each memory."""
    tar.members.clear()  # type: ignore[attr-defined]


def _new_private_file(folder: Path, name: str) -> IO[bytes]:
    try:
        for parent in reversed(Path(name).parents[:-1]):
            (folder / parent).mkdir(mode=0o700, exist_ok=True)
        return open(folder / name, "xb", opener=lambda path, flags: os.open(path, flags, 0o600))
    except FileExistsError:
        raise BackupError(f"The backup holds {name!r} twice") from None


def _copy(content: IO[bytes], file: IO[bytes] | None) -> str:
    digest = hashlib.sha256()
    while chunk := content.read(_CHUNK):
        digest.update(chunk)
        if file:
            file.write(chunk)
    return digest.hexdigest()


def _checksum_line(digest: str, name: str) -> bytes:
    return f"{digest}  {name}\n".encode()
