from ..support.servers import eventually

UPSERT = {"strategy": "upsert"}


def ids(memories):
    return [memory["memory_id"] for memory in memories]


def states(memories):
    return [(memory["memory_id"], memory["backend_ref"]["mgp_state"]) for memory in memories]


def statements(memories):
    return [memory["content"]["statement"] for memory in memories]


def by_id(memories):
    """Without the one field that rightly differs between two stores."""
    return {m["memory_id"]: {**m, "backend_ref": {**m["backend_ref"], "adapter": None}} for m in memories}


def start_task(caller, operation, request_id=None, **payload):
    reply = caller.call(operation, request_id, execution_mode="async", **payload)
    assert reply.status == 202, reply.body
    return reply.data["task"]["task_id"]


def outcome(caller, task_id, seconds=60):
    def finished():
        task = caller.task("get", task_id).data["task"]
        return task["status"] not in ("pending", "running") and task

    return eventually(finished, seconds)
