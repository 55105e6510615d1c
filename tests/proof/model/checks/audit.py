"""The audit log, held to the calls that were made."""

import json
from hashlib import sha256

from ..world import Caller, subject_of
from .views import content_in, views_in


class Auditor:
    def __init__(self, tenant_name):
        self._caller = Caller(tenant_name, "auditor", "operator", "console")
        self._cursor = 0

    def check_events(self, driver, changed=frozenset(), ended=frozenset()):
        """Each call since the last check has its event, which says what was shown. Each change is named, and
        each ending has an event of its own."""
        driver.key_of(self._caller)
        calls = [call for call in driver.unaudited if call.caller.tenant == self._caller.tenant]
        driver.unaudited = [call for call in driver.unaudited if call.caller.tenant != self._caller.tenant]
        pages = driver.pages(self._caller, "ext/audit/tail", {"after": self._cursor, "limit": 1000, "in_full": True})
        entries = [entry for page in pages for entry in page.data["entries"]]
        assert [each["sequence"] for each in entries] == list(range(self._cursor + 1, self._cursor + 1 + len(entries)))
        self._cursor += len(entries)
        assert not content_in(entries)
        named = {name for e in entries for name in (e["event"]["target_memory_id"], *e["event"]["lineage_refs"])}
        assert changed <= named
        assert ended <= {(each["event"]["target_memory_id"], each["event"]["action"]) for each in entries}
        for call in calls:
            own = [e for e in entries if (e["event"]["request_id"], e["operation"]) == (call.request_id, call.route)]
            assert own, call
            outcomes = [each["event"]["decision"]["decision"] == "deny" for each in own]
            if call.route == "write/batch" and call.data:
                assert sum(outcomes) == sum(each["status"] == "error" for each in call.data["results"]), (call, own)
                assert len(own) >= len(call.payload["items"])
            else:
                assert outcomes[-1] == (call.status >= 400), (call, own)
            shown = {(memory["memory_id"], mode) for memory, mode in views_in(call)}
            disclosed = {each for entry in own for each in entry["disclosed"].items()}
            # An id that is shown twice in one reply is recorded in the view that came last.
            assert {name for name, _ in shown} == {name for name, _ in disclosed} and disclosed <= shown, (call, own)
            assert {each for each in shown if each[1] != "metadata_only"} <= disclosed, (call, own)
            if call.status != 401:
                assert own[-1]["event"]["policy_context"]["actor_agent"] == call.caller.agent

    def check_chain(self, driver):
        """By the rules of spec/audit.md, and not by the gateway's own verifier."""
        events = [each for call in driver.pages(self._caller, "ext/audit/export", {}) for each in call.data["events"]]
        previous, blanks = bytes(32), set()
        for sequence, event in enumerate(events, 1):
            header, previous = json.loads(event["header"]), sha256(previous + event["header"].encode()).digest()
            assert (event["hash"], header["sequence"]) == (previous.hex(), sequence)
            if event["details"] is None:
                blanks.add(sequence)
            else:
                assert sha256(event["details"].encode()).hexdigest() == header["details_digest"]
            blanks -= set(header["blanks"])
        assert not blanks and len(events) >= self._cursor and not content_in(events)

    def check_forgotten(self, driver, subject):
        payload = {"subject": subject_of(subject), "limit": 1}
        assert driver.call(self._caller, "ext/audit/tail", payload).data["entries"] == []
