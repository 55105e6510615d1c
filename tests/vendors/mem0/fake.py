"""Hosted Mem0 on loopback, for the real SDK to call.

with FakeMem0() as fake:
    fake.seed("Ana likes tea", user_id="ana")
    Mem0Adapter.open(AdapterContext(data_dir=folder, options=fake.options))
"""

import json
import math
import re
import threading
import uuid
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from ..loopback import FakeService, JsonHandler

KEY = "m0-key-of-the-fake"
SCOPE = ("user_id", "agent_id", "app_id", "run_id")


class Refused(Exception):
    def __init__(self, status, detail):
        self.status, self.detail = status, detail


class FakeMem0(FakeService):
    def __init__(self):
        super().__init__(_Handler, KEY)
        self.memories = {}
        self.requests = []
        """The method and target of each."""
        self.status = None
        """Answers every request with it, quoting the request as a careless service might."""
        self.hangs = False
        """Carries out each request, and never answers."""
        self.ignores_deletes = False
        self.metadata_cut_at = None
        self._by_text = {}
        self._lock = threading.Lock()

    def seed(self, text, metadata=None, **scope):
        """Adds a memory as any client would, and returns its id. Equal texts in one scope are one memory."""
        same = (text, *(scope.get(field) for field in SCOPE))
        if self._by_text.get(same) not in self.memories:
            self._by_text[same] = id_ = str(uuid.uuid4())
            now = datetime.now(UTC).isoformat()
            self.memories[id_] = {"id": id_, "memory": text, "metadata": metadata, "created_at": now, **scope}
        return self._by_text[same]

    def answer(self, method, target, authorization, body):
        with self._lock:
            self.requests.append((method, target))
            if self.status:
                raise Refused(self.status, f"Could not handle {body} with {authorization}")
            if authorization != f"Token {KEY}":
                raise Refused(401, "Invalid API key.")
            url = urlsplit(target)
            query = dict(parse_qsl(url.query))
            match method, url.path.strip("/").split("/"):
                case "GET", ["v1", "ping"]:
                    return {"org_id": "org", "project_id": "project", "user_email": "owner@example.com"}
                case "POST", ["v3", "memories", "add"]:
                    return self._add(body)
                case "POST", ["v3", "memories", "search"]:
                    return self._search(body)
                case "POST", ["v3", "memories"]:
                    return self._list(body, int(query.get("page", 1)), int(query.get("page_size", 100)))
                case "GET", ["v1", "memories", id_] if id_ in self.memories:
                    return self.memories[id_]
                case "DELETE", ["v1", "memories", id_] if id_ in self.memories:
                    return self._delete([self.memories[id_]])
                case "DELETE", ["v1", "memories"]:
                    return self._delete(self._matching(query))
            raise Refused(404, "Not found.")

    def _add(self, body):
        scope = {field: body[field] for field in SCOPE if body.get(field)}
        (message,) = body["messages"]
        if not (scope and message["content"].strip()):
            raise Refused(400, "A memory needs an owner and some text.")
        if body.get("infer", True):
            return {"status": "PENDING", "event_id": str(uuid.uuid4())}
        metadata = body.get("metadata")
        if metadata and self.metadata_cut_at:
            metadata = {name: value[: self.metadata_cut_at] for name, value in metadata.items()}
        id_ = self.seed(message["content"], metadata, **scope)
        results = [{"id": id_, "event": "ADD", "data": {"memory": message["content"]}}]
        return {"status": "SUCCEEDED", "event_id": str(uuid.uuid4()), "results": results}

    def _delete(self, memories):
        if not self.ignores_deletes:
            for memory in memories:
                del self.memories[memory["id"]]
        return {"message": "Memory deleted successfully!"}

    def _list(self, body, page, size):
        if not 1 <= size <= 200:
            raise Refused(400, "page_size is at most 200.")
        found = self._matching(body.get("filters"))[::-1]
        return {
            "count": len(found),
            "next": f"{self.url}/v3/memories/?page={page + 1}" if page * size < len(found) else None,
            "previous": f"{self.url}/v3/memories/?page={page - 1}" if page > 1 else None,
            "results": found[(page - 1) * size : page * size],
        }

    def _search(self, body):
        """Shared words stand in for closeness of meaning."""
        if not 1 <= (top_k := body.get("top_k", 10)) <= 1000:
            raise Refused(400, "top_k is at most 1000.")
        asked, results = _words(body["query"]), []
        for memory in self._matching(body.get("filters")):
            words = _words(memory["memory"])
            score = len(asked & words) / math.sqrt(len(asked) * len(words) or 1)
            if score >= body.get("threshold", 0.1):
                results.append({**memory, "score": score})
        return {"results": sorted(results, key=lambda memory: -memory["score"])[:top_k]}

    def _matching(self, filters):
        if not _checked_fields(filters or {}) & set(SCOPE):
            raise Refused(400, "filters must name a user, agent, app or run.")
        return [memory for memory in self.memories.values() if _matches(memory, filters)]


def _words(text):
    return set(re.findall(r"[^\W_]+", text.lower()))


def _checked_fields(filters):
    fields = set()
    for field, value in filters.items():
        if field in ("AND", "OR") and value:
            fields = fields.union(*map(_checked_fields, value))
        elif field == "metadata":
            if any(isinstance(each, dict) and set(each) - {"ne", "contains"} for each in value.values()):
                raise Refused(400, "Metadata can be filtered only by equality, ne and contains.")
        elif field in SCOPE and isinstance(value, str):
            fields.add(field)
        else:
            raise Refused(400, f"Cannot filter by {field}.")
    return fields


def _matches(memory, filters):
    def holds(field, value):
        if field in ("AND", "OR"):
            return (all if field == "AND" else any)(_matches(memory, part) for part in value)
        if field == "metadata":
            return all(_compares((memory["metadata"] or {}).get(name), wanted) for name, wanted in value.items())
        return memory.get(field) is not None and value in ("*", memory[field])

    return all(holds(field, value) for field, value in filters.items())


def _compares(found, wanted):
    if not isinstance(wanted, dict):
        return found == wanted
    return found != wanted["ne"] if "ne" in wanted else wanted["contains"] in (found or "")


class _Handler(JsonHandler):
    def do_GET(self):
        fake, sent = self.server.fake, self.read_body()
        try:
            reply = fake.answer(self.command, self.path, self.headers["Authorization"], json.loads(sent or "{}"))
            status = 200
        except Refused as refusal:
            status, reply = refusal.status, {"detail": refusal.detail}
        if fake.hangs:
            self.server.stopped.wait()
            self.close_connection = True
            return
        self.send_json(status, json.dumps(reply))

    do_POST = do_DELETE = do_GET
