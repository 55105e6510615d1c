"""A log line for a request, and the request's id on any other line that it causes.

A line holds a route, a status, a reason, a credential's name and an id: nothing else that the caller wrote.
"""

import asyncio
import json
import re
from contextlib import suppress
from hashlib import sha256
from typing import Any, TextIO

from structlog.typing import EventDict

from ..clock import format_time, system_clock
from ..settings import Settings
from .replies import Reply

_LONGEST_ID = 128
_IS_RANDOM = re.compile(r"(req_)?[0-9a-f]{32}").fullmatch
_SUBJECTS_AT = (("policy_context", "acting_for_subject"), ("payload", "subject"))
# A pipe keeps a write of up to 4,096 bytes apart from those of other workers.
_FLUSH_AT_CHARS = 2048
_JSON = (
    '{"event": "request", "level": "%(level)s", "timestamp": "%(timestamp)s", "request_id": %(request_id)s, '
    '"operation": "%(operation)s", "status": %(status)d, "reason": %(reason)s, "credential": "%(credential)s", '
    '"duration_ms": %(duration_ms).1f}\n'
)
_PLAIN = (
    "%(timestamp)s [%(level)-9s] request request_id=%(request_id)s operation=%(operation)s status=%(status)d "
    "reason=%(reason)s credential=%(credential)s duration_ms=%(duration_ms).1f\n"
)

answering: dict[object, tuple[str, Any]] = {}
"""For each task that is answering a request, the request's id and document."""


class RequestLog:
    """Formats its own lines, and writes those of one turn of the loop together: `logging` costs many times more."""

    def __init__(self, stream: TextIO, settings: Settings) -> None:
        self._stream = stream
        self._template = _JSON if settings.log_format == "json" else _PLAIN
        self._least_status = max(
            {"all": 0, "failed": 400, "none": 600}[settings.log_requests],
            {"debug": 0, "info": 0, "warning": 500}.get(settings.log_level, 600),
        )
        self._unwritten = ""

    def add(self, operation: str, reply: Reply, document: Any, credential: str, seconds: float) -> None:
        if reply.status < self._least_status:
            return
        if not self._unwritten:
            asyncio.get_running_loop().call_soon(self.flush)
        self._unwritten += self._template % {
            "timestamp": format_time(system_clock()),
            "level": "warning" if reply.status >= 500 else "info",
            "request_id": json.dumps(_loggable(reply.request_id, document)),
            "operation": operation,
            "status": reply.status,
            "reason": json.dumps(reply.reason) if reply.reason else "null",
            "credential": credential,
            "duration_ms": 1000 * seconds,
        }
        if len(self._unwritten) > _FLUSH_AT_CHARS:
            self.flush()

    def flush(self) -> None:
        lines, self._unwritten = self._unwritten, ""
        # As with `logging`, a log that cannot be written fails no request.
        with suppress(OSError):
            self._stream.write(lines)
            self._stream.flush()


def add_request_id(_: object, __: str, line: EventDict) -> EventDict:
    """A structlog processor. A task that a request started may serve others, so its lines get no id."""
    with suppress(RuntimeError):
        if request := answering.get(asyncio.current_task()):
            line["request_id"] = _loggable(*request)
    return line


def _loggable(request_id: str, document: Any) -> str:
    """An erasure cannot reach a log, so an id that was built from a subject's is logged as its hash."""
    if _IS_RANDOM(request_id) or (len(request_id) <= _LONGEST_ID and not _names_subject(request_id, document)):
        return request_id
    return f"sha256:{sha256(request_id.encode(errors='replace')).hexdigest()[:16]}"


def _names_subject(request_id: str, document: Any) -> bool:
    for part, field in _SUBJECTS_AT:
        try:
            if document[part][field]["id"] in request_id:
                return True
        except (TypeError, KeyError):
            continue
    return False
