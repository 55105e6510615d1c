"""Reads checkpoint files, and checks exported logs."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from memwarden.protocol import Json

from ..export_files import AUDIT_FORMAT, AUDIT_KIND
from ..ledger.audit.audit_log import Stored
from ..ledger.signing import BadSignature
from ..ledger.verifying import checkpoints
from ..ledger.verifying.chain_check import ChainCheck, ChainReport
from ..ledger.verifying.checkpoints import Checkpoint
from ..ledger.verifying.verification import Expected
from .formats.json_text import read_json_values
from .formats.rows import BadRow, Row

_MAKE_ONE = "Verify the store, or a file from `memwarden audit export`"


class UnreadableFile(Exception):
    pass


def read_checkpoints(paths: Iterable[Path], public_key: str | None) -> tuple[dict[str, list[Checkpoint]], set[str]]:
    """The checkpoints by tenant, and the keys that signed them."""
    found: dict[str, list[Checkpoint]] = {}
    keys: set[str] = set()
    for path in paths:
        is_empty = True
        for row in _values(path):
            try:
                checkpoint = checkpoints.read(row.memory, public_key)
            except BadSignature as error:
                raise UnreadableFile(f"{path}, line {row.line}: {error}") from None
            found.setdefault(checkpoint.tenant, []).append(checkpoint)
            keys.add(row.memory["public_key"])
            is_empty = False
        if is_empty:
            raise UnreadableFile(f"{path} holds no checkpoint")
    return found, keys


def verify_export(path: Path, expected: Expected, public_key: str | None) -> list[ChainReport]:
    checks: dict[str, ChainCheck] = {}
    endings: dict[str, str | None] = {}
    has_begun = False

    def check_of(tenant: str) -> ChainCheck:
        return checks.get(tenant) or checks.setdefault(tenant, expected.check_of(tenant))

    for row in _values(path):
        match row.memory:
            case {"kind": kind, "format": version, "tenants": list(tenants)} if kind == AUDIT_KIND:
                if version != AUDIT_FORMAT:
                    raise UnreadableFile(
                        f"{path} is in format {version!r}, and this release reads format {AUDIT_FORMAT}",
                    )
                has_begun = True
                for tenant in map(str, tenants):
                    if tenant in endings:
                        raise UnreadableFile(f"{path}, line {row.line}: a second export of {tenant!r} starts here")
                    check_of(tenant)
            case other if not has_begun:
                raise UnreadableFile(f"{path} {_what_it_is(other)}")
            case {"tenant": str(tenant), "sequence": int(sequence), "header": str(header), "details": details}:
                check_of(tenant).add(Stored(sequence, header, details, _hash(row.memory.get("hash"))))
                if tenant in endings:
                    endings[tenant] = f"event {sequence} comes after the closing checkpoint"
            case {"document": {"tenant": str(tenant)}}:
                endings[tenant] = _ending(check_of(tenant), row.memory, public_key)
            case _:
                raise UnreadableFile(f"{path}, line {row.line}: this is neither an event nor a checkpoint")
    if not has_begun:
        raise UnreadableFile(f"{path} is empty")
    return [
        check.report(ending=endings.get(check.tenant, f"the file is cut short after event {check.last[0]}"))
        for check in map(check_of, sorted(filter(expected.covers, {*checks, *expected.checkpoints})))
    ]


def _ending(check: ChainCheck, signed: Json, public_key: str | None) -> str | None:
    try:
        closing = checkpoints.read(signed, public_key)
    except BadSignature as error:
        return f"the closing checkpoint is not valid. {error}"
    if closing.sequence > check.last[0]:
        return f"event {check.last[0] + 1} is missing: the closing checkpoint is of event {closing.sequence}"
    return None if (closing.sequence, closing.hash) == check.last else "the log was rewritten after it was exported"


def _hash(text: Any) -> bytes:
    try:
        return bytes.fromhex(text)
    except (TypeError, ValueError):
        return b""


def _what_it_is(first: Any) -> str:
    match first:
        case {"event_id": _}:
            return f"is an --audit-log copy. Its events carry no hashes, so a change to it would not show. {_MAKE_ONE}"
        case {"event": _}:
            return f"is the output of `audit tail`, which carries no hashes. {_MAKE_ONE}"
        case {"signature": _}:
            return "holds a signed document, not a log. Give checkpoints as --checkpoint"
    return "does not start as a file from `memwarden audit export` does"


def _values(path: Path) -> Iterator[Row]:
    try:
        with path.open(encoding="utf-8-sig") as text:
            for row in read_json_values("", text):
                if isinstance(row, BadRow):
                    raise UnreadableFile(f"{path}, line {row.line}: {row.problem}")
                try:
                    to_json(row.memory)
                except ValueError:
                    raise UnreadableFile(f"{path}, line {row.line}: holds a lone surrogate or deep nesting") from None
                yield row
    except UnicodeDecodeError:
        raise UnreadableFile(f"{path} is not UTF-8: save it in that encoding") from None
    except OSError as error:
        raise UnreadableFile(f"Cannot read {path}: {error.strerror}") from None
