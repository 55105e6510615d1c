import pytest

from memwarden_gateway.ledger.audit.audit_index import BLOCK
from memwarden_gateway.ledger.verifying import stepwise

DAY = 86_400


def counts(caller):
    memories = caller.call("ext/overview").data["memories"]
    return {(each["state"], each["sensitivity"]): each["count"] for each in memories}


def texts(sets):
    return sorted(sorted(each["text"] for each in memories) for memories in sets)


def verify(caller):
    steps = [caller.call("ext/audit/verify").data]
    while token := steps[-1].get("next_token"):
        steps.append(caller.call("ext/audit/verify", pagination_token=token).data)
    return steps


def fill_log(agent, events):
    agent.write_many([agent.memory(f"note {number}") for number in range(events)])


@pytest.fixture
def short_stretches(monkeypatch):
    monkeypatch.setattr(stepwise, "_PAGES_A_STRETCH", 1)


def test_counts_follow_states_and_leave_out_what_policy_hides(gateway, tenant, ana, admin):
    ana.write(sensitivity="public")
    ana.write(sensitivity="confidential")
    ana.write(ttl_seconds=60, created_at=gateway.clock.text())
    ana.end("revoke", ana.write().id)
    ana.write(sensitivity="restricted")
    gateway.agent("hermit", tenant=tenant).write()
    gateway.agent("ana", tenant=f"not-{tenant}").write()
    seen = {("active", "public"): 1, ("active", "confidential"): 1, ("revoked", "internal"): 1}
    assert counts(admin) == seen | {("active", "internal"): 1}
    gateway.clock.advance(60)
    auditor = gateway.agent(tenant=tenant, key=gateway.key("auditor", tenant))
    assert counts(admin) == counts(auditor) == seen | {("expired", "internal"): 1}


def test_activity_is_what_the_log_holds_for_each_day(gateway, tenant, ana, admin):
    for days_later, events, denials in ((0, 3, 1), (20, 2 * BLOCK + 10, 2), (1, 5, 0), (3, 1, 3)):
        gateway.clock.advance(days_later * DAY)
        fill_log(ana, events)
        for _ in range(denials):
            ana.call("get", memory_id="absent")
    ana.call("ext/review/submit", operation="write", payload={"memory": ana.memory("held")})
    overview = admin.call("ext/overview").data
    assert [(day["events"], day["denials"]) for day in overview["activity"]] == [
        *[(0, 0)] * 9,
        *[(2 * BLOCK + 12, 2), (5, 0), (0, 0), (0, 0), (5, 3)],
    ]
    assert overview["activity"][-1]["date"] == gateway.clock.text()[:10]
    assert (overview["pending_reviews"], overview["oldest_review_at"]) == (1, gateway.clock.text())


def test_a_backend_that_fails_is_named(gateway, admin, monkeypatch):
    async def fail():
        raise OSError

    assert admin.call("ext/overview").data["backends"] == [{"backend": "sqlite", "is_answering": True}]
    monkeypatch.setattr(gateway.gateway.services.router.adapter("sqlite"), "check", fail)
    assert admin.call("ext/overview").data["backends"] == [{"backend": "sqlite", "is_answering": False}]


def test_stale_is_old_unpinned_and_not_recalled(gateway, ana, admin):
    now = gateway.clock.text
    ids = {word: ana.write(f"About {word}", created_at=now()).id for word in ("owls", "bees", "eels")}
    ana.call("ext/pin", memory_id=ids["bees"])
    gateway.clock.advance(29 * DAY)
    ana.call("search", query="eels")
    assert admin.call("ext/upkeep").data["stale"] == []
    gateway.clock.advance(2 * DAY)
    # To be listed or mapped is not to be recalled.
    for _ in range(2):
        assert [each["text"] for each in admin.call("ext/upkeep").data["stale"]] == ["About owls"]
        admin.call("ext/map")


def test_duplicates_and_conflicts(gateway, tenant, ana, admin):
    same = ["Ana drinks green tea daily", "Daily, Ana drinks green tea"]
    denied = ["Ana doesn't eat fish", "Ana does eat fish"]
    numbered = ["Ana owns 2 cats", "Ana owns 3 cats"]
    for statement in (*same, *denied, *numbered, "Ana drinks black coffee"):
        ana.write(statement)
    for statement in ("Ana ran 5 miles", "Ana ran 6 miles"):
        ana.write(statement, type="episodic_event")
    ana.write("Home is Oslo", content={"fact_key": "city"})
    ana.write("Lives in Lima", content={"fact_key": "city"}, scope="org")
    ana.write(same[0], sensitivity="confidential")
    gateway.agent("bo", tenant=tenant).write(same[0])

    upkeep = admin.call("ext/upkeep", subject=ana.subject).data
    assert texts(upkeep["duplicates"]) == [same]
    assert texts(upkeep["conflicts"]) == [sorted(denied), numbered, ["Home is Oslo", "Lives in Lima"]]
    assert (upkeep["compared"], upkeep["is_partial"], upkeep["has_more"]) == (11, False, [])
    listed = {each["memory_id"] for name in ("duplicates", "conflicts") for some in upkeep[name] for each in some}
    listed |= {each["memory_id"] for each in upkeep["stale"]}
    assert set(admin.call("ext/audit/tail", limit=1).data["entries"][-1]["disclosed"]) == listed


def test_a_list_that_is_cut_says_so(ana, admin):
    ana.write_many([ana.memory(created_at="2001-01-01T00:00:00Z") for _ in range(21)])
    upkeep = admin.call("ext/upkeep").data
    assert (len(upkeep["stale"]), upkeep["has_more"]) == (20, ["stale", "duplicates"])


def test_the_chain_is_checked_in_stretches_and_across_an_erasure(gateway, tenant, ana, admin, short_stretches):
    gateway.agent("bo", tenant=tenant).write()
    fill_log(ana, BLOCK + 5)
    assert admin.call("ext/subject/erase", subject={"kind": "user", "id": "bo"}).status == 200
    assert gateway.sql("SELECT details FROM audit_events WHERE tenant = ? AND sequence = 1", tenant) == [(None,)]
    first, last = verify(admin)
    assert first["checked"] == BLOCK < first["events"]
    assert last == {"checked": last["events"], "events": last["events"]}
    forged = first["next_token"].replace(str(BLOCK), str(2 * BLOCK), 1)
    assert admin.call("ext/audit/verify", pagination_token=forged).status == 400


@pytest.mark.parametrize(
    ("tampering", "sequence", "problem"),
    [
        ("UPDATE audit_events SET header = header || ' '", BLOCK + 1, f"event {BLOCK + 1} was edited"),
        ("UPDATE audit_events SET details = NULL", 3, "event 3 was blanked, and no erasure accounts for it"),
        ("DELETE FROM audit_tags", 2, "event 2 is hidden from queries"),
    ],
)
def test_tampering_shows(gateway, tenant, ana, admin, short_stretches, tampering, sequence, problem):
    fill_log(ana, BLOCK + 2)
    gateway.sql(f"{tampering} WHERE tenant = ? AND sequence = ?", tenant, sequence)
    last = verify(admin)[-1]
    assert last["problem"].startswith(problem)


def test_a_log_that_lost_its_end_does_not_verify(gateway, tenant, ana, admin):
    fill_log(ana, 3)
    gateway.sql("DELETE FROM audit_events WHERE tenant = ? AND sequence = 3", tenant)
    assert "event 3 is missing" in verify(admin)[-1]["problem"]


@pytest.mark.adapters("postgres", "memory")
def test_the_other_ledgers_answer_alike(start_gateway, adapter):
    gateway = start_gateway(adapter=adapter)
    ana, admin = gateway.agent(), gateway.admin()
    ana.write(ttl_seconds=0)
    ana.write(derived_from=[ana.write().id])
    ana.call("get", memory_id="absent")
    today = admin.call("ext/overview").data["activity"][-1]
    assert today == {"date": "2030-01-01", "events": 4, "denials": 1}
    assert counts(admin) == {("active", "internal"): 2, ("expired", "internal"): 1}
    assert verify(admin) == [{"checked": 6, "events": 6}]
    assert texts(admin.call("ext/upkeep").data["duplicates"]) == [["Ana likes tea"] * 2]
    assert [edge["kind"] for edge in admin.call("ext/map").data["edges"]] == ["lineage"]
