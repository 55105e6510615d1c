"""Exports, imports and replicas."""

from dataclasses import replace

from ..checks.reader import Reader
from ..checks.views import bare
from ..rules.request import refuse_if
from .choices import Choices, step


class Transfer(Choices):
    @step(2)
    def export(self):
        self.keep_an_export(self.some_caller())

    def keep_an_export(self, caller):
        memories = Reader(self.driver, self.tenant, caller).export(caller.is_privileged, 100)
        self.exports += [(memory, self.tenant.records[memory["memory_id"]]) for memory in memories]

    @step(7)
    def load_an_export(self):
        """Into either tenant, however old the export is."""
        if not self.exports:
            return
        places = range(len(self.exports))
        overtaken = [place for place in places if self.has_ended_since(self.exports[place][1])]
        places, count = (overtaken, 1) if overtaken and self.chance(0.6) else (places, 2)
        place = self.random.choice(places)
        chosen = {each[0]["memory_id"]: each for each in self.exports[place : place + count]}.values()
        memories = [each | {"backend_ref": each["backend_ref"] | {"tenant_id": self.name}} for each, _ in chosen]
        caller = self.some_caller(is_wanted=lambda caller: caller.subject in ("operator", memories[0]["subject"]["id"]))
        call = self.call(caller, "import", {"memories": memories})

        def operation(rules):
            refuse_if(any(bare(memory) != record.view("raw") for memory, record in chosen), 400)
            rules.load(
                [(replace(record, state=e["backend_ref"]["mgp_state"]), e["backend_ref"]) for e, record in chosen]
            )

        self.expect(call, operation)

    def has_ended_since(self, exported):
        stored = self.tenant.records.get(exported.id)
        return stored and stored.memory == exported.memory and stored.state != exported.state

    @step(2)
    def replicate(self):
        self.replicas[self.name].check(self.driver, self.tenant, self.random.choice([1, 3, 100]))
