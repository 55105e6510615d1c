"""Reinstatement and rollback: spec/history.md."""

from dataclasses import replace

from .request import refuse_if
from .saving import Saving


class Restoring(Saving):
    def reinstate(self, memory_id, clear_ttl, supersede):
        refuse_if(not self.caller.is_privileged, 403)
        old = self.existing(memory_id)
        new = revived = replace(old, state="active", superseded_by=None)
        if clear_ttl and "ttl_seconds" in old.memory:
            new = self.next_version(revived, old.memory | {"ttl_seconds": None})
        refuse_if(self.state(new) != "active", 409)
        for rival in self.rivals(new):
            refuse_if(not supersede, 409)
            self.put(rival, state="expired", superseded_by=new.id)
        return self.put(new) if new != old else old

    def rollback(self, memory_id, version):
        refuse_if(not self.caller.is_privileged, 403, 404)
        old = self.existing(memory_id)
        refuse_if(self.state(old) != "active", 409)
        refuse_if(version > len(old.versions), 404)
        if version < len(old.versions):
            wanted = old.versions[version - 1]
            new = replace(self.next_version(old, old.memory), session=wanted.session)
            new = replace(new, memory=wanted.memory | {"updated_at": new.memory["updated_at"]})
            refuse_if(self.state(new) != "active", 409)
            self.save(new, old)
