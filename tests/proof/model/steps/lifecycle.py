"""Ending memories, bringing them back, and the passing of time."""

from ..checks.views import check_views
from ..rules.ending import ENDINGS
from ..world import FOREVER, SECOND
from .choices import Choices, step


class Lifecycle(Choices):
    @step(12)
    def end(self):
        verb = self.random.choice([*ENDINGS, "purge"])
        self.end_as_someone(verb, self.some_id(self.random.choice(["active", "inactive"])))

    @step(3)
    def try_to_go_back(self):
        verb, later = self.random.choice([("expire", "revoked"), ("expire", "deleted"), ("revoke", "deleted")])
        self.end_as_someone(verb, self.some_record(lambda each: each.state == later).id)

    @step(5)
    def purge_what_has_copies(self):
        sources = {source for _, source in self.tenant.links}
        is_wanted = self.random.choice([lambda each: each.id in sources, lambda each: each.earlier])
        self.end_as_someone("purge", self.some_record(is_wanted).id)

    @step(5)
    def reinstate(self):
        memory_id, options = self.some_id("inactive"), {"clear_ttl": self.chance(0.5), "supersede": self.chance(0.5)}
        caller = self.some_caller(is_wanted=lambda caller: caller.is_privileged)
        call = self.call(caller, "ext/reinstate", {"memory_id": memory_id, **options})
        if self.expect(call, lambda rules: rules.reinstate(memory_id, **options)):
            check_views(call, self.tenant.records, self.now)

    @step(3)
    def roll_back(self):
        record = self.some_record(lambda each: each.earlier and each.state_at(self.now) == "active")
        payload = {"memory_id": record.id, "version": self.random.randint(1, len(record.versions) + self.chance(0.1))}
        call = self.call(self.some_caller(is_wanted=lambda caller: caller.is_privileged), "ext/rollback", payload)
        if self.expect(call, lambda rules: rules.rollback(**payload)):
            check_views(call, self.tenant.records, self.now)

    @step(6)
    def let_time_pass(self):
        """Mostly to the very instant at which something lapses, begins or ends, or to just before it."""
        edges = [edge for e in self.tenant.records.values() for edge in (e.lapses_at, e.start, e.end)]
        nearest = min((edge for edge in edges if self.now + SECOND < edge < FOREVER), default=self.now + 130 * SECOND)
        self.driver.now = self.random.choice([nearest, nearest, nearest - SECOND, self.now + 130 * SECOND])
