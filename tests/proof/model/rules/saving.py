"""A new version, and the conflicts that it settles: spec/writing.md."""

from dataclasses import replace

from ..world import FOREVER, LABELS, PRIORITY, SECOND, Record, time_text, without_empty
from .request import Request, refuse_if


class Saving(Request):
    def described(self, memory, old=None):
        refuse_if(memory.get("valid_to", "9") < memory.get("valid_from", "0"), 400)
        session = self.caller.session if memory.get("retention_policy") == "session_bound" else None
        if old and old.retention == memory.get("retention_policy"):
            session = old.session
        refuse_if(memory.get("retention_policy") == "session_bound" and not session, 400)
        if old is None:
            return Record(memory, self.caller.agent, session, self.now)
        return replace(old, memory=memory, session=session, stored_at=self.now, earlier=old.versions)

    def next_version(self, old, memory):
        moment = old.updated_at + 1 if self.now <= old.updated_at < self.now + SECOND else self.now
        return self.described(without_empty(memory) | {"updated_at": time_text(moment)}, old)

    def save(self, new, old=None):
        sources = [each for each in new.sources if each != new.id and not (old and each in old.sources)]
        if old:
            refuse_if(not self.caller.changes(old), 403)
            refuse_if(LABELS.index(new.label) < LABELS.index(old.label) and not self.may_lower, 403)
            is_delayed = new.start > max(old.start, self.now)
            is_shortened = new.retention != old.retention or new.lasts_until < old.lasts_until or is_delayed
            self.needs_review |= self.is_guarded(old) and (is_shortened or bool(sources))
        refuse_if(not self.caller.changes(new), 403)
        new = self.put(self.settled(new, is_new=old is None))
        for source in sources:
            refuse_if(source not in self.records and self.was_purged(source), 409)
            self.link(new.id, source)
        return new

    @property
    def may_lower(self):
        return self.caller.role != "agent"

    def rivals(self, record):
        if not record.slot or self.state(record) != "active":
            return []
        place = (record.subject, record.home, record.slot, record.session)
        return [
            other
            for other in self.newest_first()
            if other.id != record.id
            and (other.subject, other.home, other.slot, other.session) == place
            and other.statement.split() != record.statement.split()
            and self.state(other) == "active"
            and max(record.start, other.start, self.now) < min(record.end, other.end)
        ]

    def strength(self, record):
        first = {"source_priority": record.mark(PRIORITY, 0), "confidence_weighted": record.confidence}
        return first.get(self.conflict_mode, 0), min(record.updated_at, record.stored_at) // SECOND

    def settled(self, new, is_new):
        rivals = self.rivals(new)
        if self.conflict_mode == "coexist_with_validity_window":
            refuse_if(any(rival.start >= new.start or rival.end != FOREVER for rival in rivals), 409)
        elif self.conflict_mode == "manual_review_required":
            self.needs_review |= bool(rivals)
        elif winners := [rival for rival in rivals if self.strength(rival) > self.strength(new)]:
            refuse_if(not is_new, 409)
            begun = [winner for winner in winners if winner.start <= max(self.now, new.start)]
            if begun:
                return replace(new, state="expired", superseded_by=max(begun, key=self.strength).id)
            new = replace(new, memory=new.memory | {"valid_to": time_text(min(each.start for each in winners))})
            rivals = self.rivals(new)
        for rival in rivals:
            refuse_if(not self.caller.changes(rival), 409)
            self.needs_review |= self.is_guarded(rival)
            is_coexisting = self.conflict_mode == "coexist_with_validity_window"
            if is_coexisting or new.start > max(self.now, rival.start):
                self.put(self.next_version(rival, rival.memory | {"valid_to": time_text(new.start)}))
            else:
                self.put(rival, state="expired", superseded_by=new.id)
        return new
