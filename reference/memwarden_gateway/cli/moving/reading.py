"""Reads a gateway's tenants and memories, page by page."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from memwarden import BackendError, MGPClient, MGPError, PolicyContextBuilder
from memwarden.protocol import Action, ExportPage, Json, Memory, PolicyContext

from ..connection import Remote
from ..options import DEFAULT_SUBJECT
from ..paging import PAGE_SIZE
from .ahead import one_ahead

DEFAULT_TENANT = "default"

_TIMEOUT_SECONDS = 120.0


@dataclass(frozen=True)
class Visitor:
    """One run of a command at one gateway. Its requests share a correlation id."""

    remote: Remote
    agent: str
    subject: str | None
    session: str | None = None
    task: str | None = None
    correlation_id: str = field(default_factory=lambda: f"run_{uuid4().hex}")

    def client(self, tenant: str, *, keep_alive: bool = True) -> MGPClient:
        return self.remote.client(tenant, _TIMEOUT_SECONDS, keep_alive=keep_alive)

    def context(self, tenant: str, action: Action) -> PolicyContext:
        return PolicyContextBuilder(
            self.agent,
            subject_id=self.subject or DEFAULT_SUBJECT,
            tenant_id=tenant,
            session_id=self.session,
            task_id=self.task,
            correlation_id=self.correlation_id,
        ).build(action)

    def tenant_sizes(self, tenant: str) -> dict[str, int] | None:
        """None unless this is a Memwarden and the key is an admin's. The asking is recorded in `tenant`."""
        if not self.remote.key:
            return None
        sizes: dict[str, int] = {}
        query: Json = {"limit": PAGE_SIZE}
        with self.client(tenant) as client:
            while True:
                try:
                    page = client.list_tenants(self.context(tenant, "read"), query).data
                except MGPError as error:
                    if error.status == 403 or (not sizes and not is_memwarden(client)):
                        return None
                    raise
                sizes |= {each.tenant_id: each.memories for each in page.tenants}
                if not page.next_token:
                    return sizes
                query["pagination_token"] = page.next_token

    def pages(self, tenant: str, *, include_inactive: bool = True) -> Iterator[list[Memory]]:
        with (
            self.client(tenant) as client,
            closing(one_ahead(self._pages(client, tenant, include_inactive))) as pages,
        ):
            yield from pages

    def _pages(self, client: MGPClient, tenant: str, include_inactive: bool) -> Iterator[list[Memory]]:
        payload: Json = {"limit": PAGE_SIZE, "include_inactive": include_inactive}
        tokens = set()
        while True:
            page = client.export_memories(self.context(tenant, "read"), payload).data
            if not isinstance(page, ExportPage):
                raise BackendError("The gateway answered with a task, though none was asked for.")
            yield page.memories
            if not page.next_token:
                return
            if page.next_token in tokens:
                raise BackendError("The gateway's export repeats a page, and would never end.")
            tokens.add(page.next_token)
            payload["pagination_token"] = page.next_token


def is_memwarden(client: MGPClient) -> bool:
    return client.initialize().server_info.name == "memwarden"


def is_about(memory: Memory, subject: str | None) -> bool:
    return subject is None or (memory.subject.kind, memory.subject.id) == ("user", subject)


def state_of(backend_ref: Json | None) -> Any:
    return (backend_ref or {}).get("mgp_state", "active")


def is_redacted(backend_ref: Json | None) -> bool:
    return bool(backend_ref and backend_ref.get("policy_view", "raw") != "raw")


def is_damaged(backend_ref: Json | None) -> bool:
    return bool((backend_ref or {}).get("memwarden:damaged"))
