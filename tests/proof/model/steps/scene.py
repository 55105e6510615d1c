"""A gateway and the model side by side, and how one request is made of both."""

import itertools
from collections import defaultdict
from dataclasses import dataclass

from hypothesis import note

from ..checks.audit import Auditor
from ..checks.feed import Follower, Replica
from ..checks.views import check_views, content_in
from ..rules import Rules
from ..rules.ending import ENDINGS
from ..rules.request import Refused
from ..world import SECOND, TENANTS, Caller, Record, Tenant, callers_of


@dataclass
class Review:
    caller: Caller
    route: str
    memory_id: str
    proposed: Record | None
    asked_at: tuple
    """The tenant's count of changes, and the time."""
    ties: set
    """Each id and subject whose purge withdraws it."""


class Scene:
    def __init__(self, driver, random, tally):
        self.driver, self.random, self.tally = driver, random, tally
        self.tenants = {name: Tenant() for name in TENANTS}
        self.auditors = {name: Auditor(name) for name in TENANTS}
        self.followers = {name: list(map(Follower, callers_of(name))) for name in TENANTS}
        self.replicas = {name: Replica(name) for name in TENANTS}
        self.reviews = {name: {} for name in TENANTS}
        self.written = {name: [] for name in TENANTS}
        self.exports, self.secrets = [], itertools.count()
        # Each run does much more of some things, and less of others, so that rare sequences come up.
        self.taste = defaultdict(lambda: random.choice([0.2, 1, 1, 3]))

    def begin_step(self, tenant_name):
        self.name, self.changed, self.ended = tenant_name, set(), set()
        self.driver.now += SECOND

    tenant = property(lambda self: self.tenants[self.name])

    now = property(lambda self: self.driver.now)

    def call(self, caller, route, payload, **options):
        call = self.driver.call(caller, route, payload, **options)
        note(f"  {caller} {route} {payload} -> {call.status} {call.reason or ''}")
        assert not content_in(call.error)
        self.tally[f"{route} {call.status}"] += 1
        return call

    def predict(self, call, operation, caller=None):
        """Runs the request on the model. Returns the outcome, or None if both refuse it."""
        rules = Rules(self.tenant, caller or call.caller, self.now, self.driver.settings.conflict_mode)
        try:
            result = operation(rules)
        except Refused as refusal:
            assert call.status in refusal.args, (call, refusal)
            assert "review_id" not in call.error["details"]
            return None
        return rules, result

    def expect(self, call, operation, held_id=None):
        """`held_id` gives the memory that the request is about, if it can be held for review."""
        if (outcome := self.predict(call, operation)) is None:
            return None
        rules, result = outcome
        if rules.needs_review:
            assert call.status == 409, call
            review_id = call.error["details"].get("review_id")
            assert bool(review_id) == bool(held_id and rules.touched), call
            if review_id:
                self.hold(review_id, rules, call.route, held_id(result))
            return None
        assert call.status == 200, call
        self.commit(rules)
        return (result,)

    def commit(self, rules):
        if not rules.touched:
            rules.tenant.changes -= 1
        for name, old in self.tenant.records.items():
            if name not in rules.records:
                self.ended.add((name, "purge"))
            elif (state := rules.records[name].state) != old.state:
                self.ended |= {(name, verb) for verb in ENDINGS if ENDINGS[verb] == state}
        self.tenants[self.name] = rules.tenant
        self.changed |= rules.touched
        gone = {(each.id, each.subject) for each in rules.purged.values()}
        self.drop_reviews(lambda review: review.ties & gone)
        for call, memory_id in self.written[self.name]:
            call.is_purged = call.is_purged or memory_id in rules.purged

    def drop_reviews(self, is_dropped):
        self.reviews[self.name] = {name: each for name, each in self.reviews[self.name].items() if not is_dropped(each)}

    def hold(self, review_id, rules, route, memory_id):
        route = {"write/batch": "write", "ext/pin": "update"}.get(route, route)
        proposed = rules.records[memory_id] if route in ("write", "update") else None
        cited = [self.tenant.records.get(name) for name in (proposed.sources if proposed else ())]
        tied = [proposed or self.tenant.records[memory_id], *filter(rules.caller.finds, filter(None, cited))]
        ties, asked_at = {(each.id, each.subject) for each in tied}, (self.tenant.changes, self.now)
        self.reviews[self.name].setdefault(review_id, Review(rules.caller, route, memory_id, proposed, asked_at, ties))

    def expect_write(self, call, memory, strategy):
        if outcome := self.expect(call, lambda rules: rules.write(memory, strategy), lambda result: result[0].id):
            ((record, resolution),) = outcome
            assert (call.data["memory"]["memory_id"], call.data["resolution"]) == (record.id, resolution), call
            check_views(call, self.tenant.records, self.now)
            self.tally[f"resolution {resolution}"] += 1
        return outcome
