"""Visibility and lifecycle: what each read route gives one caller."""

from dataclasses import replace

from ..rules import Rules
from ..rules.request import Refused
from ..world import PINNED, TIER, without_empty
from .views import MODES, bare, check_views, content_in, ids_in


class Reader:
    """Reads as one caller, by every route: nothing foreign, nothing hidden, nothing missing."""

    def __init__(self, driver, tenant, caller):
        self._driver, self._caller, self._now, self._records = driver, caller, driver.now, tenant.records
        self._rules = Rules(tenant, caller, driver.now, None)

    def _read(self, route, payload):
        calls = self._driver.pages(self._caller, route, payload)
        for call in calls:
            check_views(call, self._records, self._now)
        return calls

    def get(self, memory_id):
        (call,) = self._read("get", {"memory_id": memory_id})
        try:
            assert ids_in([call] if self._rules.get(memory_id) else []) == [memory_id]
        except Refused as refusal:
            assert call.status in refusal.args, call

    def _check_matches(self, calls, searched, word):
        found, due = ids_in(calls), {each.id for each in searched if word in each.statement}
        # A graph also brings in the neighbours of a match.
        allowed = {each.id for each in searched} if self._driver.settings.adapter == "graph" else due
        assert due <= set(found) <= allowed and len(found) == len(set(found)), calls

    def search(self, word, include_expired, limit):
        intent = {"query_text": word, "time_scope": {"include_expired": include_expired}}
        calls = self._read("search", {"query": word, "intent": intent, "limit": limit})
        served = [each for each in self._rules.selected() if each.state in ("active", "expired")]
        self._check_matches(calls, [each for each in served if include_expired or each.holds_at(self._now)], word)

    def find(self, across, word, states, limit):
        payload = {"across": across, "query": word, "states": states, "limit": limit}
        calls = self._read("ext/find", without_empty(payload))
        try:
            due = self._rules.selected(across)
        except Refused as refusal:
            assert calls[0].status in refusal.args, calls
            return
        due = [e for e in due if (e.state_at(self._now) in states if states else e.holds_at(self._now))]
        if word:
            self._check_matches(calls, due, word)
        else:
            assert ids_in(calls) == [each.id for each in due], calls
        for result in (result for call in calls for result in call.data["results"]):
            record = self._records[result["memory"]["memory_id"]]
            facts = (
                record.creator,
                len(record.earlier) + 1,
                record.mark(TIER, "long_term"),
                record.mark(PINNED, False),
            )
            assert (result["creator"], result["version"], result["tier"], result["is_pinned"]) == facts, calls

    def export(self, include_inactive, limit):
        calls = self._read("export", {"include_inactive": include_inactive, "limit": limit})
        due = [each for each in self._records.values() if self._caller.finds(each)]
        due = [each.id for each in due if include_inactive or each.state_at(self._now) == "active"]
        assert sorted(ids_in(calls)) == sorted(due), self._caller
        return [memory for call in calls for memory in call.data["memories"]]

    def history(self, memory_id):
        call = self._driver.call(self._caller, "ext/history", {"memory_id": memory_id})
        try:
            record = self._rules.get(memory_id)
        except Refused as refusal:
            assert call.status in refusal.args, call
            return
        state, due = record.state_at(self._now), {}
        for number, version in enumerate(record.versions, 1):
            if self._caller.finds(version):
                modes = [self._caller.mode(each, state, call.route) for each in (record, version)]
                due[number] = replace(version, superseded_by=record.superseded_by).view(max(modes, key=MODES.index))
        assert {each["version"]: bare(each["view"]["memory"]) for each in call.data["versions"]} == due, call
        assert content_in(call.data) == content_in(due), call

    def events(self):
        (call,) = self._driver.pages(self._caller, "ext/audit/tail", {"limit": 20})
        if not self._caller.is_privileged:
            acting = {each["event"]["policy_context"]["acting_for_subject"]["id"] for each in call.data["entries"]}
            assert acting <= {self._caller.subject}, call
