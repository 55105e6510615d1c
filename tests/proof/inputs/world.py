"""A tenant of its own, with things in it for requests to name."""

from uuid import uuid4

from ...support.agents import user

ANA = user("ana")
THEN, LATER = "2029-01-01T00:00:00Z", "2031-01-01T00:00:00Z"
MACHINE = {
    "name": "door",
    "initial": "shut",
    "states": ["shut", "open"],
    "transitions": [
        {"trigger": "push", "source": "*", "dest": "open", "conditions": ["is_unlocked"]},
        {"trigger": "pull", "source": "open", "dest": "shut"},
    ],
}


REAL = "<real>"
"""Stands for what `World.real` gives for the field."""


class World:
    def __init__(self, gateway, memory_id="tea-0"):
        self.gateway, self.memory_id = gateway, memory_id
        self.admin = admin = gateway.admin("ana", tenant=f"t{uuid4().hex}", session_id="run")
        memories = [admin.memory(f"Ana drank tea {number}", memory_id=f"tea-{number}") for number in range(3)]
        admin.write_many(
            [*memories, admin.memory("door", memory_id="door", type="procedural_rule", content={"fsm": MACHINE})]
        )
        assert admin.patch("tea-0", confidence=0.5).status == 200

    def filled(self, node, field=None):
        if isinstance(node, dict):
            return {name: self.filled(value, name) for name, value in node.items()}
        return self.real(field) if node == REAL else node

    def real(self, field):
        """Something that exists, for a field that names one. Only a memory is there before it is asked for."""
        admin = self.admin
        match field:
            case "memory_id" | "target_memory_id" | "canonical_id":
                return self.memory_id
            case "trigger" | "triggers":
                return "push" if field == "trigger" else ["push"]
            case "payload":
                return {"memory_id": "tea-0"}
            case "path":
                return ["memory", "confidence"]
            case "memory_ids" | "duplicate_ids" | "derived_from":
                return ["tea-1"]
            case "subject" | "acting_for_subject":
                return ANA
            case "key_id":
                return admin.call("ext/keys/create", role="agent").data["key"]["key_id"]
            case "review_id":
                held = {"operation": "update", "payload": {"memory_id": "tea-0", "patch": {"confidence": 0.1}}}
                agent = self.gateway.agent("ana", tenant=admin.context["tenant_id"])
                return find(agent.call("ext/review/submit", **held).data, field)
            case "hold_id":
                return admin.call("ext/hold/place", memory_id="tea-2", reason="Case 17").data[field]
            case "recovery_id":
                admin.write("Ana drank ink", source=(source := {"kind": "tool", "ref": uuid4().hex}))
                return find(admin.call("ext/recover", selector={"source": source}, apply=True).data, field)
            case "task_id":
                return find(admin.call("export", execution_mode="async").data, field)
            case "version" | "expected_version":
                return (
                    1
                    if field == "version"
                    else admin.call("ext/find", memory_ids=["tea-0"]).data["results"][0]["version"]
                )
        return None


def find(node, field):
    children = node.values() if isinstance(node, dict) else ()
    found = node.get(field) if isinstance(node, dict) else None
    return found or next(filter(None, (find(child, field) for child in children)), None)
