"""Puts one fault between the suite and a real gateway. A fault takes a `Call`, and returns a status and a body."""

import json
import re
from dataclasses import dataclass, replace

import httpx


@dataclass(frozen=True)
class Call:
    gateway: object
    operation: str
    body: dict
    headers: dict
    reply_headers: dict

    @property
    def payload(self):
        return self.body.get("payload", self.body)

    def forward(self):
        method = "POST" if self.body else "GET"
        response = self.gateway.http.request(
            method, f"/mgp/{self.operation}", json=self.body or None, headers=self.headers
        )
        self.reply_headers.update({name: value for name, value in response.headers.items() if name.startswith("mgp-")})
        return response.status_code, response.json()

    def instead(self, operation, action, **payload):
        context = {**self.body["policy_context"], "requested_action": action}
        return replace(self, operation=operation, body={**self.body, "policy_context": context, "payload": payload})

    def answer(self, data):
        return 200, {"request_id": self.body["request_id"], "status": "ok", "error": None, "data": data}


def transport(gateway, fault):
    def handle(request):
        headers = {name: value for name, value in request.headers.items() if "mgp" in name}
        call = Call(gateway, request.url.path.removeprefix("/mgp/"), json.loads(request.content or "{}"), headers, {})
        status, body = fault(call)
        return httpx.Response(status, content=json.dumps(body), headers=call.reply_headers)

    return httpx.MockTransport(handle)


def on(operations, fault):
    return lambda call: fault(call) if call.operation in operations.split() else call.forward()


def rewriting(operations, pattern, replacement):
    """Edits the request's JSON text."""

    def fault(call):
        return replace(call, body=json.loads(re.sub(pattern, replacement, json.dumps(call.body)))).forward()

    return on(operations, fault)


def misreporting(operations, pattern, replacement):
    """Edits the reply's JSON text."""

    def fault(call):
        status, body = call.forward()
        return status, json.loads(re.sub(pattern, replacement, json.dumps(body)))

    return on(operations, fault)


def ignoring(operations, *fields):
    def without(value):
        if isinstance(value, list):
            return list(map(without, value))
        return {k: without(v) for k, v in value.items() if k not in fields} if isinstance(value, dict) else value

    return on(operations, lambda call: replace(call, body=without(call.body)).forward())


def editing(operations, edit):
    """Changes the data of a successful reply in place."""

    def fault(call):
        status, body = call.forward()
        if status < 300:
            edit(body["data"])
        return status, body

    return on(operations, fault)


def miscoding(operations):
    """Reports every refusal as a failure of the backend."""

    def fault(call):
        status, body = call.forward()
        return (
            (status, body) if status < 300 else (502, {**body, "error": {**body["error"], "code": "MGP_BACKEND_ERROR"}})
        )

    return on(operations, fault)


def pretending(operation, state):
    return on(operation, lambda call: call.answer({"memory_id": call.payload["memory_id"], "state": state}))


def as_admin(call):
    return replace(call, headers={**call.headers, "x-mgp-api-key": call.gateway.admin_key}).forward()


def merging(pattern, replacement):
    """Makes one of all the tenants, or of all the users, in every request."""

    def fault(call):
        body, headers = json.loads(re.sub(pattern, replacement, json.dumps([call.body, call.headers])))
        return replace(call, body=body, headers=headers).forward()

    return fault


def caching(operations, key):
    """Gives the first reply for each key again."""
    replies = {}

    def fault(call):
        if (name := key(call)) not in replies:
            replies[name] = call.forward()
        return replies[name]

    return on(operations, fault)
