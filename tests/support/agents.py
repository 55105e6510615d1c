"""A caller that speaks raw MGP, so that the tests do not depend on our own client."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from uuid import uuid4

from memwarden.protocol._endpoints import ENDPOINTS

from .published import check_reply

ACTIONS = {endpoint.name: endpoint.action for endpoint in ENDPOINTS}


@dataclass
class Reply:
    status: int
    body: dict

    @property
    def data(self):
        assert self.status in (200, 202), self.body
        return self.body["data"]

    @property
    def memory(self):
        return self.data["memory"]

    @property
    def id(self):
        return self.memory["memory_id"]

    @property
    def error(self):
        assert self.status >= 400, self.body
        return self.body["error"]

    @property
    def refusal(self):
        return self.status, self.error["details"].get("reason")

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)


def user(name):
    return {"kind": "user", "id": name}


def in_parallel(work, items, threads=20):
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


class Agent:
    def __init__(self, gateway, subject, *, tenant="acme", name="assistant", key=None, headers=None, **context):
        self.gateway = gateway
        self.subject = user(subject)
        self.context = {"actor_agent": name, "acting_for_subject": self.subject, **context}
        if tenant:
            self.context["tenant_id"] = tenant
        self.headers = {**({"X-MGP-API-Key": key} if key else {}), **(headers or {})}

    def envelope(self, operation, payload, request_id=None):
        context = {**self.context, "requested_action": ACTIONS[operation]}
        return {"request_id": request_id or uuid4().hex, "policy_context": context, "payload": payload}

    def call(self, operation, request_id=None, /, **payload):
        return self.send(operation, json.dumps(self.envelope(operation, payload, request_id)))

    def send(self, operation, content):
        response = self.gateway.http.post(f"/mgp/{operation}", content=content, headers=self.headers)
        check_reply(operation, response.status_code, response.json())
        return Reply(response.status_code, response.json())

    def memory(self, statement="Ana likes tea", **fields):
        return {
            "memory_id": f"m-{uuid4().hex}",
            "subject": self.subject,
            "scope": "user",
            "type": "semantic_fact",
            "source": {"kind": "chat", "ref": "chat-1"},
            "created_at": "2030-01-01T00:00:00Z",
            **fields,
            "content": {"statement": statement, **fields.get("content", {})},
        }

    def candidate(self, statement="Ana likes tea", **fields):
        return {
            "candidate_kind": "assertion",
            "subject": self.subject,
            "scope": "user",
            "proposed_type": "semantic_fact",
            "statement": statement,
            "source": {"kind": "chat", "ref": "chat-1"},
            **fields,
        }

    def write(self, statement="Ana likes tea", hint=None, **fields):
        return self.call("write", memory=self.memory(statement, **fields), **({"merge_hint": hint} if hint else {}))

    def propose(self, statement="Ana likes tea", hint=None, **fields):
        return self.call(
            "write", candidate=self.candidate(statement, **fields), **({"merge_hint": hint} if hint else {})
        )

    def write_many(self, memories):
        results = self.call("write/batch", items=[{"memory": memory} for memory in memories]).data["results"]
        return [result["memory"]["memory_id"] for result in results]

    def get(self, memory_id):
        return self.call("get", memory_id=memory_id)

    def patch(self, memory_id, /, **patch):
        return self.call("update", memory_id=memory_id, patch=patch)

    def end(self, operation, memory_id, **payload):
        return self.call(operation, memory_id=memory_id, **payload)

    def state(self, memory_id):
        return self.get(memory_id).memory["backend_ref"]["mgp_state"]

    def results(self, query, **payload):
        return self.call("search", query=query, **payload).data["results"]

    def found(self, query, **payload):
        return [result["consumable_text"] for result in self.results(query, **payload)]

    def found_with_expired(self, query):
        return self.found(query, intent={"query_text": query, "time_scope": {"include_expired": True}})

    def load(self, memories, hint=None, request_id=None, **payload):
        return self.call("import", request_id, memories=memories, **({"merge_hint": hint} if hint else {}), **payload)

    def pages(self, operation, **payload):
        while True:
            page = self.call(operation, **payload).data
            yield page
            if "next_token" not in page:
                return
            payload["pagination_token"] = page["next_token"]

    def exported(self, **payload):
        return [memory for page in self.pages("export", **payload) for memory in page["memories"]]

    def synced(self, cursor=None, **payload):
        """What changed, and the cursor to go on from."""
        pages = list(self.pages("sync", **({"cursor": cursor} if cursor else {}), **payload))
        return [memory for page in pages for memory in page["memories"]], pages[-1]["cursor"]

    def task(self, verb, task_id, **fields):
        return self.send(f"tasks/{verb}", json.dumps({"request_id": uuid4().hex, "task_id": task_id, **fields}))

    def events(self, **filters):
        return self.call("audit/query", **{"limit": 1000, **filters}).data["events"]

    def entries(self, **filters):
        return self.call("ext/audit/tail", **{"limit": 1000, "in_full": True, **filters}).data["entries"]
