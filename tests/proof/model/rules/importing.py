"""Imports: spec/transfer.md."""

from dataclasses import replace

from ..world import STATES, instant
from .request import refuse_if
from .writing import Writing


class Importing(Writing):
    def load(self, exported):
        """An import without a hint. `exported` has a record and its `backend_ref` for each whole memory."""
        new_links = []
        for given, marks in exported:
            is_restored = self.caller.is_privileged and "memwarden:creator" in marks
            unseen = marks.get("memwarden:unseen_sources", []) if is_restored else None
            if is_restored:
                new = replace(given, stored_at=self.now, earlier=())
            else:
                new = replace(self.described(given.memory), state=given.state, superseded_by=given.superseded_by)
            refuse_if(not self.caller.changes(new), 403)
            if old := self.with_same_id(new.id):
                is_same = new.memory | {"updated_at": None} == old.memory | {"updated_at": None}
                is_later = "updated_at" in new.memory and instant(new.memory["updated_at"]) > old.updated_at
                refuse_if(not is_same or is_later, 409)
                for source in set(new.sources) - {new.id} if is_restored else ():
                    self.tenant.links[new.id, source] = source not in unseen or self.tenant.links.get((new.id, source))
                if STATES.index(new.state) > STATES.index(self.state(old)):
                    self.may_end(old)
                    self.put(old, state=new.state, superseded_by=new.superseded_by or old.superseded_by)
            else:
                self.put(self.settled(new, is_new=True))
                new_links += [(new.id, source, unseen) for source in new.sources if source != new.id]
            refuse_if(self.needs_review, 409)
        for derived, source, unseen in new_links:
            refuse_if(source not in self.records and self.was_purged(source), 409)
            self.link(derived, source)
            if unseen is not None:
                self.tenant.links[derived, source] = source not in unseen
