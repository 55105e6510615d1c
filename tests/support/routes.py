"""A payload for any route, made from the route's own example."""

from memwarden.protocol._endpoints import ENDPOINTS, TASK_ENDPOINTS

ROUTES = (*ENDPOINTS, *TASK_ENDPOINTS)
_MACHINE = {
    "name": "walk",
    "initial": "idle",
    "states": ["idle", "busy"],
    "transitions": [{"trigger": "start", "source": "*", "dest": "busy"}],
}


def payload_for(endpoint, owner, admin):
    """Each thing that it names is made for it, and is `owner`'s. So it is valid, and a route may use it up."""

    def memory():
        return owner.memory(f"walrus of {owner.subject['id']}")

    def memory_id():
        memory_id = owner.call("write", memory=memory()).id
        if endpoint.name == "ext/rollback":
            owner.patch(memory_id, confidence=0.5)
        if endpoint.name.startswith("ext/procedure/"):
            owner.patch(memory_id, type="procedural_rule", content={"fsm": _MACHINE})
        if endpoint.name == "ext/reinstate":
            owner.end("revoke", memory_id)
        return memory_id

    def selector():
        source = owner.write(source={"kind": "chat", "ref": memory()["memory_id"]}).memory["source"]
        return {"source": source}

    def review_id():
        return owner.call("ext/review/submit", operation="write", payload={"memory": memory()}).data["review_id"]

    makers = {
        "memory": memory,
        "items": lambda: [{"memory": memory()}],
        "memories": lambda: [memory()],
        "query": lambda: "walrus",
        "patch": dict,
        "subject": lambda: owner.subject,
        "memory_id": memory_id,
        "canonical_id": memory_id,
        "duplicate_ids": lambda: [memory_id()],
        "payload": lambda: {"memory_id": memory_id()},
        "selector": selector,
        "review_id": review_id,
        "recovery_id": lambda: admin.call("ext/recover", selector=selector(), apply=True).data["recovery_id"],
        "hold_id": lambda: admin.call("ext/hold/place", memory_id=memory_id(), reason="a case").data["hold_id"],
        "key_id": lambda: admin.call("ext/keys/create", role="agent").data["key"]["key_id"],
        "task_id": lambda: owner.call("export", execution_mode="async").data["task"]["task_id"],
    }
    required = [name for name, field in endpoint.payload.model_fields.items() if field.is_required()]
    usual = {"write": ["memory"], "search": ["query"], "ext/graph/neighbors": ["memory_id"]}
    named = endpoint.example or dict.fromkeys(usual.get(endpoint.name, set(required) - {"request_id"}))
    return {name: makers[name]() if name in makers else value for name, value in named.items()}


def call(caller, endpoint, payload, request_id):
    if endpoint in TASK_ENDPOINTS:
        return caller.task(endpoint.name.removeprefix("tasks/"), request_id=request_id, **payload)
    return caller.call(endpoint.name, request_id, **payload)
