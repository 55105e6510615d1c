"""Metrics, logs and shutdown."""

import itertools
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import httpx
import pytest
import structlog
from prometheus_client.parser import text_string_to_metric_families

from memwarden_gateway.http.request_log import add_request_id

from ..durability.test_workers import connected_to, workers_of
from ..support.servers import eventually


def scrape(gateway, http=None):
    reply = (http or gateway.http).get("/metrics", headers={"X-MGP-API-Key": gateway.admin_key})
    families = text_string_to_metric_families(reply.text)
    samples = (sample for family in families for sample in family.samples)
    return {(each.name.removeprefix("memwarden_"), *sorted(each.labels.values())): each.value for each in samples}


def test_metrics_count_what_happened_and_name_nobody(start_locked, tmp_path):
    sink = tmp_path / "audit.jsonl"
    gateway = start_locked(audit_log=sink)
    agent = gateway.agent("zanele", key=gateway.key("agent", "zenith"), tenant="zenith", name="zed")
    agent.get(agent.write("zebra", memory_id="z1", sensitivity="confidential").id)
    agent.get("zilch"), gateway.agent().get("z1"), gateway.http.post("/mgp/zigzag")
    agent.call("export", execution_mode="async")
    sink.unlink(), sink.mkdir()
    assert agent.write().status == 502
    expected = {
        **{("requests_total", status, "get"): 1 for status in ("200", "401", "404")},
        ("requests_total", "502", "write"): 1,
        ("request_seconds_count", "get"): 3,
        **{("decisions_total", *sorted([decision, "get"])): 1 for decision in ("redact", "deny", "refused")},
        ("decisions_total", "error", "write"): 1,
        ("backend_errors_total", "audit log"): 1,
        ("work_owed", "tasks"): 1,
        ("work_owed", "removals"): 0,
        ("ledger_up",): 1,
    }
    metrics = scrape(gateway)
    assert {series: metrics.get(series) for series in expected} == expected
    assert "z" not in str(metrics)


@pytest.mark.parametrize(
    ("options", "without_key"),
    [({"auth_mode": "off"}, 200), ({"auth_mode": "off", "metrics_token": "m"}, 401), ({"metrics_token": "m"}, 401)],
)
def test_who_may_read_metrics(start_locked, options, without_key):
    gateway = start_locked(api_key="static", **options)
    keys = {gateway.admin_key: 200, gateway.key("admin"): 403, "static": 403, "m": 200 if without_key == 401 else 401}
    assert gateway.http.get("/metrics").status_code == without_key
    assert {k: gateway.http.get("/metrics", headers={"Authorization": f"Bearer {k}"}).status_code for k in keys} == keys
    assert gateway.agent(key="m").write().status == 401


def test_any_worker_reports_for_all(start_process):
    gateway = start_process("--workers", "2")
    agents = [connected_to(gateway, worker) for worker in workers_of(gateway)]
    for agent in (*agents, agents[0]):
        agent.write()
    assert [scrape(gateway, agent.gateway.http)["requests_total", "200", "write"] for agent in agents] == [3, 3]


def test_logs_hold_request_ids_and_nothing_of_a_person(start_process, tmp_path):
    sink = tmp_path / "audit.jsonl"
    gateway = start_process("--log-requests", "all", "--audit-log", sink)
    secret = gateway.key("agent", subject="zanele")
    agent = gateway.agent("zanele", key=secret)
    agent.call("write", "first", memory=agent.memory("zebra", memory_id="zanele-1"))
    agent.call("search", 'line\nbreak"', query="zebra")
    agent.call("get", "for-zanele", memory_id="zanele-2")
    agent.call("write", "invalid", memory={"zebra": "zanele"})
    sink.unlink(), sink.mkdir()
    agent.call("search", "failed", query="zebra")
    gateway.stop()
    lines = [line for line in map(json.loads, gateway.log) if line["event"] == "request"][1:]
    assert [(line["request_id"], line["operation"], line["status"], line["level"]) for line in lines] == [
        ("first", "write", 200, "info"),
        ('line\nbreak"', "search", 200, "info"),
        (f"sha256:{sha256(b'for-zanele').hexdigest()[:16]}", "get", 404, "info"),
        ("invalid", "write", 400, "info"),
        ("failed", "search", 502, "warning"),
    ]
    assert [text for text in ("zanele", "zebra", secret, gateway.admin_key) if text in "".join(gateway.log)] == []


def test_a_message_that_a_request_causes_has_its_id(start_gateway):
    class Failing:
        version = "1"

        def decide(self, request):
            raise ValueError("zebra")

    agent = start_gateway(adapter="memory", hook=Failing()).agent()
    with structlog.testing.capture_logs([add_request_id]) as lines:
        assert agent.call("search", "r1", query="zebra").refusal == (403, "policy_error")
    assert ([line["request_id"] for line in lines], "zebra" in str(lines)) == (["r1"], False)


def test_shutdown_under_load_answers_every_request_that_it_took(start_process):
    gateway = start_process("--drain-seconds", "1", "--auth-mode", "api_key")
    agent, answered = gateway.agent(key=gateway.key("agent")), []

    def keep_writing(_):
        for _ in itertools.count():
            try:
                answered.append(agent.write().id)
            except httpx.TransportError:
                return

    body = json.dumps(agent.envelope("write", {"memory": agent.memory(memory_id="slow")})).encode()
    head = f"POST /mgp/write HTTP/1.1\r\nHost: x\r\nX-MGP-API-Key: {agent.headers['X-MGP-API-Key']}\r\n"
    address = ("127.0.0.1", httpx.URL(gateway.url).port)
    with ThreadPoolExecutor(4) as pool, socket.create_connection(address) as slow:
        slow.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body[:10])
        writers = pool.map(keep_writing, range(4))
        eventually(lambda: len(answered) > 20)
        assert (agent.call("get", "absent", memory_id="m").status, gateway.http.get("/readyz").status_code) == (
            404,
            200,
        )
        gateway.process.terminate()
        eventually(lambda: gateway.http.get("/readyz").status_code == 503)
        assert gateway.http.get("/healthz").status_code == 200
        list(writers)
        # The gateway has stopped listening, and this request is still on its way.
        slow.sendall(body[10:])
        assert slow.recv(100).startswith(b"HTTP/1.1 200")
    assert gateway.process.wait(30) == 0
    gateway.stop()
    assert [json.loads(line)["request_id"] for line in gateway.log[1:]] == ["absent"]
    gateway.start()
    assert sorted(memory["memory_id"] for memory in agent.exported(limit=1000)) == sorted([*answered, "slow"])
