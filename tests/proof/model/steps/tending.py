"""Pins, merges, expiry by rule and consolidation."""

from ..world import IDS, IMPORTANCE, SUPERSEDED_BY, TIER, operator, without_empty
from .choices import Choices, step


class Tending(Choices):
    @step(2)
    def pin(self):
        payload = {"memory_id": self.some_id(), "is_pinned": self.chance(0.7)}
        call = self.call(self.some_caller(payload["memory_id"]), "ext/pin", payload)
        self.expect(call, lambda rules: rules.pin(**payload), lambda _: payload["memory_id"])

    @step(4)
    def merge(self):
        first = self.some_record(lambda each: each.state_at(self.now) == "active")
        second = self.some_record(lambda e: e is not first and (e.subject, e.state) == (first.subject, "active"))
        if first is not second:
            strategy = self.random.choice(["keep_canonical", "keep_highest_confidence", "merge_content"])
            payload = {"canonical_id": first.id, "duplicate_ids": [second.id], "strategy": strategy}
            call = self.call(self.some_caller(first.id), "ext/merge", payload)
            if outcome := self.expect(call, lambda rules: rules.merge([first.id, second.id], strategy)):
                assert (call.data["memory_id"],) == outcome

    @step(2)
    def expire_by_rule(self):
        across, below = self.random.choice([None, "own_writes", "tenant"]), self.random.choice([0.5, 0.6])
        payload = {
            "selection": without_empty({"across": across, "confidence_below": below}),
            "dry_run": self.chance(0.3),
        }
        call = self.call(self.some_caller(), "ext/expire/matching", payload)
        if outcome := self.expect(call, lambda rules: rules.expire_matching(across, below, payload["dry_run"])):
            assert (call.data["memory_ids"],) == outcome, call

    @step(2)
    def purge_what_was_withdrawn(self):
        memory_id = self.some_record(lambda each: each.state in ("revoked", "deleted")).id
        caller = self.some_caller(memory_id)
        across = "tenant" if caller.is_privileged else None
        selection = without_empty({"across": across, "memory_ids": [memory_id]})
        call = self.call(caller, "ext/purge/withdrawn", {"selection": selection})
        assert self.expect(call, lambda rules: rules.purge_withdrawn(across, memory_id)) == (call.data["memory_ids"],)

    @step(3)
    def consolidate(self):
        original = self.some_record(lambda each: each.holds_at(self.now))
        caller = self.some_caller(original.id)
        if self.chance(0.5):
            marks = {TIER: "short_term", IMPORTANCE: 0}
            twin = original.memory | {"memory_id": self.random.choice(IDS), "extensions": marks}
            self.expect_write(self.call(caller, "write", {"memory": twin}), twin, "create")
        call = self.call(caller, "ext/consolidate", {})
        gets = [self.driver.call(operator(self.name), "get", {"memory_id": name}) for name in call.data["merged"]]
        keepers = {get.payload["memory_id"]: get.data["memory"]["extensions"][SUPERSEDED_BY] for get in gets}
        self.expect(call, lambda rules: rules.consolidate(call.data | {"merged": keepers}))
        self.tally.update({f"consolidation {name}": len(call.data[name]) for name in ("promoted", "merged", "expired")})
