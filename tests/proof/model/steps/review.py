"""Holding requests for review, and deciding on them."""

from ..rules.ending import ENDINGS
from ..rules.request import refuse_if
from ..world import operator
from .choices import Choices, step


class Reviewing(Choices):
    @step(3)
    def submit_for_review(self):
        route = self.random.choice(["write", "write", *ENDINGS])
        memory_id = self.some_record().id
        caller = self.some_caller(None if route == "write" else memory_id)
        payload = self.some_write(caller) if route == "write" else {"memory_id": memory_id}
        call = self.call(caller, "ext/review/submit", {"operation": route, "payload": payload})

        def operation(rules):
            if route == "write":
                record, _ = rules.write(payload["memory"], payload["merge_hint"]["strategy"])
            else:
                rules.end(route, memory_id)
            refuse_if(not rules.touched, 409)
            return record.id if route == "write" else memory_id

        if outcome := self.predict(call, operation):
            assert call.status == 200, call
            self.hold(call.data["review_id"], outcome[0], route, outcome[1])
            if self.chance(0.5):
                self.auditors[self.name].check_events(self.driver)
                self.decide(call.data["review_id"])

    @step(5)
    def review(self):
        listed = self.driver.pages(operator(self.name), "ext/review/list", {})
        pending = self.reviews[self.name]
        assert {each["review_id"] for call in listed for each in call.data["reviews"]} == pending.keys()
        if pending:
            self.decide(self.random.choice(list(pending)))

    def decide(self, review_id):
        review, is_approval = self.reviews[self.name][review_id], self.chance(0.75)
        caller = self.some_caller(is_wanted=lambda caller: caller.is_privileged)
        route = "ext/review/approve" if is_approval else "ext/review/reject"
        call = self.call(caller, route, {"review_id": review_id, "reason": "looked at"})
        if caller.role == "agent" or (is_approval and caller == review.caller):
            assert call.status in (403, 404), call
            return
        if call.status == 404 and caller.key == "subject":
            return
        if is_approval:
            old = self.tenant.records.get(review.memory_id)
            if call.reason in ("base_changed", "source_withdrawn"):
                assert self.may_have_changed_since(review), call
                return
            assert not (old and old.change > review.asked_at[0]), call

            def carry_out(rules):
                if review.proposed is None:
                    return rules.end(review.route, review.memory_id)
                refuse_if(old and rules.state(old) != "active", 409)
                memory = review.proposed.memory
                return rules.save(rules.next_version(old, memory) if old else rules.described(memory), old)

            if (outcome := self.predict(call, carry_out, review.caller)) is None:
                return
            self.commit(outcome[0])
        assert call.status == 200, call
        self.drop_reviews(lambda each: each is review)

    def may_have_changed_since(self, review):
        changes, asked_at = review.asked_at
        records = [*self.tenant.records.values(), *filter(None, [review.proposed])]
        edges = [edge for e in records for edge in (e.lapses_at, e.start, e.end)]
        # A proposal that is dated ahead grows stronger against its rivals as time passes.
        is_dated_ahead = review.proposed and review.proposed.updated_at > asked_at
        return changes != self.tenant.changes or is_dated_ahead or any(asked_at < edge <= self.now for edge in edges)
