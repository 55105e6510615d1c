"""For each check, a fault that makes a passing gateway fail it, with replies that still fit the schemas."""

from dataclasses import replace
from uuid import uuid4

import pytest

from memwarden_compliance.checks import CHECKS
from memwarden_gateway.clock import system_clock

from ..support.servers import ThreadGateway
from .faulty_gateway import (
    as_admin,
    caching,
    editing,
    ignoring,
    merging,
    miscoding,
    misreporting,
    on,
    pretending,
    rewriting,
    transport,
)
from .helpers import named, run, with_outcome

one_tenant = merging(r'"compliance-[0-9a-f]{16}"', '"everyone"')
one_user = merging(r"-bo-1\b", "-ana-0")
no_events = editing("audit/query", lambda data: data["events"].clear())
one_page = editing("search export sync audit/query", lambda data: data.pop("next_token", None))
new_request_ids = on("write", lambda call: replace(call, body={**call.body, "request_id": uuid4().hex}).forward())


def purge_only_hides(call):
    call.instead("delete", "delete", **call.payload).forward()
    return call.answer({"memory_id": call.payload["memory_id"], "state": "purged"})


def patch_succeeds_always(call):
    status, body = call.forward()
    return (
        (status, body) if status == 200 else call.instead("get", "read", memory_id=call.payload["memory_id"]).forward()
    )


def write_upserts_always(call):
    return call.instead("write", "write", **{**call.payload, "merge_hint": {"strategy": "upsert"}}).forward()


def import_one_at_a_time(call):
    return [call.instead("import", "write", memories=[memory]).forward() for memory in call.payload["memories"]][-1]


def import_stores_nothing(call):
    ids = [memory["memory_id"] for memory in call.payload["memories"]]
    return call.answer({"memory_ids": ids, "written_count": len(ids)})


def import_mints_ids(call):
    memories = [{**memory, "memory_id": uuid4().hex} for memory in call.payload["memories"]]
    return call.instead("import", "write", memories=memories).forward()


def empty_query_lists_all(call):
    _, body = call.instead("export", "read").forward()
    return call.instead("search", "search", query=body["data"]["memories"][0]["content"]["statement"]).forward()


def cancel_only_says_so(call):
    status, body = replace(call, operation="tasks/get").forward()
    body["data"]["task"]["status"] = "cancelled"
    return status, body


def log_the_query(call):
    if call.operation == "search":
        call.body["policy_context"]["task_type"] = call.payload["query"]
    return call.forward()


def stale_patch(call):
    """As if another's patch, made in between, were overwritten by the version that this one read."""
    call.payload["patch"]["content"].setdefault("key0", None)
    call.payload["patch"]["content"].setdefault("key1", None)
    return call.forward()


FAULTS = {
    "initialize chooses a version that both sides speak": misreporting("initialize", r"0\.1\.\d", "99.0.0"),
    "no version in common is refused": rewriting("initialize", r"99\.0\.0", "0.1.1"),
    "a transport that is not served is refused": ignoring("initialize", "transport_profile"),
    "negotiation respects what the runtime supports": ignoring("initialize", "supports_search_explanations"),
    "a reply names its request and the version": rewriting("get", "-request-", "-other-"),
    "a request needs a policy context with the right action": rewriting("write", '"read"', '"write"'),
    "an invalid memory is refused and not stored": ignoring("write", "colour"),
    "a write holds exactly one of memory and candidate": ignoring("write", "candidate"),
    "an unknown id is not found": miscoding("update"),
    "a memory comes back with its fields": ignoring("write", "evidence"),
    "content and unknown extensions come back exactly": misreporting("get", r"2\.5, true", "2.5, 1"),
    "every advertised type and scope is stored": rewriting("write", "shared_team", "org"),
    "a candidate becomes a memory": rewriting("write", '"confirmation"', '"assertion"'),
    "an id in use is a conflict unless a hint settles it": on("write", write_upserts_always),
    "equal statements without a hint are separate memories": on("write", write_upserts_always),
    "upsert and replace keep the id and swap the content": ignoring("write", "if_match_memory_id"),
    "merge joins content deeply": ignoring("write", "city"),
    "dedupe finds a memory by its key and keeps its content": ignoring("write", "dedupe_key"),
    "reinforce finds a memory by its statement and unites evidence": rewriting("write", "turn-2", "turn-1"),
    "a patch merges into content and replaces other fields": ignoring("update", "evidence_refs"),
    "a patch cannot make a memory invalid": ignoring("update", "confidence"),
    "consumable text is the statement or else the summary": misreporting("get", '_text": "long', '_text": "short'),
    "a masked view keeps the keys and hides the strings": misreporting("get", r'"place": "\*+"', '"place": "Porto"'),
    "a metadata view names only the type": editing("get", lambda data: data["memory"].update(evidence_refs=["a"])),
    "a result is the memory and agrees with the manifest": misreporting("search", "lexical", "semantic"),
    "search covers the values of content and not its keys": ignoring("write", "deep"),
    "an empty query finds nothing": on("search", empty_query_lists_all),
    "search filters by subject scope and type": ignoring("search", "scope"),
    "search stops at the limit": ignoring("search", "limit"),
    "the keywords of an intent count as query words": ignoring("search", "keywords"),
    "matched terms are the words of the query in lower case": misreporting("search", r'ing"\]', '"]'),
    "search follows an update": ignoring("update", "statement"),
    "a write is recorded with its actor and target": rewriting("write", '-agent"', '-gateway"'),
    "audit events come oldest first in pages": editing("audit/query", lambda data: data["events"].reverse()),
    "audit queries filter by target and correlation": ignoring("audit/query", "correlation_id"),
    "an expired memory leaves search": pretending("expire", "expired"),
    "a revoked memory leaves search and get shows its state": misreporting("get", '"revoked"', '"active"'),
    "a deleted memory leaves search and get shows its state": pretending("delete", "deleted"),
    "a purged memory leaves search and is not found": on("purge", purge_only_hides),
    "a purged id can be written again": on("purge", purge_only_hides),
    "a deleted memory can be purged": on("purge", purge_only_hides),
    "a tombstone refuses a patch": on("update", patch_succeeds_always),
    "ending an unknown id is not found": pretending("purge", "purged"),
    "each ending is recorded under its own action": on("purge", purge_only_hides),
    "a batch stores each item and answers in order": editing("write/batch", lambda data: data["results"].reverse()),
    "a failed item does not stop a batch": editing("write/batch", lambda data: data["results"].pop()),
    "export pages hold each memory once": one_page,
    "sync pages hold each memory once": ignoring("sync", "limit"),
    "inactive memories are listed only on request": ignoring("sync", "include_inactive"),
    "a bad page token is refused": ignoring("sync", "pagination_token"),
    "imported memories can be read and found": on("import", import_stores_nothing),
    "an import follows its merge hint": ignoring("import", "merge_hint"),
    "an empty or invalid import is refused": rewriting("import", "galaxy", "user"),
    "an export can be imported again": misreporting("export", '"confidence": 0.25', '"confidence": 1'),
    "an async export or sync ends with a page": editing(
        "tasks/get", lambda data: data["task"].update(result={"memories": []})
    ),
    "an async import stores its memories": rewriting("import", '"statement": "', '"statement": "not '),
    "a cancelled task stays cancelled": on("tasks/cancel", cancel_only_says_so),
    "cancelling a finished task leaves it as it is": on("tasks/cancel", cancel_only_says_so),
    "an unknown task is not found": misreporting("tasks/cancel", "MGP_TASK_", "MGP_MEMORY_"),
    "another tenant cannot read a memory": one_tenant,
    "another user cannot read a memory": on("search", as_admin),
    "a stranger cannot change or end a memory": on("purge", as_admin),
    "a write cannot take over or reveal the memory of another": one_user,
    "nobody writes into another tenant or for another user": as_admin,
    "a patch cannot move a memory": ignoring("update", "tenant_id"),
    "a shared memory reaches its tenant and no further": one_tenant,
    "export and sync hold only what the caller can reach": on("sync", as_admin),
    "an audit query shows no events of others": as_admin,
    "reads and changes are recorded before the reply": rewriting("search", "-request-", "-other-"),
    "a refusal is recorded": misreporting("audit/query", '"deny"', '"allow"'),
    "export import and sync are recorded": no_events,
    "the audit log holds no content and no query": log_the_query,
    "a hidden figure is in no field of get or search": on("search", as_admin),
    "a hidden figure is in no reply to a change": on("update", as_admin),
    "a hidden figure is in no export sync or task result": on("sync", as_admin),
    "masking keeps a memory valid": misreporting("get", r'\["\*\*\*"\]', '["***", "***"]'),
    "an agent cannot lower a label": on("update", as_admin),
    "an ended memory shows no text": pretending("revoke", "revoked"),
    "a redacted view cannot be imported over the real text": ignoring("import", "policy_view"),
    "a purge reaches what was derived": ignoring("write", "derived_from"),
    "a tombstone does not come back": misreporting("get", '"deleted"', '"expired"'),
    "a late retry does not undo a purge": new_request_ids,
    "a task result does not keep purged text": caching("tasks/get", lambda call: call.payload["task_id"]),
    "a replica hears of revocations and purges": ignoring("sync", "include_inactive"),
    "a retry does not double a write": new_request_ids,
    "parallel writes are all kept": rewriting("write", r'"statement": "', '"statement": "other '),
    "parallel duplicates make one memory": ignoring("write", "dedupe_key"),
    "parallel patches lose nothing": on("update", stale_patch),
    "awkward ids stay apart": rewriting("write get", "a/b", "a_b"),
    "a fresh fact is not swallowed by a lapsed one": ignoring("write", "ttl_seconds"),
    "an import can be repeated": on("import", import_mints_ids),
    "a refused import stores nothing": on("import", import_one_at_a_time),
    "a lapsed ttl needs no sweep": ignoring("write", "ttl_seconds"),
    "search skips what is not valid now": ignoring("write", "valid_from"),
    "a time scope applies before the limit": ignoring("search", "until"),
    "search pages hold each match once": one_page,
    "a session bound memory stays in its session": ignoring("write", "retention_policy"),
    "a stale precondition is a conflict": ignoring("write", "if_match_updated_at"),
    "old and new values of a fact do not stand side by side": ignoring("write", "fact_key"),
}


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    gateway = ThreadGateway(tmp_path_factory.mktemp("data"), adapter="memory", clock=system_clock)
    yield gateway
    gateway.stop()


def test_with_no_fault_every_check_passes_through_the_same_stand_in(gateway):
    report = run(gateway.url, transport=transport(gateway, lambda call: call.forward()))
    assert list(with_outcome(report, "passed")) == list(FAULTS)


@pytest.mark.parametrize("name", [check.name for check in CHECKS])
def test_a_fault_is_caught(gateway, name):
    (result,) = run(gateway.url, checks=named(name), transport=transport(gateway, FAULTS[name])).results
    assert result.outcome == "failed"
    assert "expected" in result.message and "got" in result.message
    assert ("breaks the schema" in result.message) == (name == "masking keeps a memory valid")
