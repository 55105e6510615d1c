"""The files that a person takes away, which the commands and the console write alike."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

AUDIT_FORMAT = 1
AUDIT_KIND = "memwarden audit log"
SUBJECT_SECTIONS = {
    "memories": "memory",
    "versions": "version",
    "held": "held",
    "queued": "queued",
    "accesses": "access",
}
"""Each list of a subject's export, and what one of its rows is called."""
_SUBJECT_FORMAT = 1


def audit_heading(tenants: list[str]) -> bytes:
    return audit_lines([{"format": AUDIT_FORMAT, "kind": AUDIT_KIND, "tenants": tenants}])


def audit_page(page: Mapping[str, Any]) -> bytes:
    """The last page ends with its checkpoint."""
    return audit_lines([*page["events"], *filter(None, [page.get("checkpoint")])])


def audit_lines(documents: Iterable[object]) -> bytes:
    """ASCII, which no editor or shell re-encodes."""
    return "".join(json.dumps(document, separators=(",", ":")) + "\n" for document in documents).encode()


def subject_heading(subject: Mapping[str, str]) -> bytes:
    return _readable_line({"format": _SUBJECT_FORMAT, "subject": subject})


def subject_page(page: Mapping[str, Any]) -> bytes:
    return b"".join(_readable_line({label: row}) for name, label in SUBJECT_SECTIONS.items() for row in page[name])


def receipt_file(receipt: object) -> bytes:
    return json.dumps(receipt, indent=2).encode() + b"\n"


def _readable_line(row: object) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode() + b"\n"
