"""Random callers, ids and memories, from pools small enough that they often meet."""

from ..rules.writing import RESOLUTIONS
from ..world import (
    ALWAYS_PROMOTE,
    DEDUPE_KEY,
    FOREVER,
    IDS,
    IMPORTANCE,
    LABELS,
    PRIORITY,
    SECOND,
    TIER,
    WORDS,
    callers_of,
    subject_of,
    time_text,
    without_empty,
)
from .scene import Scene


def step(weight=1):
    """Makes a method a rule, `weight` times over, after which everything is checked."""

    def mark(method):
        method.weight = weight
        return method

    return mark


class Choices(Scene):
    def chance(self, probability):
        return self.random.random() < probability

    def some_record(self, is_wanted=lambda record: True):
        # Not by id, since the gateway names candidates at random.
        records = list(self.tenant.records.values())
        return self.random.choice([each for each in records if is_wanted(each)] or records)

    def some_id(self, state="active"):
        if self.chance(0.1) or not self.tenant.records:
            return self.random.choice(IDS)
        return self.some_record(
            lambda each: self.chance(0.2) or (each.state_at(self.now) == "active") == (state == "active")
        ).id

    def some_caller(self, memory_id=None, is_wanted=lambda caller: True):
        """Mostly one who may change the memory, so that most requests do something."""
        callers, record = callers_of(self.name), self.tenant.records.get(memory_id)
        able = [each for each in callers if is_wanted(each) and (not record or each.changes(record))]
        return self.random.choice(able if self.chance(0.85) else callers)

    def some_time(self, *offsets):
        return time_text(self.now + self.random.choice(offsets) * SECOND)

    def some_fields(self, *names):
        choice = self.random.choice
        fields = {
            "sensitivity": (0.35, choice(LABELS)),
            "confidence": (0.5, choice([0.2, 0.5, 0.9])),
            "retention_policy": (0.25, choice(["session_bound", "manual_review_required"])),
            "ttl_seconds": (0.15, choice([5, 60, 600])),
            "valid_from": (0.2, self.some_time(-30, 20, 200)),
            "valid_to": (0.12, self.some_time(-10, 30, 400)),
            "derived_from": (0.3, [choice([self.some_id(), choice(IDS)])]),
        }
        return {name: fields[name][1] for name in names or fields if self.chance(fields[name][0] * self.taste[name])}

    def some_memory(self, caller):
        choice, secret = self.random.choice, f"secret{next(self.secrets)}x"
        free = [name for name in IDS if name not in self.tenant.records]
        subject = caller.subject if caller.subject != "operator" and self.chance(0.85) else None
        marks = {DEDUPE_KEY: (0.12, choice("ab")), PRIORITY: (0.15, choice([1, 2])), "crm:note": (0.5, secret)}
        marks |= {TIER: (0.25, "short_term"), ALWAYS_PROMOTE: (0.2, True)}
        # So that no number of recalls earns a promotion.
        marks[IMPORTANCE] = (FOREVER, 0)
        memory = {
            "memory_id": choice(free if free and self.chance(0.7) else IDS),
            "subject": subject_of(subject or choice(["ana", "bo", "scribe"])),
            "scope": choice(["user", "user", "org"]),
            "type": "semantic_fact",
            "source": {"kind": "chat", "ref": "chat-1"},
            "created_at": self.some_time(0, 0, 0, -2, -50, 50),
            "content": without_empty(
                {"statement": choice(WORDS), "fact_key": choice([None, None, "home", "home", "job"])}
            ),
            "evidence": [{"kind": "chat_message", "ref": "turn-1", "excerpt": secret}],
            "extensions": {key: value for key, (odds, value) in marks.items() if self.chance(odds * self.taste[key])},
        }
        memory |= self.some_fields()
        if (old := self.tenant.records.get(memory["memory_id"])) and self.chance(0.7):
            memory["subject"] = old.memory["subject"]
        return without_empty(memory)

    def some_write(self, caller):
        strategy = self.random.choice(["create"] * 5 + list(RESOLUTIONS))
        return {"memory": self.some_memory(caller), "merge_hint": {"strategy": strategy}}

    def end_as_someone(self, verb, memory_id):
        caller = self.some_caller(memory_id)
        call = self.call(caller, verb, {"memory_id": memory_id})
        ties = {(memory_id, subject) for subject in caller.subjects}
        own = [each for each in self.reviews[self.name].values() if each.proposed and each.ties & ties]
        if verb == "purge" and memory_id not in self.tenant.records and own:
            assert call.status == 200, call
            self.drop_reviews(own.__contains__)
        else:
            self.expect(call, lambda rules: rules.end(verb, memory_id), lambda _: memory_id)
