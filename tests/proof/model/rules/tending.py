"""Pins, merges, expiry by rule and consolidation: spec/tending.md."""

from contextlib import suppress

from ..world import ALWAYS_PROMOTE, LABELS, PINNED, SECOND, TIER
from .ending import Ending
from .request import Refused, refuse_if
from .writing import Writing, united

_CONSOLIDATE_WAIT = 120 * SECOND


class Tending(Writing, Ending):
    def pin(self, memory_id, is_pinned):
        if self.open_to_update(memory_id).mark(PINNED, False) != is_pinned:
            self.update(memory_id, {"extensions": {PINNED: is_pinned}})

    def merge(self, ids, strategy):
        """Returns the survivor's id."""
        records = []
        for memory_id in ids:
            records.append(self.get(memory_id))
            refuse_if(self.state(records[-1]) != "active", 409)
        old = records[0]
        if strategy == "keep_highest_confidence":
            old = min(records, key=lambda each: (-each.confidence, each.created_at, self.age_order(each)))
        losers = [each for each in records if each is not old]
        refuse_if(not self.caller.changes(old), 403)
        for loser in losers:
            refuse_if(loser.subject != old.subject or (old.is_shared and not loser.is_shared), 409)
            self.may_end(loser)
            refuse_if(self.needs_review, 409)
            self.put(loser, state="deleted", superseded_by=old.id)
        label = max((each.label for each in records), key=LABELS.index)
        marks = {PINNED: True} if any(each.mark(PINNED) for each in records) else {}
        if old.mark(TIER) == "short_term" and any(each.mark(TIER) != "short_term" for each in losers):
            marks[TIER] = "long_term"
        memory = old.memory | ({} if label == old.label else {"sensitivity": label})
        memory["extensions"] = memory["extensions"] | marks
        if strategy == "merge_content":
            memory["content"] = memory["content"] | {
                "statement": "\n".join(dict.fromkeys(each.statement for each in records))
            }
            for loser in losers:
                memory["evidence"] = united(memory.get("evidence", []), loser.memory.get("evidence", []))
                memory["derived_from"] = united(memory.get("derived_from", []), [loser.id])
                self.link(old.id, loser.id)
            memory["confidence"] = max((e.confidence for e in records if "confidence" in e.memory), default=None)
        else:
            for loser in losers:
                if (loser.kin, loser.statement.split()) == (old.kin, old.statement.split()):
                    self.link(loser.id, old.id)
        if strategy == "merge_content" or memory != old.memory:
            self.save(self.next_version(old, memory), old)
        refuse_if(strategy == "merge_content" and any(e.session not in (None, old.session) for e in losers), 409)
        return old.id

    def age_order(self, record):
        return list(self.records).index(record.id)

    def in_bulk(self, across):
        return [each for each in self.selected(across) if each.holds_at(self.now) and not each.mark(PINNED)]

    def may_change_in_bulk(self, record):
        return self.caller.changes(record) or not self.caller.reaches(record)

    def expire_matching(self, across, confidence_below, dry_run):
        due = [
            each
            for each in self.in_bulk(across)
            if each.memory.get("confidence", 1) < confidence_below
            if self.may_change_in_bulk(each) and not self.is_guarded(each)
        ]
        for each in [] if dry_run else due:
            self.put(each, state="expired")
        return [each.id for each in due]

    def consolidate(self, outcomes):
        """Judges the gateway's outcomes, since it settles side by side, and so in no fixed order."""
        due = {each.id: each for each in self.in_bulk(None) if each.mark(TIER) == "short_term"}
        for memory_id in outcomes["promoted"]:
            old = due.pop(memory_id)
            assert old.mark(ALWAYS_PROMOTE)
            self.update(memory_id, {"extensions": {TIER: "long_term"}})
        for memory_id in outcomes["expired"]:
            self.may_end(old := due.pop(memory_id))
            assert not old.mark(ALWAYS_PROMOTE) and self.now - old.stored_at > _CONSOLIDATE_WAIT
            self.put(old, state="expired")
        for memory_id, keeper_id in outcomes["merged"].items():
            self.may_end(old := due.pop(memory_id))
            keeper = self.records[keeper_id]
            assert keeper.holds_at(self.now) and keeper.lasts_until >= old.lasts_until
            assert len({(e.kin, e.label, e.retention, e.session, e.statement, e.slot) for e in (old, keeper)}) == 1
            self.put(old, state="deleted", superseded_by=keeper_id)
            self.link(memory_id, keeper_id)
        for left in due.values():
            is_due = left.mark(ALWAYS_PROMOTE) or self.now - left.stored_at > _CONSOLIDATE_WAIT
            assert not is_due or not self.caller.changes(left) or self.is_guarded(left) or self.rivals(left)

    def purge_withdrawn(self, across, memory_id):
        """Returns what was purged. Any other refusal than the selection's leaves the memory alone."""
        for each in self.selected(across):
            is_raw = self.caller.mode(each, "active", "ext/purge/withdrawn") == "raw"
            if each.id == memory_id and each.state in ("revoked", "deleted") and is_raw and not self.is_guarded(each):
                with suppress(Refused):
                    self.purge(memory_id)
        return [memory_id] if self.purged else []
