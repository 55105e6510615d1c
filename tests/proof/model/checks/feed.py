"""Sync: what followers and replicas come to know."""

from ..world import STATES, SUPERSEDED_BY, operator, without_empty
from .views import bare, content_in


class Follower:
    """Knows only what the sync feed has told one caller, and must come to know all that the caller can see."""

    def __init__(self, caller):
        self.caller, self._cursor, self._known = caller, None, {}

    def changes(self, driver, limit):
        payload = without_empty({"include_inactive": True, "limit": limit, "cursor": self._cursor})
        calls = driver.pages(self.caller, "sync", payload)
        assert calls[-1].status == 200, calls
        self._cursor = calls[-1].data["cursor"]
        return [call.data["memories"] for call in calls]

    def check(self, driver, tenant, limit):
        for memory in (memory for page in self.changes(driver, limit) for memory in page):
            self._known[memory["memory_id"]] = memory
            if memory["backend_ref"]["mgp_state"] == "purged":
                assert not content_in(self._known.pop(memory["memory_id"]))
                assert memory["subject"]["id"] in {"__purged__", *self.caller.subjects}
        due = {name: each for name, each in tenant.records.items() if self.caller.finds(each)}
        assert self._known.keys() == due.keys(), self.caller
        for name, record in due.items():
            # A lapsing TTL is no change, so the feed may have given the state before it.
            state = self._known[name]["backend_ref"]["mgp_state"]
            assert state in (record.state, record.state_at(driver.now)), (self.caller, name)
            assert bare(self._known[name]) == record.view(self.caller.mode(record, state, "sync")), self.caller


class Replica(Follower):
    """Another tenant, kept by importing the feed as spec/transfer.md says."""

    def __init__(self, tenant_name):
        super().__init__(operator(tenant_name))
        self.keeper = operator(f"{tenant_name}-replica")
        self._states = {}

    def check(self, driver, tenant, limit):
        for page in filter(None, self.changes(driver, limit)):
            memories = [
                each | {"backend_ref": each["backend_ref"] | {"tenant_id": self.keeper.tenant}} for each in page
            ]
            call = driver.call(self.keeper, "import", {"memories": memories, "merge_hint": {"strategy": "upsert"}})
            assert call.status == 200, (call.error, page)
        calls = driver.pages(self.keeper, "export", {"include_inactive": True})
        copies = {memory["memory_id"]: memory for call in calls for memory in call.data["memories"]}
        states = {name: copy["backend_ref"]["mgp_state"] for name, copy in copies.items()}
        due = {name: each.state_at(driver.now) for name, each in tenant.records.items()}
        for name in due.keys() & self._states.keys():
            # A limit that the spec states: reinstated and ended again unseen, it keeps the state that is further on.
            if due[name] != "active" and states.get(name) == self._states[name]:
                due[name] = max(due[name], states[name], key=STATES.index)
        assert states == due, states.items() ^ due.items()
        self._states = states
        for name in (name for name, state in states.items() if state == "active"):
            record, ours = tenant.records[name], copies[name]["backend_ref"]
            assert bare(copies[name]) | {"updated_at": None} == record.view("raw") | {"updated_at": None}
            assert ours.get("memwarden:bound_to") == (record.session and f"session:{record.session}")
            assert SUPERSEDED_BY not in copies[name].get("extensions", {})
