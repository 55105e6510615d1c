"""Recall before a chat request goes upstream, and commits after its reply has gone back."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import anyio.to_thread
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from memwarden import PolicyContextBuilder
from memwarden.bridge import Bridge, SpoolError

from ..app import HEADERS, Identity, caller_of
from .chat import Chat
from .reply import finished_answer
from .upstream import MAX_COPIED_BYTES, PREFIX, Copy, Upstream

log = logging.getLogger("memwarden.proxy")


class _NoMemoryError(Exception):
    """The request passes through as it came. The argument is the note for the runtime."""


class Proxy:
    def __init__(self, bridge: Bridge, fixed: Identity, upstream: str, *, trust_user_field: bool = False) -> None:
        self._bridge, self._fixed, self._trusts_user_field = bridge, fixed, trust_user_field
        self._upstream = Upstream(upstream)
        self.route = Route(PREFIX + "/{rest:path}", self)

    @asynccontextmanager
    async def lifespan(self, _: Starlette) -> AsyncIterator[None]:
        yield
        await self._upstream.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        is_chat = request.method == "POST" and scope["path"] == f"{PREFIX}/chat/completions"
        with suppress(ClientDisconnect):
            body = await _body_of(request)
            try:
                chat, caller = self._read(request, body if is_chat else b"")
            except _NoMemoryError as note:
                await self._upstream.relay(request, body, send, str(note))
                return
            block, outcome = await self._recall(chat, caller)
            copy = Copy()
            await self._upstream.relay(request, chat.with_block(block) if block else body, send, outcome, copy)
            await anyio.to_thread.run_sync(self._commit, chat, caller, copy)

    def _read(self, request: Request, body: bytes | AsyncIterator[bytes]) -> tuple[Chat, PolicyContextBuilder]:
        if self._bridge.mode == "off":
            raise _NoMemoryError("off")
        if not isinstance(body, bytes):
            raise _NoMemoryError("too-large")
        try:
            chat = Chat(body)
        except ValueError:
            raise _NoMemoryError("not-a-chat") from None
        users = chat.users if self._trusts_user_field else []
        if not (users or self._fixed.subject or HEADERS["subject"] in request.headers):
            raise _NoMemoryError("no-subject")
        if not all(isinstance(user, str) and user.isprintable() and user == users[0] for user in users):
            raise _NoMemoryError("bad-identity")
        try:
            caller = caller_of(request.headers, self._fixed, {"subject": users[0] if users else None})
        except ValueError:
            raise _NoMemoryError("bad-identity") from None
        return chat, replace(caller, session_id=caller.session_id or chat.conversation)

    async def _recall(self, chat: Chat, caller: PolicyContextBuilder) -> tuple[str, str]:
        if not chat.question:
            return "", "nothing-recalled"
        # Otherwise a tool loop would recall its own question, and change the prompt that the model has cached.
        recalled = await self._bridge.recall(caller, chat.question, in_prompt=chat.statements())
        if recalled.failure:
            return "", "unavailable"
        if recalled.mode == "shadow":
            return "", "shadow"
        return recalled.block, "recalled" if recalled.block else "nothing-recalled"

    def _commit(self, chat: Chat, caller: PolicyContextBuilder, copy: Copy) -> None:
        if copy.headers is None:
            return
        for turn in chat.new_turns(finished_answer(copy.headers, bytes(copy.body))):
            try:
                # Only the model saw what was recalled, so a user who says the same thing means it again.
                self._bridge.commit_sync(
                    caller, turn.text, speaker=turn.role, commit_id=turn.key, may_echo=turn.role != "user"
                )
            except (SpoolError, ValueError) as error:
                log.warning("A turn was not committed. %s", error)


async def _body_of(request: Request) -> bytes | AsyncIterator[bytes]:
    """One too large to hold is passed on as it arrives."""
    chunks, start = request.stream(), bytearray()

    async def whole() -> AsyncIterator[bytes]:
        yield bytes(start)
        async for chunk in chunks:
            yield chunk

    async for chunk in chunks:
        start += chunk
        if len(start) > MAX_COPIED_BYTES:
            return whole()
    return bytes(start)
