"""Mixed load from callers who each know what their subject's memories must be, whatever is cut short."""

import json
import random
import subprocess
import threading
from contextlib import contextmanager
from typing import NamedTuple
from uuid import uuid4

import httpx

from ...support.agents import user
from ...support.servers import eventually


class Known(NamedTuple):
    texts: tuple
    """Of each version."""
    state: str = "active"
    source: str | None = None


class Request(NamedTuple):
    route: str
    payload: dict
    after: dict
    request_id: str


def _text():
    return f"note x{uuid4().hex}9"


class Caller:
    def __init__(self, number):
        self.tenant, self.acknowledged, self.cut_short = ("acme", "globex")[number % 2], 0, 0
        self.known, self.purged, self.recorded = {}, set(), set()
        self.changes, self.found_again = 0, set()
        self._random, self._subject = random.Random(number), f"person-{uuid4().hex}"
        self._in_doubt = self._next = None

    def step(self, gateway):
        """Sends one request, which is the last one again if that was not answered. Returns whether this one was."""
        request = self._in_doubt = self._in_doubt or self._next or self._choose(gateway)
        is_for_admin = request.route in ("ext/review/approve", "ext/subject/erase")
        sender = gateway.admin(tenant=self.tenant) if is_for_admin else gateway.agent(self._subject, tenant=self.tenant)
        try:
            envelope = sender.envelope(request.route, request.payload, request.request_id)
            reply = gateway.http.post(f"/mgp/{request.route}", json=envelope, headers=sender.headers)
        except httpx.TransportError:
            reply = None
        if reply is None or reply.status_code == 502:
            assert reply is None or reply.json()["error"]["details"]["retryable"], reply.text
            self.cut_short += 1
            return False
        assert reply.status_code == 200, (request.route, reply.text)
        self._note(request, reply.json()["data"])
        return True

    def check(self, gateway):
        """What was acknowledged is there, and what was not is wholly there or wholly absent."""
        admin = gateway.admin(tenant=self.tenant)
        envelope = admin.envelope("export", {"include_inactive": True, "limit": 1000})
        page = gateway.http.post("/mgp/export", json=envelope, headers=admin.headers).json()["data"]
        assert not page.keys() & {"next_token", "partial_failure"}
        seen = {
            each["memory_id"]: (each["content"]["statement"], each["backend_ref"]["mgp_state"])
            for each in page["memories"]
            if each["subject"] == user(self._subject)
        }
        possible = [self.known, *([self._in_doubt.after] if self._in_doubt else [])]
        assert seen in [{name: (each.texts[-1], each.state) for name, each in known.items()} for known in possible]
        self.found_again |= {text for text, _ in seen.values()} & {each.texts[-1] for each in self.known.values()}

    def finish(self, gateway):
        assert not self._in_doubt or self.step(gateway)

    def _note(self, request, answer):
        self.purged |= {text for name, each in self.known.items() if name not in request.after for text in each.texts}
        self.changes += request.after != self.known
        self.known, self._in_doubt, self._next = request.after, None, None
        self.acknowledged += 1
        self.recorded.add(request.request_id)
        if request.route == "ext/subject/erase":
            self.purged.add(self._subject)
            self.recorded, self._subject = set(), f"person-{uuid4().hex}"
        elif request.route == "search":
            active = [each.texts[-1] for each in self.known.values() if each.state == "active"]
            assert sorted(result["consumable_text"] for result in answer["results"]) == sorted(active)
        elif request.route == "ext/review/submit":
            after = self.known | _knowing([request.payload["payload"]["memory"]])
            self._next = Request("ext/review/approve", {"review_id": answer["review_id"]}, after, uuid4().hex)

    def _choose(self, gateway):
        known, roll = self.known, self._random.random()
        active = [name for name, each in known.items() if each.state == "active"]
        target = active and self._random.choice(active)

        def memory(**fields):
            return gateway.agent(self._subject).memory(_text(), **fields)

        if len(known) > 20 or (known and roll < 0.03):
            request = "ext/subject/erase", {"subject": user(self._subject)}, {}
        elif roll < 0.3 or not active:
            new = memory(**({"derived_from": [target]} if active and roll < 0.15 else {}))
            request = "write", {"memory": new}, known | _knowing([new])
        elif roll < 0.55:
            text = _text()
            updated = known[target]._replace(texts=(*known[target].texts, text))
            patch = {"content": {"statement": text}}
            request = "update", {"memory_id": target, "patch": patch}, known | {target: updated}
        elif roll < 0.65:
            batch = [memory() for _ in range(3)]
            request = "import", {"memories": batch}, known | _knowing(batch)
        elif roll < 0.73:
            request = "ext/review/submit", {"operation": "write", "payload": {"memory": memory()}}, known
        elif roll < 0.8:
            request = "revoke", {"memory_id": target}, known | {target: known[target]._replace(state="revoked")}
        elif roll < 0.9:
            request = "purge", {"memory_id": target}, _without(known, target)
        else:
            request = "search", {"query": "note", "limit": 100}, known
        return Request(*request, uuid4().hex)


def _knowing(memories):
    return {
        each["memory_id"]: Known((each["content"]["statement"],), source=each.get("derived_from", [None])[0])
        for each in memories
    }


def _without(known, root):
    """A derivative is always later in `known` than its source."""
    gone = {root}
    for name, each in known.items():
        if each.source in gone:
            gone.add(name)
    return {name: each for name, each in known.items() if name not in gone}


class Load:
    def __init__(self, size=8):
        self.callers = [Caller(number) for number in range(size)]

    @property
    def acknowledged(self):
        return sum(caller.acknowledged for caller in self.callers)

    @property
    def cut_short(self):
        return sum(caller.cut_short for caller in self.callers)

    def __str__(self):
        callers = self.callers
        return (
            f"{self.acknowledged} answered, of which {sum(each.changes for each in callers)} changes; "
            f"{sum(len(each.found_again) for each in callers)} acknowledged versions read back after a fault; "
            f"{self.cut_short} cut short; {sum(len(each.purged) for each in callers)} purged texts and names gone"
        )

    @contextmanager
    def running(self, gateways, requests):
        """The block is entered after that many answers, and must break something: a caller stops at a failure."""
        failures, goal, is_over = [], self.acknowledged + requests, threading.Event()

        def keep_calling(caller):
            try:
                while not is_over.is_set() and caller.step(gateways[caller.acknowledged % len(gateways)]):
                    pass
            except Exception as failure:
                failures.append(failure)

        threads = [threading.Thread(target=keep_calling, args=[caller]) for caller in self.callers]
        for thread in threads:
            thread.start()
        try:
            eventually(lambda: failures or self.acknowledged >= goal, seconds=60)
            yield
        finally:
            is_over.set()
            for thread in threads:
                thread.join()
        if failures:
            raise failures[0]

    def check(self, gateway):
        for caller in self.callers:
            caller.check(gateway)

    def check_at_rest(self, gateway, books):
        """Each request that was cut short is sent again, and then the whole store is accounted for."""
        for caller in self.callers:
            caller.finish(gateway)
        self.check(gateway)
        eventually(lambda: not books.unfinished(), seconds=120)
        books.check_content()
        books.check_audit()
        versions = {name: len(each.texts) for caller in self.callers for name, each in caller.known.items()}
        assert dict(books.sql("SELECT memory_id, version FROM catalog")) == versions
        events = books.events()
        recorded = {event["request_id"] for event in events if event["decision"]["decision"] != "deny"}
        assert all(caller.recorded <= recorded for caller in self.callers), "an answer with no event"
        purged, logged = [text for caller in self.callers for text in caller.purged], json.dumps(events)
        assert not [text for text in purged if text in logged] and not books.records_holding(*purged)
        search = ["grep", "-rlaF", "-f", "-", gateway.data_dir]
        assert subprocess.run(search, input="\n".join(purged), capture_output=True, text=True).returncode == 1
        assert self.cut_short and purged, "the load proved nothing"
