"""A real gateway, called in process, which notes each call so that the audit log can be held to it."""

import asyncio
import itertools
import json
from contextlib import AsyncExitStack
from dataclasses import dataclass

from memwarden import MGPError
from memwarden.protocol._endpoints import ENDPOINTS
from memwarden_gateway.assembly import open_gateway
from memwarden_gateway.http import replies
from memwarden_gateway.settings import Settings

from .world import Caller, instant, operator, subject_of

_ENDPOINTS = {endpoint.name: endpoint for endpoint in ENDPOINTS}


@dataclass
class Call:
    caller: Caller
    route: str
    payload: dict
    request_id: str
    status: int
    data: dict | None
    error: dict | None

    @property
    def reason(self):
        return self.error and self.error["details"].get("reason")


class Driver:
    def __init__(self, **settings):
        self.settings = Settings(consolidate_every="never", **settings)
        self.now = instant("2030-01-01T00:00:00Z")
        self.unaudited = []
        self.keys = {}
        self.count = 0
        self._numbers = itertools.count()
        self._loop = asyncio.new_event_loop()
        self.start()

    def start(self):
        self._opened = AsyncExitStack()
        self._gateway = self._run(self._opened.enter_async_context(open_gateway(self.settings, clock=lambda: self.now)))

    def stop(self):
        self._run(self._opened.aclose())

    def close(self):
        self.stop()
        self._run(self._loop.shutdown_default_executor())
        self._loop.close()

    def _run(self, coroutine):
        return self._loop.run_until_complete(coroutine)

    def key_of(self, caller):
        if caller.key is None:
            return None
        if caller not in self.keys and caller.key == "nothing":
            self.keys[caller] = (self.settings.data_dir / "admin.key").read_text()
        elif caller not in self.keys:
            bound = {"subject": subject_of(caller.subject)} if caller.key == "subject" else {}
            created = self.call(operator(caller.tenant), "ext/keys/create", {"role": caller.role, **bound})
            self.keys[caller] = created.data["secret"]
        return self.keys[caller]

    def call(self, caller, route, payload, request_id=None, claiming=None):
        """`claiming` overrides fields of the policy context."""
        key, endpoint = self.key_of(caller), _ENDPOINTS[route]
        request_id = request_id or f"request-{next(self._numbers)}"
        context = {
            "tenant_id": caller.tenant,
            "actor_agent": caller.agent,
            "acting_for_subject": subject_of(caller.subject),
            "requested_action": endpoint.action,
            **({"session_id": caller.session} if caller.session else {}),
            **(claiming or {}),
        }
        document = json.loads(json.dumps({"request_id": request_id, "policy_context": context, "payload": payload}))

        async def answer():
            identity = await self._gateway.identify(key and key.encode())
            try:
                return replies.ok(
                    request_id, await self._gateway.call(endpoint, document, identity, None, is_large=False)
                )
            except MGPError as error:
                return replies.failure(error, request_id)

        reply = self._run(answer())
        body = json.loads(reply.body)
        self.count += 1
        self.unaudited.append(Call(caller, route, payload, request_id, reply.status, body["data"], body["error"]))
        return self.unaudited[-1]

    def pages(self, caller, route, payload):
        calls = [self.call(caller, route, payload)]
        while token := (calls[-1].data or {}).get("next_token"):
            calls.append(self.call(caller, route, payload | {"pagination_token": token}))
        return calls
