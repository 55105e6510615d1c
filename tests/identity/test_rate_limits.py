"""Rate limits. The gateway's clock stands still unless a test moves it."""

import json

from memwarden import MGPClient, RetryConfig
from memwarden_gateway.clock import system_clock


def statuses(agent, count):
    return [agent.call("search", query="tea").status for _ in range(count)]


def test_a_key_over_its_limit_is_told_when_to_come_back(locked):
    agent, neighbour = (locked.agent(key=locked.key("agent", requests_per_minute=3)) for _ in range(2))
    assert statuses(agent, 5) == [200, 200, 200, 429, 429]
    body = json.dumps(agent.envelope("write", {"memory": agent.memory()}))
    reply = locked.http.post("/mgp/write", content=body, headers=agent.headers)
    assert (reply.status_code, reply.headers["Retry-After"], locked.admin().exported()) == (429, "20", [])
    assert agent.task("get", "task_1").refusal == agent.send("write", "{}").refusal == (429, "rate_limited")
    assert locked.http.get("/mgp/capabilities", headers=agent.headers).headers["Retry-After"] == "20"
    assert statuses(neighbour, 1) == [200]
    locked.clock.advance(19.9)
    assert statuses(agent, 1) == [429]
    locked.clock.advance(0.1)
    assert statuses(agent, 2) == [200, 429]
    locked.clock.advance(3600)
    assert statuses(agent, 5) == [200, 200, 200, 429, 429]
    # One event a minute stands for all of a credential's 429s.
    assert [event["decision"]["reason_code"] for event in locked.admin().events()].count("rate_limited") == 2


def test_the_default_limit_spares_only_admin_key(start_locked):
    gateway = start_locked(rate_limit=2, api_key="static")
    keys = ["static", gateway.key("agent"), gateway.key("agent", requests_per_minute=3), gateway.admin_key]
    assert [statuses(gateway.agent(key=key), 4).count(200) for key in keys] == [2, 2, 3, 4]
    admin = gateway.agent(key=gateway.key("admin"))
    assert admin.call("ext/keys/create", role="agent", requests_per_minute=3).refusal == (403, "exceeds_creator")


def test_the_sdk_waits_as_it_is_told(start_locked):
    gateway = start_locked(clock=system_clock)
    key = gateway.key("agent", requests_per_minute=60)
    while gateway.http.get("/mgp/capabilities", headers={"X-MGP-API-Key": key}).status_code == 200:
        pass
    with MGPClient(gateway.url, api_key=key, retry=RetryConfig(max_attempts=2, backoff_seconds=0)) as client:
        assert client.bind(agent="bot", subject="ana").recall("tea") == []
