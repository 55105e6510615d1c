"""The dialects' routes and every tool, which the OpenAPI document does not describe."""

import json
from urllib.parse import quote
from uuid import uuid4

import pytest

from memwarden import MGPError
from memwarden_gateway.calling.in_process import InProcess
from memwarden_gateway.calling.naming import Named
from memwarden_gateway.dialects.amp.verbs import VERBS
from memwarden_gateway.governance.core.identity import Identity
from memwarden_gateway.mcp_server.server import _run, load_tool_set

from .damage import as_saved, garbled
from .world import ANA, LATER, MACHINE, THEN

FIRST, SECOND = "<first>", "<second>"
SCOPE = {"scope": {"agent_id": "helper"}}
METADATA = {"metadata": {"topic": "tea", "importance": 0.5, "entity_name": "Ana", "amp.ttl_seconds": 60}}
FILTERS = {
    **{"timestamp_after": THEN, "timestamp_before": LATER, "source": "direct"},
    "metadata_filters": [
        {"key": "importance", "operator": "lt", "value": 1},
        {"key": "topic", "operator": "in", "value": ["tea"]},
    ],
}
ROW = {"id": "row-1", "content": "Ana likes ink", "timestamp": THEN, "status": "pinned", "score": 0.5, **METADATA}
AMP = {
    "encode": {
        "scope": {"agent_id": "helper", "user_id": "ana", "session_id": "s"},
        "content": "Ana sings",
        **METADATA,
    },
    "batch_encode": {**SCOPE, "entries": [{"content": "Ana sings"}]},
    "recall": {**SCOPE, "query": "tea", "top_k": 2, "filters": FILTERS},
    "export": {**SCOPE, "page_size": 1, "cursor": None},
    "import": {**SCOPE, "ndjson": ROW, "scope_remap": "inherit"},
    "update": {**SCOPE, "id": FIRST, "content": "Ana hums", "metadata": {"topic": "song"}},
    **{verb: {**SCOPE, "id": FIRST} for verb in ("pin", "forget")},
    **dict.fromkeys(("stats", "consolidate"), SCOPE),
}
AGENT = {"agent_id": "helper"}
POLICY = {"older_than_days": 1, "no_recall_in_days": 1, "confidence_below": 0.5}
MEMORYWIRE = {
    "remember": {
        **{**AGENT, "user_id": "ana", "type": "episodic", "content": "Ana sings", "source": "user", "confidence": 0.5},
        **{"expires_at": 2 * 10**12, "event_time": 10**12, "participants": ["Bo"], "metadata": {"entity_name": "Ana"}},
    },
    "recall": {
        **AGENT,
        "query": "tea",
        "k": 2,
        "hops": 1,
        "fresher_than_days": 9,
        "filter": {"topic": "tea", "confidence": 1},
    },
    "forget": {**AGENT, "ids": [FIRST], "filter": {"type": "semantic"}, "reason": "asked"},
    "merge": {**AGENT, "canonical": FIRST, "duplicates": [SECOND], "strategy": "merge_content"},
    "expire": {**AGENT, "policy": POLICY},
}
# The first tool of each set stores something, and the second reads it.
TOOLS = {
    "memwarden": {
        "remember": {"statement": "Ana likes tea", "key": "drink", "ttl_seconds": 60},
        "recall": {"query": "tea", "limit": 2},
        "get_memory": {"memory_id": FIRST},
        "update_memory": {"memory_id": FIRST, "statement": "Ana hums"},
        "forget": {"memory_id": FIRST, "reason": "asked"},
    },
    "amp-memory": {
        "add_memory": {"content": "Ana likes tea", "metadata": {"session_id": "s", "date": THEN}},
        "search_memory": {"query": "tea", "limit": 2, "neighbor_window": 1},
        "consolidate_memories": {},
        "forget_memory": {"memory_ids": [FIRST]},
    },
    "memorywire": {
        "remember": {"content": json.dumps(MACHINE), "type": "procedural", "source": "user", "confidence": 0.5},
        "recall": {"query": "door", "k": 2},
        "forget": {"ids": [FIRST], "filter": {"source": "user"}},
        "merge": {"canonical": FIRST, "duplicates": ["Ana"]},
        "expire": {"policy": POLICY},
        "recover": {"trusted_sources": ["system"], "use_detectors": True},
    },
    "ai-memory": {
        "amp_write": {
            "type": "gotcha",
            "msg": "Tea is hot",
            "file": "a/b.py",
            "line": 3,
            "tags": ["tea"],
            "detail": "Very",
        },
        "amp_handoff": {"format": "markdown"},
        "amp_read": {"file": "a/b.py", "query": "tea", "limit": 2},
        "amp_search": {"query": "tea"},
        "amp_bookmark": {"label": "Half way", "note": "Tea next"},
        "amp_resume": {"file": "a/b.py"},
        "amp_health": {},
    },
}


def with_ids(document, ids):
    text = json.dumps(document)
    return json.loads(text.replace(FIRST, ids[0]).replace(SECOND, ids[-1]))


class Amp:
    samples, reading = AMP, "export"

    def __init__(self, gateway):
        self.http, self.headers = gateway.http, {"MGP-Tenant-Id": f"t{uuid4().hex}"}
        self.ids = [self.store(f"Ana likes tea {number}").json()["id"] for number in range(2)]

    def store(self, content):
        return self.send("encode", {**SCOPE, "content": content, **METADATA})

    def send(self, name, body):
        verb = next(verb for verb in VERBS if verb.name == name)
        if isinstance(body.get("ndjson"), dict):
            body = {**body, "ndjson": json.dumps(body["ndjson"])}
        # A client would drop a segment of dots.
        path = verb.path.format(id=quote(as_saved(str(body.get("id"))), safe="").replace(".", "%2E"))
        return self.http.request(verb.method, f"/v1/memories{path}", content=json.dumps(body), headers=self.headers)


class Memorywire(Amp):
    samples, reading = MEMORYWIRE, "recall"

    def store(self, content):
        return self.send("remember", {**AGENT, "type": "semantic", "content": content, **METADATA})

    def send(self, name, body):
        return self.http.post(f"/memorywire/{name}", content=json.dumps(body), headers=self.headers)


@pytest.mark.parametrize("dialect", [Amp, Memorywire])
def test_a_damaged_request_is_done_or_refused(fuzz, gateway, dialect):
    clients = [dialect(gateway)]
    for name, body in dialect.samples.items():
        assert clients[0].send(name, with_ids(body, clients[0].ids)).status_code == 200, name

    @fuzz.documents(dialect.samples, examples=30)
    def _(name, body):
        client = clients[-1]
        reply = client.send(name, with_ids(body, client.ids))
        fuzz.tally[f"status {reply.status_code}"] += 1
        assert reply.status_code < 500 and "The gateway failed" not in reply.text, (name, body, reply.text)
        if reply.status_code == 200 and name not in ("recall", "export", "stats"):
            assert client.send(dialect.reading, dialect.samples[dialect.reading]).status_code == 200, (name, body)
            clients[-1] = dialect(gateway)


def test_a_damaged_line_of_an_amp_export_is_imported_or_counted(fuzz, gateway):
    client = Amp(gateway)

    @fuzz(garbled(json.dumps(ROW)), examples=30)
    def _(text):
        reply = client.send("import", {**AMP["import"], "ndjson": text})
        assert reply.status_code in (200, 400), (text, reply.text)
        assert reply.status_code == 400 or sum(reply.json()[each] for each in ("imported", "skipped", "failed")) >= 1


class Tools:
    """Calls a tool as the server does, without the catch-all that would hide a crash."""

    def __init__(self, gateway, name):
        self.gateway, self.chosen, tenant = gateway, load_tool_set(name), f"t{uuid4().hex}"
        direct = InProcess(gateway.gateway, Identity("mcp-stdio", "agent"), tenant)
        self.memories = direct.memories(self.chosen.whose, Named(ANA, "helper", tenant, "shop"))
        self.storing, self.reading, *_ = TOOLS[name].items()
        self.call(*self.storing)
        found = gateway.admin(tenant=tenant).call("ext/find", across="tenant").data["results"]
        self.ids = [found[0]["memory"]["memory_id"]]

    def call(self, name, arguments):
        tool = next(tool for tool in self.chosen.tools if tool.name == name)
        return self.gateway.run(_run(tool, arguments, self.memories))


@pytest.mark.parametrize("tool_set", TOOLS)
def test_a_tool_answers_or_refuses_damaged_arguments(fuzz, gateway, tool_set):
    sets = [Tools(gateway, tool_set)]
    assert {tool.name for tool in sets[0].chosen.tools} == {*TOOLS[tool_set]}

    @fuzz.documents({name: sample for name, sample in TOOLS[tool_set].items() if sample}, examples=25)
    def _(name, arguments):
        tools = sets[-1]
        try:
            tools.call(name, with_ids(arguments, tools.ids))
        except MGPError as error:
            fuzz.tally["refused"] += 1
            assert error.status < 500, (name, arguments, error.message)
        else:
            assert tools.call(*tools.reading)
            if "forget" in name:
                sets[-1] = Tools(gateway, tool_set)
