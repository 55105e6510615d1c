"""Writes, merge hints and patches: spec/writing.md."""

from ..world import DEDUPE_KEY, LABELS, PINNED, PRIORITY, SECOND, TIER, without_empty
from .request import refuse_if
from .saving import Saving

RESOLUTIONS = {"upsert": "replaced", "replace": "replaced", "merge": "merged", "dedupe": "deduped"}
RESOLUTIONS["reinforce"] = "reinforced"


def united(had, more, but=None):
    return had + [each for each in more if each not in had and each != but]


class Writing(Saving):
    def with_same_id(self, memory_id):
        if old := self.records.get(memory_id):
            refuse_if(not self.caller.reaches(old), 403)
            refuse_if(not self.caller.finds(old), 409)
        return old

    def repeated_by(self, new, strategy):
        alike = [
            old
            for old in self.newest_first()
            if old.kin == new.kin and self.caller.finds(old) and self.state(old) == "active"
            if self.now < old.end or old.end == new.end
        ]
        by_key = [old for old in alike if new.mark(DEDUPE_KEY) and old.mark(DEDUPE_KEY) == new.mark(DEDUPE_KEY)]
        by_words = [
            old
            for old in alike
            if strategy != "create" and old.statement.split() == new.statement.split()
            if not (old.slot and new.slot and old.slot != new.slot)
            if not (new.retention and old.session != new.session)
            if max(old.start, self.now) == max(new.start, self.now)
        ]
        return next(iter(by_key + by_words), None)

    def write(self, memory, strategy):
        """Returns the memory that is kept, and the resolution."""
        new = self.described(memory)
        refuse_if(not self.caller.changes(new), 403)
        old = self.with_same_id(new.id) or self.repeated_by(new, strategy)
        if old is None:
            saved = self.save(new)
            return saved, "superseded" if saved.superseded_by or saved.end != new.end else "created"
        refuse_if(self.state(old) != "active" or strategy == "create" or old.subject != new.subject, 409)
        refuse_if(strategy not in ("dedupe", "reinforce") and new.mark(PRIORITY, 0) < old.mark(PRIORITY, 0), 409)
        memory = self.combined(old, new, strategy)
        if memory == old.memory:
            return old, RESOLUTIONS[strategy]
        return self.save(self.next_version(old, memory), old), RESOLUTIONS[strategy]

    def combined(self, old, new, strategy):
        was, given = old.memory, new.memory
        support = {
            name: united(was.get(name, []), given.get(name, []), old.id) for name in ("evidence", "derived_from")
        }
        if strategy in ("upsert", "replace"):
            memory = dict(given)
        elif strategy == "merge":
            deep = {name: was.get(name, {}) | given.get(name, {}) for name in ("content", "extensions")}
            memory = was | given | deep | support | {"created_at": was["created_at"]}
            if "ttl_seconds" in given:
                memory["ttl_seconds"] = max(0, int(new.lapses_at - old.created_at) // SECOND)
        else:
            memory = was | support
        keys = (DEDUPE_KEY, PRIORITY, PINNED)
        kept = {key: side.mark(key) for side in (new, old) for key in keys if side.mark(key) is not None}
        extensions = kept | memory.get("extensions", {})
        if extensions.get(TIER) == "short_term" and {old.mark(TIER), new.mark(TIER)} != {"short_term"}:
            extensions[TIER] = "long_term"
        if strategy == "reinforce" and memory["evidence"] != was.get("evidence", []):
            extensions["memwarden:reinforcement"] = old.mark("memwarden:reinforcement", 0) + 1
            if "confidence" in memory:
                memory["confidence"] = round(1 - (1 - memory["confidence"]) * 0.9, 6)
        label = max(old.label, new.label, key=LABELS.index)
        if label != memory.get("sensitivity", "internal"):
            memory["sensitivity"] = label
        return without_empty(memory | {"memory_id": old.id, "extensions": extensions})

    def open_to_update(self, memory_id):
        old = self.get(memory_id)
        refuse_if(not self.caller.changes(old), 403)
        refuse_if(self.state(old) != "active", 409)
        return old

    def update(self, memory_id, patch):
        old = self.open_to_update(memory_id)
        refuse_if(patch.get("subject", old.memory["subject"]) != old.memory["subject"], 403)
        deep = {name: old.memory.get(name, {}) | patch.get(name, {}) for name in ("content", "extensions")}
        return self.save(self.next_version(old, old.memory | patch | deep), old)
