"""Zep's version 4 API on loopback, for the real SDK to call. It ranks by shared words.

with FakeZep() as fake:
    fake.seed("Ana likes tea", user_id="ana")
    ZepAdapter.open(AdapterContext(data_dir=folder, options=fake.options))
"""

import json
import math
import re
import threading
import time
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

from ..loopback import FakeService, JsonHandler

KEY = "z_key-of-the-fake"


class Refused(Exception):
    def __init__(self, status):
        self.status = status


class FakeZep(FakeService):
    def __init__(self, delay=0.05):
        super().__init__(_Handler, KEY)
        self.delay = delay
        """Seconds before an episode is indexed or a deletion is done."""
        self.users, self.graphs, self.tasks = {}, {}, {}
        self.episodes = {}
        """By graph, then by id."""
        self.summaries = {}
        """What was derived from each graph's episodes. Only deleting the user clears it."""
        self.requests = []
        """The method and path of each."""
        self.status = None
        """Answers every request with it, quoting the request as a careless service might."""
        self.rate_limited, self.retry_after = 0, 1
        """How many of the next requests get 429, and the seconds that they are told to wait."""
        self.holds_deletions = self.fails_deletions = False
        self.metadata_cut_at = None
        self.after = None
        """Called with each request's method and path, once it has been carried out and before the reply."""
        self._indexed_at, self._deletions = {}, []
        self._lock = threading.RLock()

    def seed(self, text, user_id=None):
        """Somebody else's episode, already indexed. Without a user it gets a graph of its own. Returns its id."""
        with self._lock:
            user = user_id and (self._user_named(user_id) or self._create_user({"user_id": user_id}))
            uuid = self._add(user["graph_uuid"] if user else self._new_graph(None), {"data": text})["episode"]["uuid"]
            self._indexed_at[uuid] = 0
            return uuid

    def texts(self):
        with self._lock:
            self._finish_deletions()
            return sorted(episode["content"] for graph in self.episodes.values() for episode in graph.values())

    def answer(self, method, target, authorization, body):
        address = urlsplit(target)
        with self._lock:
            self.requests.append((method, address.path))
            if self.rate_limited:
                self.rate_limited -= 1
                raise Refused(429)
            if self.status or authorization != f"Api-Key {KEY}":
                raise Refused(self.status or 401)
            self._finish_deletions()
            reply = json.dumps(self._route(method, address.path, dict(parse_qsl(address.query)), body))
        if self.after:
            self.after(method, address.path)
        return reply

    def _route(self, method, path, query, body):
        match method, *path.split("/")[1:]:
            case "POST", "api", "v4", "users":
                return self._create_user(body)
            case "POST", "api", "v4", "users", "lookup":
                return _found(self._user_named(body["user_id"]))
            case "POST", "api", "v4", "users", "list":
                return _page(self.users.values(), query)
            case "PATCH", "api", "v4", "users", uuid:
                _found(self.users.get(uuid))["metadata"].update(body["metadata"])
                return self.users[uuid]
            case "DELETE", "api", "v4", "users", uuid:
                graph = _found(self.users.get(uuid))["graph_uuid"]
                return self._delete_later(
                    (self.users, uuid), (self.graphs, graph), (self.episodes, graph), (self.summaries, graph)
                )
            case "POST", "api", "v4", "graphs", "list":
                return _page(self.graphs.values(), query)
            case "POST", "api", "v4", "graphs", graph, "episodes":
                return self._add(graph, body)
            case "POST", "api", "v4", "graphs", graph, "episodes", "list":
                return _page(_filtered(_found(self.episodes.get(graph)), body.get("filters") or {}), query)
            case "POST", "api", "v4", "graphs", graph, "search", "episodes":
                return self._search(_found(self.episodes.get(graph)), body, query)
            case "DELETE", "api", "v4", "graphs", graph, "episodes", uuid:
                _found(_found(self.episodes.get(graph)).get(uuid))
                return self._delete_later((self.episodes[graph], uuid))
            case "GET", "api", "v4", "tasks", uuid:
                return _found(self.tasks.get(uuid))
        raise Refused(404)

    def _user_named(self, user_id):
        return next((user for user in self.users.values() if user["user_id"] == user_id), None)

    def _create_user(self, body):
        if self._user_named(body["user_id"]):
            raise Refused(409)
        uuid = str(uuid4())
        self.users[uuid] = {"metadata": {}, **body, "uuid": uuid, "graph_uuid": self._new_graph(uuid)}
        return self.users[uuid]

    def _new_graph(self, user):
        uuid = str(uuid4())
        self.graphs[uuid] = {"uuid": uuid, "type": "user" if user else "standard", "user_uuid": user}
        self.episodes[uuid], self.summaries[uuid] = {}, []
        return uuid

    def _add(self, graph, body):
        episodes, metadata = _found(self.episodes.get(graph)), body.get("metadata") or {}
        _require(body["data"].strip() and len(body["data"]) <= 10_000 and len(metadata) <= 10)
        _require(not any(isinstance(value, dict) for value in metadata.values()))
        uuid, now = str(uuid4()), datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f123Z")
        episode = {"uuid": uuid, "graph_uuid": graph, "content": body["data"], "created_at": now, "metadata": metadata}
        kept = {name: v[: self.metadata_cut_at] if isinstance(v, str) else v for name, v in metadata.items()}
        episodes[uuid] = {**episode, "metadata": kept}
        self._indexed_at[uuid] = time.monotonic() + self.delay
        self.summaries[graph].append(body["data"])
        return {"episode": {**episode, "processed": False}, "task": {"uuid": str(uuid4()), "status": "pending"}}

    def _search(self, episodes, body, query):
        _require(0 < len(body["query"]) <= 400)
        wanted, now = _words(body["query"]), time.monotonic()
        scored = []
        for uuid, episode in episodes.items():
            if self._indexed_at[uuid] <= now:
                words = _words(episode["content"])
                scored.append((len(words & wanted) / math.sqrt(len(words) * len(wanted) or 1), episode))
        # As any search by meaning does, it gives the nearest even if they are far.
        best = sorted(scored, key=lambda pair: -pair[0])[: _page_size(query)]
        if body.get("reranker") == "cross_encoder":
            return {"items": [{**episode, "score": score, "relevance": score} for score, episode in best]}
        return {"items": [{**episode, "score": 1 / rank} for rank, (_, episode) in enumerate(best, 1)]}

    def _delete_later(self, *places):
        task = {"uuid": str(uuid4()), "status": "pending"}
        self.tasks[task["uuid"]] = task
        self._deletions.append((time.monotonic() + self.delay, task, places))
        return {"task": task}

    def _finish_deletions(self):
        while self._deletions and self._deletions[0][0] <= time.monotonic() and not self.holds_deletions:
            _, task, places = self._deletions.pop(0)
            task["status"] = "failed" if self.fails_deletions else "succeeded"
            for holder, uuid in () if self.fails_deletions else places:
                holder.pop(uuid, None)


def _words(text):
    return set(re.findall(r"\w+", text.lower()))


def _require(holds):
    if not holds:
        raise Refused(400)


def _found(value):
    if value is None:
        raise Refused(404)
    return value


def _page_size(query):
    _require(0 < (size := int(query.get("page_size", 10))) <= 50)
    return size


def _page(items, query):
    size = _page_size(query)
    rest = sorted((item for item in items if item["uuid"] > query.get("cursor", "")), key=lambda item: item["uuid"])
    return {"items": rest[:size], **({"next_cursor": rest[size - 1]["uuid"]} if len(rest) > size else {})}


def _filtered(episodes, filters):
    uuids = filters.get("mentioned_node_uuids") or ()
    _require(len(uuids) <= 256)
    found = [episodes[uuid] for uuid in set(uuids) if uuid in episodes] if uuids else episodes.values()
    for rule in filters.get("metadata_filters", {}).get("filters", ()):
        _require(rule["operator"] == "eq")
        found = [episode for episode in found if episode["metadata"].get(rule["property_name"]) == rule["value"]]
    return found


class _Handler(JsonHandler):
    def respond(self):
        fake, sent = self.server.fake, self.read_body()
        try:
            status = 200
            reply = fake.answer(self.command, self.path, self.headers["Authorization"], json.loads(sent or "{}"))
        except Refused as refused:
            status, reply = refused.status, json.dumps({"error": {"code": "refused", "message": f"About {sent}"}})
        self.send_json(status, reply, fake.retry_after)

    do_GET = do_POST = do_PATCH = do_DELETE = respond
