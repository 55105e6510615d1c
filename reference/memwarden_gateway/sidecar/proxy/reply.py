"""Finds the model's finished answer in a copy of the bytes that the runtime was sent."""

import re
from collections.abc import Iterator

import httpx

from .chat import DECODER, text_of
from .upstream import MAX_COPIED_BYTES

_LINE_END = re.compile(r"\r\n|\r|\n")
_STEP_BYTES = 4096


def finished_answer(headers: httpx.Headers, raw: bytes) -> str:
    """The text of the first choice. Empty if it was cut short, calls a tool, or cannot be read."""
    try:
        body = _expanded(headers, raw).decode("utf-8-sig", "replace")
        is_streamed = headers.get("content-type", "").lower().startswith("text/event-stream")
        pieces, reason = [], None
        for document in map(DECODER.decode, _events(body) if is_streamed else [body]):
            if document.get("error"):
                return ""
            for choice in document.get("choices") or ():
                if choice.get("index"):
                    continue
                message = choice.get("delta" if is_streamed else "message") or {}
                if message.get("tool_calls") or message.get("function_call"):
                    return ""
                pieces.append(text_of(message))
                reason = choice.get("finish_reason") or reason
    except (httpx.DecodingError, ValueError, TypeError, AttributeError, RecursionError):
        return ""
    # Two events may each hold half of a surrogate pair.
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace") if reason == "stop" else ""


def _expanded(headers: httpx.Headers, raw: bytes) -> bytearray:
    """In steps, since a compressed reply may be a thousand times its size."""
    steps = (raw[start : start + _STEP_BYTES] for start in range(0, len(raw), _STEP_BYTES))
    body = bytearray()
    for piece in httpx.Response(200, headers=headers, content=steps).iter_bytes():
        body += piece
        if len(body) > MAX_COPIED_BYTES:
            raise ValueError("too large")
    return body


def _events(stream: str) -> Iterator[str]:
    data: list[str] = []
    for line in [*_LINE_END.split(stream), ""]:
        if line.startswith("data:"):
            data.append(line.removeprefix("data:"))
        elif not line:
            if (event := "\n".join(data).strip()) == "[DONE]":
                return
            if event:
                yield event
            data = []
