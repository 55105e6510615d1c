"""One request, which works on a copy of the tenant, and what its caller reaches."""

from dataclasses import replace


class Refused(Exception):
    """The request must fail, with one of these statuses, and change nothing."""


def refuse_if(condition, *statuses):
    if condition:
        raise Refused(*statuses)


class Request:
    def __init__(self, tenant, caller, now, conflict_mode):
        self.tenant, self.caller, self.now, self.conflict_mode = tenant.copy(), caller, now, conflict_mode
        self.tenant.changes += 1
        self.records = self.tenant.records
        self.touched, self.purged = set(), {}
        self.needs_review = False

    def put(self, record, **changes):
        self.records[record.id] = replace(record, change=self.tenant.changes, **changes)
        self.touched.add(record.id)
        return self.records[record.id]

    def state(self, record):
        return record.state_at(self.now)

    def existing(self, memory_id):
        # Without a key, another tenant's id is 403.
        refuse_if(memory_id not in self.records, 404, *([403] if self.caller.key is None else []))
        return self.records[memory_id]

    def get(self, memory_id):
        record = self.existing(memory_id)
        refuse_if(not self.caller.reaches(record), 403)
        refuse_if(not self.caller.finds(record), 404)
        return record

    def is_guarded(self, record):
        return record.retention == "manual_review_required" and not self.caller.is_privileged

    def may_end(self, record):
        refuse_if(not self.caller.changes(record), 403)
        self.needs_review |= self.is_guarded(record)

    def was_purged(self, memory_id):
        homes = {home for buried, home in self.tenant.graves if buried == memory_id}
        return bool(homes if self.caller.is_privileged else homes & {"shared", *self.caller.subjects})

    def link(self, derived, source):
        is_seen = source in self.records and self.caller.finds(self.records[source])
        self.tenant.links[derived, source] = is_seen or self.tenant.links.get((derived, source), False)

    def newest_first(self):
        return sorted(self.records.values(), key=lambda each: (each.change, each.id), reverse=True)

    def selected(self, across=None):
        """What a selection without rules means, oldest first."""
        refuse_if(across == "tenant" and not self.caller.is_privileged, 403)
        refuse_if(across == "own_writes" and self.caller.key == "subject", 403)
        found = [each for each in self.records.values() if self.is_selectable(each, across)]
        return sorted(found, key=lambda each: (each.created_at, each.id))

    def is_selectable(self, record, across):
        is_near = record.is_shared or record.subject in self.caller.subjects
        is_added = across == "tenant" or (across == "own_writes" and self.caller.created(record))
        return (is_near or is_added) and self.caller.finds(record, across)
