"""Waits for a gateway whose backend indexes or deletes late. It judges nothing, so the checks stay as strict."""

import secrets
from collections.abc import Iterable
from time import monotonic, sleep

from .wire import Json, Reply, Wire

_POLL_SECONDS = 0.1


class Lag:
    def __init__(self, wire: Wire, seconds: float) -> None:
        self._wire = wire
        self._seconds = seconds
        self._probes: dict[str, tuple[Json, str | None]] = {}
        self._deadline = 0.0
        self.repeated_purges = 0

    def written(self, memories: Iterable[Json], request: Json, tenant: str | None) -> None:
        """Refused writes count too: one that was stored all the same must have time to show."""
        # Under an agent of its own, so that no check of the audit log sees the probes.
        context = {**request.get("policy_context", {}), "actor_agent": "compliance-probe", "requested_action": "search"}
        for memory in memories:
            payload = {"query": str(memory.get("content", {}).get("statement", "")), "limit": 50}
            self._probes[memory["memory_id"]] = {"policy_context": context, "payload": payload}, tenant
        self._deadline = monotonic() + self._seconds

    def await_index(self) -> None:
        """Ends once a search has found everything written, or else when the gateway's time is up."""
        probes, self._probes = self._probes, {}
        for memory_id, (request, tenant) in probes.items():
            while monotonic() < self._deadline and memory_id not in self._found(request, tenant):
                sleep(_POLL_SECONDS)

    def send(self, operation: str, body: Json, tenant: str | None) -> Reply:
        """Repeats a purge for as long as the gateway says that it is unfinished."""
        deadline = monotonic() + self._seconds
        reply = self._wire.send(operation, body, tenant)
        while operation == "purge" and monotonic() < deadline and self._is_unfinished(reply):
            sleep(_POLL_SECONDS)
            self.repeated_purges += 1
            reply = self._wire.send(operation, body, tenant)
        return reply

    def _is_unfinished(self, reply: Reply) -> bool:
        if reply.status != 502:
            return False
        return (self._wire.judge(reply).body["error"].get("details") or {}).get("retryable") is True

    def _found(self, request: Json, tenant: str | None) -> list[str]:
        body = {"request_id": f"compliance-probe-{secrets.token_hex(8)}", **request}
        reply = self._wire.judge(self._wire.send("search", body, tenant))
        return [result["memory"]["memory_id"] for result in reply.data["results"]] if reply.is_ok else []
