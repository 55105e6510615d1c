"""One subject's items, through the gateway's operations."""

import warnings
from collections.abc import Iterator
from contextlib import suppress

from .._client import MGPClient
from .._errors import ConflictUnresolvedError, MemoryNotFoundError, PolicyDeniedError
from .._requests import PolicyContextBuilder
from ..protocol import ExportPage, Json
from ._records import ID_PREFIX, TYPE, NotAsWrittenError, now, refreshed

PAGE = 100
_PUT_ATTEMPTS = 20


class Items:
    def __init__(self, client: MGPClient, caller: PolicyContextBuilder) -> None:
        self._client = client
        self._caller = caller
        self.subject: Json = {"kind": caller.subject_kind, "id": caller.subject_id}

    def get(self, memory_id: str) -> Json | None:
        memory = self._in_any_state(memory_id)
        return memory if memory and memory["backend_ref"]["mgp_state"] == "active" else None

    def put(self, memory: Json) -> None:
        """Creates, or replaces by id. An upsert could land on another key's memory that has the same words."""
        memory_id = memory["memory_id"]
        replacing: Json = {"strategy": "replace", "if_match_memory_id": memory_id}
        hint = None
        for attempts_left in reversed(range(_PUT_ATTEMPTS)):
            try:
                dated = {**memory, "created_at": now()}
                written = self._client.write_memory(self._caller.build("write"), dated, merge_hint=hint).data
                break
            except ConflictUnresolvedError as error:
                details = error.details or {}
                if "review_id" in details:
                    raise NotAsWrittenError("pending_review", memory_id) from error
                if not attempts_left:
                    raise
                if details.get("reason") == "already_exists":
                    hint = replacing
                elif details.get("reason") == "if_match_failed" or self._clear_expired(memory_id):
                    hint = None
                else:
                    raise
        if written.resolution == "pending_review":
            raise NotAsWrittenError("pending_review", memory_id)
        if "memwarden:screened" in (written.memory.extensions or {}):
            raise NotAsWrittenError("screened", memory_id)

    def purge(self, memory_id: str) -> None:
        with suppress(MemoryNotFoundError):
            self._client.purge_memory(self._caller.build("purge"), memory_id)

    def refresh(self, memory: Json) -> None:
        if renewal := refreshed(memory):
            # The conditions keep a refresh from undoing a put or a delete that came after the read.
            hint = {
                "strategy": "merge",
                "if_match_memory_id": memory["memory_id"],
                "if_match_updated_at": memory.get("updated_at", memory["created_at"]),
            }
            try:
                with suppress(ConflictUnresolvedError):
                    self._client.write_memory(self._caller.build("write"), renewal, merge_hint=hint)
            except PolicyDeniedError:
                warnings.warn("Policy does not let this caller write, so a TTL was not refreshed.", stacklevel=2)

    def every(self) -> Iterator[tuple[Json, float | None]]:
        payload: Json = {"limit": PAGE}
        while True:
            page = self._client.export_memories(self._caller.build("read"), payload).data
            assert isinstance(page, ExportPage)
            yield from ((wire, None) for memory in page.memories if self._is_item(wire := memory.to_wire()))
            if not page.next_token:
                return
            payload["pagination_token"] = page.next_token

    def matching(self, query: str) -> Iterator[tuple[Json, float | None]]:
        payload: Json = {"query": query, "subject": self.subject, "types": [TYPE], "limit": PAGE}
        while True:
            page = self._client.search_memory(self._caller.build("search"), payload).data
            if page.partial_failure:
                warnings.warn("A backend failed, so these results are partial.", stacklevel=2)
            yield from ((wire, hit.score) for hit in page.results if self._is_item(wire := hit.memory.to_wire()))
            if not page.next_token:
                return
            payload["pagination_token"] = page.next_token

    def _is_item(self, memory: Json) -> bool:
        """An export also has shared memories and, for an admin, the whole tenant's."""
        return bool(memory["subject"] == self.subject and memory["memory_id"].startswith(ID_PREFIX))

    def _in_any_state(self, memory_id: str) -> Json | None:
        try:
            return self._client.get_memory(self._caller.build("read"), memory_id).data.memory.to_wire()
        except MemoryNotFoundError:
            return None

    def _clear_expired(self, memory_id: str) -> bool:
        """Whether a write is worth repeating. What somebody revoked or deleted is not brought back by a put."""
        memory = self._in_any_state(memory_id)
        state = memory and memory["backend_ref"]["mgp_state"]
        if state == "expired":
            self.purge(memory_id)
        return state not in ("revoked", "deleted")
