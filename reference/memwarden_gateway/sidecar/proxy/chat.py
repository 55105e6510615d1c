"""Reads a chat request, and adds a block of text to it without writing any other byte again."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

# Python refuses to convert the longest integers, and the exact value of none is needed.
DECODER = json.JSONDecoder(parse_int=float)

_PUNCTUATION = re.compile(r"[ \t\r\n,:]*")
_INSTRUCTING_ROLES = ("system", "developer")
_TOOL_ROLES = ("tool", "function")
_USER_FIELDS = ("user", "safety_identifier")


@dataclass(frozen=True)
class Turn:
    """`key` is the same whenever a runtime sends this point of this conversation again."""

    key: str
    role: str
    text: str


class Chat:
    """Raises ValueError for anything but a chat in which a user has spoken."""

    def __init__(self, body: bytes) -> None:
        self._source = body.decode()
        try:
            fields = DECODER.decode(self._source)
        except RecursionError:
            raise ValueError("The request is nested too deeply.") from None
        messages = fields.get("messages") if isinstance(fields, dict) else None
        if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
            raise ValueError("The request has no list of messages.")
        self._last = max(place for place, message in enumerate(messages) if message.get("role") == "user")
        if not isinstance(messages[self._last].get("content"), str | list):
            raise ValueError("The user's message has no content.")
        self._messages: list[dict[str, Any]] = messages
        self._asking = self._latest_run()
        self.users = [fields[name] for name in _USER_FIELDS if fields.get(name) not in (None, "")]
        self.question = "\n".join(_said(messages[place]) for place in self._asking).strip()
        # The API has no name for a conversation, but its opening comes again with every request.
        opening = next(_said(message) for message in messages if message.get("role") == "user")
        self.conversation = f"chat-{sha256(opening.encode()).hexdigest()[:16]}"

    def statements(self) -> set[str]:
        """The history, worded as its turns are stored."""
        spoken = (message for message in self._messages if message.get("role") in ("user", "assistant"))
        return {f"{message['role']}: {_said(message)}" for message in spoken}

    def with_block(self, block: str) -> bytes:
        """It goes at the start of the last user message: earlier messages stay cached, and no role is added."""
        start = _start_of(self._source, "messages", self._last, "content") + 1
        content = self._messages[self._last]["content"]
        if isinstance(content, str):
            added = json.dumps(f"{block}\n\n")[1:-1]
        else:
            added = json.dumps({"type": "text", "text": f"{block}\n\n"}) + ("," if content else "")
        return (self._source[:start] + added + self._source[start:]).encode()

    def new_turns(self, reply: str) -> list[Turn]:
        """What the user has said since the model last spoke, and then the reply."""
        # After a tool call, the user's words were taken from the request that led to it.
        is_looping = any(message.get("role") in _TOOL_ROLES for message in self._messages[self._last :])
        turns, history = [], sha256()
        for place, message in enumerate(self._messages[: self._last + 1]):
            # Instructions are left out, since they often hold the time of day.
            if message.get("role") not in _INSTRUCTING_ROLES:
                history.update(json.dumps([str(message.get("role")), text_of(message)]).encode())
            if place in self._asking and not is_looping:
                turns.append(Turn(history.hexdigest(), "user", _said(message)))
        history.update(b"reply")
        return [turn for turn in (*turns, Turn(history.hexdigest(), "assistant", reply)) if turn.text.strip()]

    def _latest_run(self) -> dict[int, None]:
        places = []
        for place in range(self._last, -1, -1):
            if (role := self._messages[place].get("role")) == "user":
                places.append(place)
            elif role not in _INSTRUCTING_ROLES:
                break
        return dict.fromkeys(reversed(places))


def text_of(message: dict[str, Any]) -> str:
    content = message.get("content")
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict) and part.get("type") == "text")
        return "\n".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


def _said(message: dict[str, Any]) -> str:
    """JSON can hold half of a surrogate pair, which a memory cannot."""
    return text_of(message).encode(errors="replace").decode().strip()


def _start_of(source: str, *path: str | int) -> int:
    """Where the value at `path` starts in valid JSON. Of a repeated key the last counts, as it does when parsing."""
    start = _skip(source, 0)
    for step in path:
        start = dict(_members(source, start))[step]
    return start


def _members(source: str, start: int) -> Iterator[tuple[str | int, int]]:
    position, count = _skip(source, start + 1), 0
    while source[position] not in "]}":
        name: str | int = count
        if source[start] == "{":
            name, position = DECODER.raw_decode(source, position)
            position = _skip(source, position)
        yield name, position
        position, count = _skip(source, DECODER.raw_decode(source, position)[1]), count + 1


def _skip(source: str, position: int) -> int:
    found = _PUNCTUATION.match(source, position)
    return found.end() if found else position
