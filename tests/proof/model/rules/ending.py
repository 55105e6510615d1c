"""Transitions, purges and erasure: spec/lifecycle.md and spec/erasure.md."""

from ..world import STATES
from .request import Request, refuse_if

ENDINGS = {"expire": "expired", "revoke": "revoked", "delete": "deleted"}


class Ending(Request):
    def end(self, verb, memory_id):
        if verb == "purge":
            return self.purge(memory_id)
        self.may_end(old := self.existing(memory_id))
        refuse_if(STATES.index(ENDINGS[verb]) < STATES.index(old.state), 409)
        if ENDINGS[verb] != old.state:
            self.put(old, state=ENDINGS[verb])
        return None

    def purge(self, memory_id):
        if memory_id in self.records or not self.was_purged(memory_id):
            self.may_end(root := self.existing(memory_id))
            self.destroy([root], lambda derived: self.caller.changes(derived) and not self.is_guarded(derived))

    def erase(self, subject):
        """Returns the other subjects' memories that go too."""
        refuse_if(self.caller.role != "admin" or not (self.caller.is_privileged or self.caller.subject == subject), 403)
        refuse_if(subject in self.tenant.legal_holds.values(), 409)
        self.destroy([each for each in self.records.values() if each.subject == subject], lambda _: True)
        return {each.id for each in self.purged.values() if each.subject != subject}

    def destroy(self, doomed, goes_if_only_citing):
        for source in doomed:
            for (name, cited), is_seen in self.tenant.links.items():
                derived = self.records[name]
                if cited == source.id and derived not in doomed and (is_seen or goes_if_only_citing(derived)):
                    doomed.append(derived)
        refuse_if(any({each.id, each.subject} & set(self.tenant.legal_holds.values()) for each in doomed), 409)
        for each in doomed:
            self.purged[each.id] = self.records.pop(each.id)
            self.touched.add(each.id)
            self.tenant.graves.add((each.id, each.home))
        self.tenant.links = {ends: seen for ends, seen in self.tenant.links.items() if not self.purged.keys() & ends}
