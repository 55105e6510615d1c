"""Erasure removes a person, and as little else as it can."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from memwarden_gateway.ledger.audit.naming import alias_of

from ..support.adapters import each_ledger
from ..support.agents import user
from ..support.servers import eventually
from .helpers import PERSON, counted, erase, reaches, rows_holding, submit


def test_everything_held_on_a_person_goes(gateway, bo, admin, adapter):
    her, own = gateway.agent(PERSON, chat_id=f"chat-{PERSON}"), f"{PERSON}/1"
    her.write("has zymurgitis", memory_id=own)
    her.patch(own, content={"statement": "has mild zymurgitis"})
    shared = her.write("told the team of zymurgitis", scope="org", memory_id=f"{PERSON}/shared").id
    for ending in ("expire", "revoke", "delete", "purge"):
        her.end(ending, her.write(f"zymurgitis, to {ending}", memory_id=f"{PERSON}/{ending}").id)
    derived = bo.write("heard of zymurgitis", derived_from=[shared], memory_id=f"about-{PERSON}").id
    kept = bo.write("Bo likes tea").id
    submit(her, her.memory("held zymurgitis", memory_id=f"{PERSON}/held"))
    submit(bo, bo.memory("held note of zymurgitis", derived_from=[shared]))
    her.call("export", execution_mode="async")
    queued = [her.memory("queued zymurgitis", memory_id=f"{PERSON}/queued"), bo.memory("Bo likes jam")]
    admin.load(queued, execution_mode="async")
    key = gateway.key("agent", subject=PERSON, name=f"for {PERSON}")
    elsewhere = gateway.agent("someone", tenant="other").write("another tenant's").id
    assert {"catalog", "tombstones", "audit_events", "tasks", "reviews", "retries"} <= {*rows_holding(gateway, PERSON)}

    operator = gateway.admin(PERSON)
    rehearsed = erase(operator, dry_run=True).data
    assert (her.state(own), rehearsed["derived"], "receipt" in rehearsed) == ("active", [derived], False)
    result = erase(operator, reason=f"{PERSON} asked").data

    expected = {"memories": 5, "derived_memories": 1, "versions": 1, "held_requests": 1, "queued_memories": 1}
    assert counted(rehearsed) == expected | {"tasks": 1, "keys": 1, "events": rehearsed["counts"]["events"]}
    # She has read one memory since.
    assert result["counts"] == rehearsed["counts"] | {"events": rehearsed["counts"]["events"] + 1}
    reach = "deleted_at_backend" if adapter == "postgres" else "bytes_gone"
    assert (result["status"], result["derived"]) == ("complete", [derived])
    assert reaches(result) == {"ledger": reach, adapter: reach}
    assert [rows_holding(gateway, text) + gateway.files_holding(text) for text in (PERSON, "zymurgit")] == [[], []]

    gateway.clock.advance(1)
    eventually(lambda: sorted(bo.found("likes")) == ["Bo likes jam", "Bo likes tea"])
    assert (bo.state(kept), gateway.agent("someone", tenant="other").state(elsewhere)) == ("active", "active")
    assert gateway.agent("bo", key=key).get(kept).status == 401
    assert (her.get(own).status, her.found_with_expired("zymurgitis")) == (404, [])


def test_erasure_does_not_stop_at_one_page(gateway, ana, bo, admin):
    for start in (0, 625):
        ana.load([ana.memory(f"note {n}") for n in range(start, start + 625)])
    bo.write_many([bo.memory(f"note {n}") for n in range(3)])
    result = erase(admin, "ana").data
    assert (result["status"], result["counts"]["memories"]) == ("complete", 1250)
    assert (ana.found("note"), len(bo.found("note")), gateway.sql("SELECT * FROM owed")) == ([], 3, [])


def test_a_summary_does_not_outlive_its_erased_source(gateway, ana, bo, admin):
    source = ana.write("Ana has zymurgitis", scope="org").id
    summary = bo.write("In short: Ana has zymurgitis", derived_from=[source]).id
    digest = bo.write("Digest: zymurgitis", derived_from=[summary]).id
    ana.patch(source, content={"statement": "Ana has mild zymurgitis"})
    assert erase(admin, "ana").data["derived"] == [summary, digest]
    assert [each["action"] for each in admin.events(target_memory_id=digest)] == ["write", "purge"]
    gateway.restart()
    bo = gateway.agent("bo")
    assert ([bo.get(each).status for each in (source, summary, digest)], bo.found("zymurgitis")) == ([404] * 3, [])
    assert gateway.copies_of("zymurgit") == []


@pytest.fixture
def lone(start_gateway):
    return start_gateway()


@each_ledger
def test_others_events_lose_only_the_name(lone):
    her, bo, admin = lone.agent(PERSON), lone.agent("bo"), lone.admin()
    named, plain = her.write("tea", scope="org", memory_id=f"{PERSON}/1").id, her.write("jam", scope="org").id
    own = bo.write("tea too").id
    bo.call("search", "both", query="tea")
    bo.call("get", "harmless", memory_id=plain)
    admin.call("revoke", "revoking", memory_id=plain, reason=f"{PERSON} complained")
    (search,), harmless = bo.entries(request_id="both"), bo.entries(request_id="harmless")
    lone.clock.advance(60)
    erase(admin)

    (restated,) = bo.entries(request_id="both")
    assert restated["disclosed"] == {own: "raw", alias_of(named): "raw"}
    assert restated["reason"] == f"[restates event {search['sequence']}]"
    for field in ("timestamp", "action", "actor", "policy_context", "decision"):
        assert restated["event"][field] == search["event"][field]
    assert bo.entries(request_id="harmless") == harmless
    assert admin.entries(request_id="revoking")[0]["reason"].startswith("__erased__ complained")
    assert lone.agent("operator").entries(request_id="revoking") == admin.entries(request_id="revoking")
    assert admin.entries(subject=user(PERSON)) == []


@pytest.mark.parametrize("name", ["ana", "1", 'a"\\%_é'])
@each_ledger
def test_a_subject_whose_id_contains_the_erased_one_is_untouched(lone, name):
    her, other, admin = lone.agent(name), lone.agent(f"{name}-maria"), lone.admin()
    shared = her.write(scope="org", memory_id=f"x{name}x").id
    other.write(memory_id=f"{name}-maria/1")
    other.call("get", "reading", memory_id=shared)
    before = admin.entries(subject=other.subject)
    assert counted(erase(admin, name).data) == {"memories": 1, "events": 1}
    assert admin.entries(subject=other.subject) == before
    assert other.state(f"{name}-maria/1") == "active"


def test_a_follower_hears_of_each_purge_by_id_or_by_alias(lone):
    her, admin = lone.agent(PERSON), lone.admin()
    named, plain = her.write(memory_id=f"{PERSON}/1").id, her.write("other").id
    _, cursor = admin.synced(include_inactive=True)
    erase(admin)
    heard = {
        each["memory_id"]: each["backend_ref"]["mgp_state"] for each in admin.synced(cursor, include_inactive=True)[0]
    }
    assert heard == {plain: "purged", alias_of(named): "purged"}


def test_a_late_retry_does_not_bring_an_erased_write_back(lone):
    her = lone.agent(PERSON)
    memory = her.memory(memory_id=f"{PERSON}/1")
    her.call("write", "once", memory=memory)
    erase(lone.admin())
    assert her.call("write", "once", memory=memory).refusal == (404, "purged_since")


@pytest.mark.parametrize(("kind", "field"), [("agent", "name"), ("session", "session_id"), ("task", "task_id")])
@each_ledger
def test_an_agent_session_or_task_is_erased_from_what_it_wrote_for_others(gateway, admin, kind, field):
    writer, subject = gateway.agent("bo", **{field: PERSON}), {"kind": kind, "id": PERSON}
    bound = {} if kind == "agent" else {"retention_policy": f"{kind}_bound"}
    kept = writer.write("Bo likes tea", **bound).id
    writer.patch(kept, content={"statement": "Bo likes jam"})
    writer.write("its own notes", subject=subject, scope=kind)
    submit(writer, writer.memory("held"))
    if kind == "agent":
        gateway.key("agent", agent=PERSON)
    assert erase(admin, subject).data["counts"]["memories"] == 1
    assert rows_holding(gateway, PERSON) == []
    assert admin.get(kept).memory["content"]["statement"] == "Bo likes jam"
    assert [each["action"] for each in gateway.agent("bo").events(target_memory_id=kept)] == ["write", "update"]


@each_ledger
def test_requests_about_a_person_do_not_record_their_id(lone):
    admin, subject = lone.admin(PERSON, correlation_id=PERSON), user(PERSON)
    hold = admin.call("ext/hold/place", subject=subject, reason="case 17").data["hold_id"]
    assert erase(admin, reason=f"for {PERSON}").refusal == (409, "legal_hold")
    erase(admin, dry_run=True)
    admin.call("ext/subject/export", f"export-{PERSON}", subject=subject)
    admin.call("ext/hold/release", hold_id=hold, reason=f"{PERSON} won")
    assert (len(lone.sql("SELECT * FROM audit_events")), rows_holding(lone, PERSON)) == (5, [])
    eventually(lambda: not lone.files_holding(PERSON))


def test_a_repeat_gives_a_newer_receipt_and_erases_what_came_since(lone):
    her, admin = lone.agent(PERSON), lone.admin()
    her.write()
    first = erase(admin).data
    lone.clock.advance(60)
    second = erase(admin).data
    assert (second["counts"], second["receipt"]["document"]["issued_at"]) == (first["counts"], lone.clock.text())
    her.write("again")
    assert (counted(erase(admin).data), lone.files_holding(PERSON)) == ({"memories": 2, "events": 2}, [])


def test_nothing_that_races_with_an_erasure_slips_under_its_receipt(gateway, admin):
    her, stop = gateway.agent(PERSON), threading.Event()
    her.load([her.memory(f"note {n}") for n in range(200)])

    def keep_busy():
        while not stop.is_set():
            assert her.write("racing").status == 200
            her.found("note")

    with ThreadPoolExecutor(6) as pool:
        busy = [pool.submit(keep_busy) for _ in range(4)]
        try:
            results = [each.result().data for each in [pool.submit(erase, admin) for _ in range(2)]]
        finally:
            stop.set()
    assert [each.result() for each in busy] == [None] * 4
    eventually(lambda: not gateway.sql("SELECT * FROM erasures WHERE work IS NOT NULL"))
    covered = max(each["receipt"]["document"]["audit_event"]["sequence"] for each in results)
    assert PERSON not in str(gateway.sql("SELECT details FROM audit_events WHERE sequence <= ?", covered))
    assert gateway.sql("SELECT memory_id FROM catalog WHERE sequence <= ?", covered) == []
    erase(admin)
    assert rows_holding(gateway, PERSON) == []
