"""Writes, batches, patches and retries."""

from ..checks.views import check_views
from ..driver import Call
from ..world import SECOND, WORDS, subject_of
from .choices import Choices, step

_DAY = 86_400 * SECOND


class Writing(Choices):
    def remember(self, call):
        call.is_purged, call.at = False, self.now
        self.written[self.name].append((call, call.data["memory"]["memory_id"]))

    @step(24)
    def write(self):
        call = self.call(caller := self.some_caller(), "write", payload := self.some_write(caller))
        if self.expect_write(call, payload["memory"], payload["merge_hint"]["strategy"]):
            self.remember(call)

    @step(5)
    def contradict(self):
        rival = self.some_record(lambda each: each.slot and each.holds_at(self.now))
        memory = self.some_memory(caller := self.some_caller(rival.id))
        statement = self.random.choice([word for word in WORDS if word != rival.statement])
        memory |= {name: rival.memory[name] for name in ("subject", "scope")}
        memory["content"] = rival.memory["content"] | {"statement": statement}
        self.expect_write(self.call(caller, "write", {"memory": memory}), memory, "create")

    @step(3)
    def write_a_batch(self):
        caller = self.some_caller()
        items = [self.some_write(caller) for _ in range(3)]
        batch = self.call(caller, "write/batch", {"items": items})
        statuses = {"MGP_INVALID_OBJECT": 400, "MGP_CONFLICT_UNRESOLVED": 409, "MGP_MEMORY_NOT_FOUND": 404}
        for item, result in zip(items, batch.data["results"], strict=True):
            error = result.get("error")
            status = statuses.get(error["code"], 403) if error else 200
            call = Call(caller, "write/batch", item, batch.request_id, status, None if error else result, error)
            self.expect_write(call, item["memory"], item["merge_hint"]["strategy"])

    @step(10)
    def update(self):
        memory_id, choice = self.some_id(), self.random.choice
        patch = self.some_fields() | choice(
            [
                {"content": {"statement": choice(WORDS)}},
                {"extensions": {"crm:note": f"secret{next(self.secrets)}x"}},
                {"scope": choice(["user", "org"])},
                {choice(["derived_from", "ttl_seconds", "retention_policy", "valid_to"]): None},
                choice([{"subject": subject_of("bo")}, {"content": {"fact_key": "home"}}]),
            ]
        )
        call = self.call(self.some_caller(memory_id), "update", {"memory_id": memory_id, "patch": patch})
        if self.expect(call, lambda rules: rules.update(memory_id, patch), lambda _: memory_id):
            check_views(call, self.tenant.records, self.now)
            self.remember(call)

    @step(4)
    def retry(self):
        recent = [each for each in self.written[self.name] if self.now - each[0].at < _DAY]
        if not recent:
            return
        first, memory_id = self.random.choice(recent)
        call = self.call(first.caller, first.route, first.payload, request_id=first.request_id)
        if first.is_purged:
            assert (call.status, call.reason) == (404, "purged_since"), call
        elif self.expect(call, lambda rules: rules.get(memory_id)):
            assert (call.data["memory"]["memory_id"], call.data.get("resolution")) == (
                memory_id,
                first.data.get("resolution"),
            )
            check_views(call, self.tenant.records, self.now)
