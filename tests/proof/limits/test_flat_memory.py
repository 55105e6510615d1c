"""Ten minutes of everything at once. Whatever could key a cache is new each time: tenant, subject, agent, word, id."""

import json
import random
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing
from http.client import HTTPConnection
from statistics import median
from threading import Event
from uuid import uuid4

import pytest

from .processes import capped, resident_mib

SECONDS, CLIENTS = 600, 4
# The caches take half of these to fill, so a slow machine runs for longer.
LEAST_REQUESTS = 80_000
# Garbage that awaits its collection moves the size by about ten.
MOST_GROWTH_MIB = 16


class Client:
    def __init__(self, gateway, seed):
        self._gateway, self._random = gateway, random.Random(seed)
        self._connection = HTTPConnection(gateway.url.removeprefix("http://"), timeout=60)
        self.statuses = Counter()

    def run(self, ending):
        with closing(self._connection):
            while not ending.is_set():
                self._visit()
        return self.statuses

    def _visit(self):
        tenant = self._random.choice(["acme", self._word()])
        agent = self._gateway.agent(self._word(), tenant=tenant, name=self._word(), session_id=self._word())
        memories = [agent.memory(" ".join(["tea", *(self._word() for _ in range(12))])) for _ in range(4)]
        first, second = (memory["memory_id"] for memory in memories[:2])
        for memory in memories:
            self._call(200, agent, "write", memory=memory)
            self._call(200, agent, "search", query=f"tea {self._word()}")
        self._call(200, agent, "get", memory_id=first)
        self._call(200, agent, "update", memory_id=first, patch={"content": {"statement": self._word()}})
        self._call(200, agent, "purge", memory_id=second)
        self._call(200, agent, "search", query="tea")
        self._call(404, agent, "get", memory_id=self._word())
        self._call(403, self._gateway.agent(self._word(), tenant=tenant), "get", memory_id=first)
        self._call(401, self._gateway.agent(tenant=tenant, key=f"mwk_{self._word()}"), "get", memory_id=first)
        self._call(400, agent, "get", memory_id=first, **{self._word(): 1})
        self._call(400, agent, "search", query=self._word() * 2000)
        self._post(404, f"/{self._word()}", {})
        self._random.choice([self._read_the_log, self._export, self._speak_amp, self._speak_mcp])(agent)

    def _read_the_log(self, agent):
        self._call(200, agent, "audit/query")

    def _export(self, agent):
        self._call(202, agent, "export", execution_mode="async")

    def _speak_amp(self, agent):
        self._post(200, "/v1/memories", {"agent_id": agent.context["actor_agent"], "content": self._word()})

    def _speak_mcp(self, agent):
        params = {"name": "recall", "arguments": {"query": self._word()}}
        headers = {"Accept": "application/json", "MGP-Subject-Id": agent.subject["id"]}
        self._post(200, "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}, headers)

    def _call(self, status, agent, operation, **payload):
        self._post(status, f"/mgp/{operation}", agent.envelope(operation, payload), agent.headers)

    def _post(self, status, path, document, headers=()):
        self._connection.request(
            "POST", path, json.dumps(document), dict(headers, **{"Content-Type": "application/json"})
        )
        response = self._connection.getresponse()
        body = response.read()
        assert response.status == status, (path, body)
        self.statuses[status] += 1

    @staticmethod
    def _word():
        return f"w{uuid4().hex[:20]}"


@pytest.mark.soak
def test_memory_stays_flat_under_a_mixed_load(start_process):
    gateway = start_process("--search-cache-mb", "4", "--log-requests", "none", command=capped(1024, 3 * SECONDS))
    clients, ending = [Client(gateway, seed) for seed in range(CLIENTS)], Event()
    started, seconds, requests, sizes = time.monotonic(), 0, 0, {}
    with ThreadPoolExecutor(CLIENTS) as pool:
        runs = [pool.submit(client.run, ending) for client in clients]
        try:
            while (seconds < SECONDS or requests < LEAST_REQUESTS) and not wait(runs, 15, FIRST_COMPLETED).done:
                seconds, requests = time.monotonic() - started, sum(client.statuses.total() for client in clients)
                sizes[requests] = resident_mib(gateway.process)
                print(f"{seconds:4.0f} s {requests:8} requests {sizes[requests]:6.1f} MiB", flush=True)
        finally:
            ending.set()
    print(dict(sum((run.result() for run in runs), Counter())))

    def size_between(start, end):
        return median(size for count, size in sizes.items() if start <= count / requests <= end)

    assert size_between(0.85, 1) - size_between(0.5, 0.65) < MOST_GROWTH_MIB
