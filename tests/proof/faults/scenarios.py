"""A small store, and the requests that are made to fail in it."""

from dataclasses import dataclass

from ...erasure.helpers import PERSON, submit
from ...support.agents import user

REQUEST = "the-request"
# In every version of `source`, and in what is derived from it.
SOURCE_TEXT = "zymurgit"
# In all of the person's memories.
HER_TEXT = "quokkaphil"
# In a restricted memory of theirs.
SEALED_TEXT = "xebecmast"


@dataclass(frozen=True)
class Scenario:
    route: str
    payload: dict
    outcome: dict
    """The state and version of each memory that it changes. None for one that it purges."""
    is_for_admin: bool = False
    gone: tuple = ()
    """What no file may hold afterwards."""
    commits_each_memory: bool = False

    def send(self, gateway, review_id):
        caller = gateway.admin() if self.is_for_admin else gateway.agent(PERSON)
        approving = {"review_id": review_id} if self.route == "ext/review/approve" else {}
        return caller.call(self.route, REQUEST, **self.payload, **approving)


def _memory(memory_id, text, **fields):
    return {
        "memory_id": memory_id,
        "subject": user(PERSON),
        "scope": "user",
        "type": "semantic_fact",
        "source": {"kind": "chat", "ref": "chat-1"},
        "created_at": "2030-01-01T00:00:00Z",
        "content": {"statement": f"note {HER_TEXT} {text}"},
        **fields,
    }


def _short_term(memory_id, text, importance):
    return _memory(memory_id, text, extensions={"memwarden:tier": "short_term", "memwarden:importance": importance})


def seed(gateway):
    """Returns the id of a review that is pending."""
    her, bo = gateway.agent(PERSON), gateway.agent("bo")
    her.write_many([_memory("source", f"{SOURCE_TEXT} one"), _memory("plain", "tea"), _memory("other", "coffee")])
    assert her.patch("source", content={"statement": f"note {HER_TEXT} {SOURCE_TEXT} two"}).status == 200
    her.write_many([_memory("summary", f"{SOURCE_TEXT} in short", derived_from=["source"])])
    her.write_many([_short_term("worthy", "walrus", 1), _short_term("twin", "coffee", 0)])
    her.write_many([_memory("slotted", "Porto", extensions={"memwarden:conflict_key": "home"})])
    her.write_many([_memory("sealed", SEALED_TEXT, sensitivity="restricted")])
    assert bo.write("note of Bo's", memory_id="bystander").status == 200
    assert gateway.agent(PERSON, tenant="globex").write("note elsewhere", memory_id="source").status == 200
    return submit(her, _memory("held", "awaiting review"))


_CANDIDATE = {
    "candidate_kind": "assertion",
    "subject": user(PERSON),
    "scope": "user",
    "proposed_type": "semantic_fact",
    "statement": "note that is new",
    "source": {"kind": "chat", "ref": "chat-1"},
}
_IMPORT = {
    "memories": [_memory("first", "imported"), _memory("plain", "green tea"), _memory("second", "imported too")],
    "merge_hint": {"strategy": "upsert"},
}
_IMPORTED = {"first": ("active", 1), "second": ("active", 1), "plain": ("active", 2)}

SCENARIOS = {
    "write": Scenario("write", {"candidate": _CANDIDATE}, {"new": ("active", 1)}),
    "correction": Scenario(
        "write",
        {"memory": _memory("moved", "Oslo"), "merge_hint": {"strategy": "create", "conflict_key": "home"}},
        {"moved": ("active", 1), "slotted": ("expired", 1)},
    ),
    "update": Scenario(
        "update", {"memory_id": "plain", "patch": {"content": {"statement": "note anew"}}}, {"plain": ("active", 2)}
    ),
    "revoke": Scenario("revoke", {"memory_id": "plain"}, {"plain": ("revoked", 1)}),
    "approval": Scenario("ext/review/approve", {}, {"held": ("active", 1)}, is_for_admin=True),
    "import": Scenario("import", _IMPORT, _IMPORTED),
    "queued import": Scenario("import", {**_IMPORT, "execution_mode": "async"}, _IMPORTED),
    "purge": Scenario("purge", {"memory_id": "source"}, {"source": None, "summary": None}, gone=(SOURCE_TEXT,)),
    "erasure": Scenario(
        "ext/subject/erase",
        {"subject": user(PERSON)},
        dict.fromkeys(["source", "plain", "other", "summary", "worthy", "twin", "slotted", "sealed"]),
        is_for_admin=True,
        gone=(HER_TEXT,),
    ),
    "merge": Scenario(
        "ext/merge",
        {"canonical_id": "plain", "duplicate_ids": ["other"], "strategy": "merge_content"},
        {"plain": ("active", 2), "other": ("deleted", 1)},
    ),
    "consolidation": Scenario(
        "ext/consolidate", {}, {"worthy": ("active", 2), "twin": ("deleted", 1)}, commits_each_memory=True
    ),
}
