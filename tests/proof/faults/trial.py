"""One request with one fault, then a restart and a retry, held to what the same request does with no fault."""

import json
import re
import shutil
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import pytest

from ...erasure.helpers import PERSON
from ...support.servers import ThreadGateway, eventually
from .books import Books
from .injecting import AFTER, BEFORE, Injector
from .scenarios import HER_TEXT, REQUEST, SEALED_TEXT, seed

# Past the lease of an intent, a task and an erasure, and short of consolidation's wait.
_LEASES_LAPSE_SECONDS = 61


class Bench:
    """A seeded store, of which each trial gets a copy."""

    def __init__(self, folder, adapter, server=None):
        self._folder, self.adapter, self._server = folder, adapter, server
        self._dsn = server and server.create_database()
        self._policy = None
        gateway = self._start(folder / "seeded", self._dsn)
        # Loading it again would be much of each start.
        self._policy = gateway.gateway.services.policy
        try:
            self.review_id = seed(gateway)
        finally:
            gateway.stop()

    def _start(self, data_dir, dsn):
        # The sink is out of an erasure's reach, so it lies beside the data folder.
        options = {"audit_log": data_dir.parent / "audit.jsonl", **({"postgres_dsn": dsn} if dsn else {})}
        return ThreadGateway(data_dir, adapter=self.adapter, hook=self._policy, consolidate_every="never", **options)

    @contextmanager
    def trial(self, scenario):
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            data_dir = shutil.copytree(self._folder / "seeded", Path(folder) / "data")
            dsn = self._dsn and self._server.create_database(f"TEMPLATE {self._dsn.rpartition('/')[2]}")
            gateway = self._start(data_dir, dsn)
            try:
                yield Trial(gateway, Books(data_dir, dsn), scenario, self.review_id)
            finally:
                gateway.stop()
                if dsn:
                    self._server.drop_database(dsn)


class Trial:
    def __init__(self, gateway, books, scenario, review_id):
        self._gateway, self._books, self._scenario = gateway, books, scenario
        self._send = lambda: scenario.send(gateway, review_id)

    def rehearse(self):
        """With no fault. Returns the calls that were made, and the store before and after."""
        before = self._look()
        assert all(map(self._gateway.copies_of, self._scenario.gone))
        with pytest.MonkeyPatch.context() as patch:
            injector = Injector(self._gateway, patch)
            assert self._send().status in (200, 202)
            self._settle()
        after = self._look()
        changed = {name: after.get(name) for name in {*before, *after} if before.get(name) != after.get(name)}
        # The other entries are reviews, and memories whose links changed.
        states = {name: seen and seen[0] for name, seen in changed.items() if name in self._scenario.outcome}
        assert states == self._scenario.outcome
        assert all(before[name][0] == seen[0] for name, seen in changed.items() if name not in states and seen)
        assert not changed.keys() & {"bystander", "another tenant's"}
        self._check_store(is_applied=True)
        return injector.calls, before, after

    def run(self, call, manner, before, after):
        """Returns what came of the request, or None if background work did not make the call this time."""
        gateway = self._gateway
        # As in the rehearsal, this fills the search cache.
        assert _ask(gateway.agent(PERSON), "search", query="note")["results"]
        with pytest.MonkeyPatch.context() as patch:
            injector = Injector(gateway, patch, call, manner)
            reply = self._send()
            self._check_reply(reply)
            is_passing = manner in (BEFORE, AFTER)
            self._settle(unless=lambda: injector.has_struck and not is_passing)
            injector.is_armed = not is_passing
            without_restart = self._look() if is_passing else None
            gateway.stop()
        gateway.start()
        self._settle()
        seen = self._look()
        assert without_restart in (None, seen), "a restart changed what is served"
        self._check_others_see_only_their_own()
        self._check_whole_or_absent(reply, seen, before, after)
        self._check_store(is_applied=seen == after)
        self._check_events(reply, is_absent=seen == before, is_passing=is_passing)

        retry = self._send()
        assert retry.status in (200, 202), retry.body
        if "counts" in retry.data:
            assert retry.data["counts"]["memories"] == len(self._scenario.outcome)
        self._settle()
        assert self._look() == after, "the retry did not leave what one request would"
        self._check_store(is_applied=True)
        if not injector.has_struck:
            return None
        return "acknowledged" if reply.status < 400 else "absent" if seen == before else "applied"

    def _settle(self, unless=lambda: False):
        """Lets time pass until the gateway has done by itself all that it owes."""
        gateway, steps = self._gateway, cycle([3, 3, _LEASES_LAPSE_SECONDS])
        task_runner = gateway.gateway.close.__self__

        async def pass_time():
            # A call to a backend has a deadline, so it never outlasts its intent's lease.
            if not task_runner._running:
                gateway.clock.advance(next(steps))
                gateway.gateway.services.work_owed.set()

        def is_idle():
            return unless() or not self._books.unfinished() or gateway.run(pass_time())

        eventually(is_idle, seconds=60)

    def _look(self):
        """All that is known of each memory and review, but for times and the ids that the gateway makes."""
        gateway, sql, seen = self._gateway, self._books.sql, defaultdict(list)
        for memory_id, state, version in sql("SELECT memory_id, state, version FROM catalog WHERE tenant = 'acme'"):
            seen[_plain(memory_id)].append((state, version))
        for memory in _ask(gateway.admin(), "export", include_inactive=True)["memories"]:
            seen[_plain(memory["memory_id"])].append((memory["content"], memory.get("extensions")))
        hers = _ask(gateway.agent(PERSON), "search", query="note", limit=100)
        assert SEALED_TEXT not in json.dumps(hers), "restricted text is shown"
        for result in hers["results"]:
            seen[_plain(result["memory"]["memory_id"])].append(result["consumable_text"])
        for link in sorted(sql("SELECT source_id, relation, target_id FROM lineage")):
            seen[link[2]].append(link)
        for memory_id, version in sorted(sql("SELECT memory_id, version FROM versions")):
            seen[memory_id].append(version)
        for (status,) in sql("SELECT status FROM reviews"):
            seen["the review"] += [None, status]
        seen["another tenant's"] = sql("SELECT state, version, handle FROM catalog WHERE tenant = 'globex'")
        return dict(seen)

    def _check_others_see_only_their_own(self):
        own = {
            self._gateway.agent("bo"): "note of Bo's",
            self._gateway.agent(PERSON, tenant="globex"): "note elsewhere",
        }
        for caller, text in own.items():
            found = [result["consumable_text"] for result in _ask(caller, "search", query="note")["results"]]
            assert found == [text], "someone sees what is not theirs"

    def _check_reply(self, reply):
        if reply.status >= 400:
            assert HER_TEXT not in reply.text, "an error quotes a memory"
            assert (reply.status, reply.error["details"]["retryable"]) == (502, True), reply.body
        elif reply.data.get("status") == "complete" or reply.data.get("state") == "purged":
            for text in self._scenario.gone:
                assert not self._books.records_holding(text), "called gone too soon"
                if "bytes_gone" in reply.text:
                    assert not self._gateway.files_holding(text), "called scrubbed too soon"

    def _check_whole_or_absent(self, reply, seen, before, after):
        if not self._scenario.commits_each_memory:
            assert seen == after or (seen == before and reply.status >= 400), (reply.status, seen)
            return
        done = [*reply.data["promoted"], *reply.data["merged"]] if reply.status == 200 else []
        for name in {*seen, *before}:
            assert seen[name] == after[name] or (seen[name] == before[name] and name not in done), name
        if reply.status == 200:
            assert {*done, *(each["memory_id"] for each in reply.data["left_alone"])} == self._scenario.outcome.keys()

    def _check_store(self, *, is_applied):
        self._books.check_content()
        self._books.check_audit()
        for text in self._scenario.gone if is_applied else ():
            assert not self._gateway.copies_of(text), "purged text is still stored"
        if is_applied and self._scenario.route == "ext/subject/erase":
            named = [event for event in self._books.events() if PERSON in json.dumps(event)]
            # Looking at the store names her again, and so does the other tenant.
            assert {event["operation"] for event in named if event["tenant"] == "acme"} <= {"search"}

    def _check_events(self, reply, *, is_absent, is_passing):
        log, sink = self._books.events(), self._gateway.settings.audit_log.read_text()
        assert HER_TEXT not in json.dumps(log) + sink, "an event quotes a memory"
        events = [event for event in log if event["request_id"] == REQUEST]
        allowed = [event for event in events if event["decision"]["decision"] != "deny"]
        assert events or (reply.status >= 400 and not is_passing), "an answer with no event"
        assert allowed or is_absent, "a change with no event"
        assert not (allowed and is_absent) or self._scenario.commits_each_memory, "an event with no change"
        lines = map(json.loads, sink.splitlines())
        said = {line["event_id"]: line["decision"]["reason_code"] for line in lines if line["request_id"] == REQUEST}
        for event in events:
            assert said.pop(f"evt_{event['details_digest'][:32]}") != "not_committed", "the sink denies a commit"
        assert set(said.values()) <= {"not_committed", "commit_unconfirmed"}, "the sink has what the ledger has not"


def _ask(caller, route, **payload):
    """`caller.call` would spend most of a trial on checking the reply's schema."""
    reply = caller.gateway.http.post(f"/mgp/{route}", json=caller.envelope(route, payload), headers=caller.headers)
    assert reply.status_code == 200 and "partial_failure" not in reply.text, reply.text
    return reply.json()["data"]


def _plain(memory_id):
    return re.sub(r"^mem_.*", "new", memory_id)
