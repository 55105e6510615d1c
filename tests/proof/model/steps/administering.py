"""Erasure, access requests, legal holds, credentials that claim too much, and restarts."""

from ..checks.views import check_views, ids_in
from ..world import TENANTS, Caller, callers_of, operator, subject_of
from .choices import Choices, step


class Administering(Choices):
    @step(1)
    def erase(self):
        subject = self.random.choice(["ana", "bo"])
        caller = self.some_caller(is_wanted=lambda caller: caller.key == "nothing")
        caller = operator(self.name) if caller.subject == subject else caller
        self.driver.key_of(caller)
        self.auditors[self.name].check_events(self.driver)
        count = sum(each.subject == subject for each in self.tenant.records.values())
        call = self.call(caller, "ext/subject/erase", {"subject": subject_of(subject)})
        if outcome := self.expect(call, lambda rules: rules.erase(subject)):
            assert (call.data["status"], set(call.data["derived"])) == ("complete", outcome[0]), call
            assert call.data["receipt"] and call.data["counts"]["memories"] >= count
            self.changed, self.ended = set(), set()
            self.auditors[self.name].check_forgotten(self.driver, subject)
            self.drop_reviews(lambda e: e.caller.subject == subject or (e.memory_id, subject) in e.ties)
            for each in callers_of(self.name):
                if (each.key, each.subject) == ("subject", subject) and each in self.driver.keys:
                    assert self.call(each, "get", {"memory_id": "m0"}).status == 401
                    del self.driver.keys[each]

    @step(1)
    def answer_an_access_request(self):
        subject = self.random.choice(["ana", "bo"])
        payload = {"subject": subject_of(subject), "only": "memories"}
        call = self.call(operator(self.name), "ext/subject/export", payload)
        check_views(call, self.tenant.records, self.now)
        assert sorted(ids_in([call])) == sorted(e.id for e in self.tenant.records.values() if e.subject == subject)

    @step(2)
    def place_or_release_a_legal_hold(self):
        caller, holds = self.some_caller(is_wanted=lambda caller: caller.key == "nothing"), self.tenant.legal_holds
        if hold_id := next(iter(holds), None):
            call = self.call(caller, "ext/hold/release", {"hold_id": hold_id})
        else:
            covered = self.random.choice(["ana", self.some_record().id])
            what = {"subject": subject_of(covered)} if covered == "ana" else {"memory_id": covered}
            call = self.call(caller, "ext/hold/place", {"reason": "litigation", **what})
        assert call.status == (200 if caller.key == "nothing" else 403), call
        if call.data and not holds.pop(hold_id, None):
            holds[call.data["hold_id"]] = covered
            self.end_as_someone("purge", self.some_record(lambda each: covered in (each.id, each.subject)).id)

    @step(2)
    def claim_too_much(self):
        caller = self.random.choice([each for each in callers_of(self.name) if each.key in ("tenant", "subject")])
        claims = [{"tenant_id": next(name for name in TENANTS if name != self.name)}]
        claims += [{"acting_for_subject": subject_of("scribe")}] if caller.key == "subject" else []
        route, payload = self.random.choice([("export", {}), ("purge", {"memory_id": self.some_id()})])
        assert self.call(caller, route, payload, claiming=self.random.choice(claims)).status == 403
        auditor = Caller(self.name, "auditor", "ana", "scribe")
        assert self.call(auditor, route, payload).status == 403

    @step(1)
    def restart(self):
        if self.driver.settings.adapter != "memory":
            self.driver.stop()
            self.driver.start()
            self.tally["restarts"] += 1
