"""Stores something of every kind, and returns the questions whose answers show that it is all there."""

from ...support.agents import user
from ...support.servers import eventually
from .asking import ask

MACHINE = {
    "name": "refund",
    "initial": "open",
    "states": ["open", "paid"],
    "transitions": [{"trigger": "pay", "source": "open", "dest": "paid"}],
}
AMP_SCOPE = {"agent_id": "assistant", "user_id": "di"}


def fill(gateway):
    """The audit log is asked for first, since each question adds to it."""
    questions = [*_memories(gateway), *_governance(gateway), *_dialects(gateway)]
    eventually(lambda: not gateway.sql("SELECT * FROM owed") and not gateway.files_holding("erasedword"))
    return [_question(gateway.admin(), "ext/audit/tail", limit=1000, in_full=True), *questions]


def _question(caller, operation, request_id=None, **payload):
    body = caller.envelope(operation, payload, request_id)
    return {"path": f"/mgp/{operation}", "body": body, "key": caller.headers.get("X-MGP-API-Key")}


def _memories(gateway):
    ana, admin = gateway.agent(session_id="s1"), gateway.admin()
    written = {
        "tea": ("Ana likes green tea, 花生 and 🥜", {"extensions": {"shop:shelf": [1, 2.5, None]}}),
        "habit": ("Ana rows daily", {"derived_from": ["tea"]}),
        "pay": ("Ana earns well", {"sensitivity": "confidential"}),
        "health": ("Ana has asthma", {"sensitivity": "restricted"}),
        "office": ("The office shuts early", {"scope": "org"}),
        "brief": ("Ana is boarding", {"ttl_seconds": 60}),
        "refund": ("How to refund", {"type": "procedural_rule", "content": {"fsm": MACHINE}}),
        "twin": ("Ana sails", {}),
        "double": ("Ana sails often", {}),
        **{operation: (f"Ana will {operation} it", {}) for operation in ("expire", "revoke", "delete", "purge")},
    }
    for memory_id, (statement, fields) in written.items():
        assert ana.write(statement, memory_id=memory_id, **fields).status == 200
    retried = _question(ana, "write", "retried", candidate=ana.candidate("Ana keeps bees"))
    assert ask(gateway, retried)["status"] == 200
    assert gateway.agent(tenant="globex").write("Another Ana likes coffee", memory_id="tea").status == 200
    _, cursor = ana.synced()
    gateway.clock.advance(120)
    changes = [
        ana.patch("habit", content={"statement": "Ana rows weekly"}),
        ana.call("ext/pin", memory_id="tea", is_pinned=True),
        ana.call("ext/procedure/step", memory_id="refund", trigger="pay"),
        ana.call("ext/merge", canonical_id="twin", duplicate_ids=["double"]),
        ana.call("search", query="green"),
        *(ana.end(operation, operation) for operation in ("expire", "revoke", "delete", "purge")),
    ]
    assert [change.status for change in changes] == [200] * len(changes), [change.body for change in changes]
    task_id = ana.call("export", execution_mode="async").data["task"]["task_id"]
    eventually(lambda: ana.task("get", task_id).data["task"]["status"] == "completed")
    return [
        _question(admin, "ext/find", across="tenant", states=["active", "expired", "revoked", "deleted"], limit=100),
        _question(admin, "export", include_inactive=True),
        _question(gateway.agent(tenant="globex"), "export"),
        _question(ana, "sync", cursor=cursor, include_inactive=True),
        *(_question(ana, "get", memory_id=memory_id) for memory_id in written),
        *(_question(ana, operation, memory_id="habit") for operation in ("ext/history", "ext/lineage")),
        _question(ana, "ext/lineage", memory_id="twin"),
        _question(ana, "ext/procedure/replay", memory_id="refund", triggers=["pay"]),
        _question(ana, "search", query="花生"),
        _question(ana, "write", memory=ana.memory("From what is gone", derived_from=["purge"])),
        {"path": "/mgp/tasks/get", "body": {"request_id": "poll", "task_id": task_id}},
        retried,
    ]


def _governance(gateway):
    bo, admin = gateway.agent("bo"), gateway.admin()
    bos_key = gateway.agent("bo", key=gateway.key("agent", subject="bo"))
    revoked = admin.call("ext/keys/create", role="auditor").data
    assert admin.call("ext/keys/revoke", key_id=revoked["key"]["key_id"]).status == 200
    held = bo.call("ext/review/submit", operation="write", payload={"memory": bo.memory("Bo likes quinces")}).data
    assert bo.write("Bo signed the lease", memory_id="lease").status == 200
    assert admin.call("ext/hold/place", memory_id="lease", reason="Case 17").status == 200
    assert gateway.agent("bo", name="rogue").write("Bo owes a ransom").status == 200
    recovery = admin.call("ext/recover", selector={"writer": "rogue"}, apply=True).data
    assert gateway.agent("cy").write("Cy said erasedword").status == 200
    assert admin.call("ext/subject/erase", subject=user("cy")).status == 200
    return [
        *(_question(admin, f"ext/{kind}/list") for kind in ("keys", "hold", "review", "recover")),
        _question(admin, "ext/audit/key"),
        _question(bos_key, "get", memory_id="lease"),
        _question(gateway.agent("bo", key=revoked["secret"]), "get", memory_id="lease"),
        _question(bo, "purge", memory_id="lease"),
        _question(admin, "ext/review/get", review_id=held["review_id"]),
        _question(admin, "ext/review/approve", review_id=held["review_id"]),
        _question(admin, "ext/recover/undo", recovery_id=recovery["recovery_id"]),
        _question(bo, "export"),
    ]


def _dialects(gateway):
    def tool(tool_set, name, named, **arguments):
        named = {"tenant": tool_set, "agent": "assistant", **named}
        return {"tool_set": tool_set, "tool": name, "arguments": arguments, "named": named}

    di, shop = {"subject": "di"}, {"subject": "di", "project": "shop"}
    for writing in (
        tool("amp", "amp.encode", {}, content="Di climbs", scope=AMP_SCOPE, metadata={"grade": 6}, force=True),
        tool("memorywire", "remember", {}, content="Di skis", user_id="di", confidence=0.5),
        tool("amp-memory", "add_memory", di, content="Di dives", metadata='{"depth": 30}'),
        tool("amp-memory", "consolidate_memories", di),
        tool("amp-memory", "add_memory", di, content="Di has not settled this one"),
        tool("ai-memory", "amp_write", shop, type="gotcha", msg="Tills jam", detail="When it rains", tags=["till"]),
    ):
        ask(gateway, writing)
    return [
        tool("amp", "amp.recall", {}, query="climbs", scope=AMP_SCOPE),
        tool("memorywire", "recall", {}, query="skis"),
        tool("amp-memory", "search_memory", di, query="dives"),
        tool("amp-memory", "consolidate_memories", di),
        tool("ai-memory", "amp_search", shop, query="tills"),
    ]
