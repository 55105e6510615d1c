import pytest

from memwarden.protocol import AccessDecision

KEY = {"fact_key": "home"}


def edit(agent, memory_id, statement, **fields):
    return agent.patch(memory_id, content={"statement": statement}, **fields).data


def versions(agent, memory_id, **payload):
    pages = agent.pages("ext/history", memory_id=memory_id, **payload)
    return [version for page in pages for version in page["versions"]]


def texts(agent, memory_id, **payload):
    return {each["version"]: each["view"]["consumable_text"] for each in versions(agent, memory_id, **payload)}


def links(agent, memory_id, **payload):
    pages = agent.pages("ext/lineage", memory_id=memory_id, **payload)
    fields = ("source_memory_id", "relation", "target_memory_id", "depth")
    return [tuple(map(link.get, fields)) for page in pages for link in page["links"]]


def test_old_and_new_facts_stand_side_by_side(ana):
    porto = ana.write("Ana lives in Porto", content=KEY).id
    ana.write("Ana's brother lives in Porto", content={"fact_key": "brother_home"})
    oslo = ana.propose("Ana lives in Oslo", candidate_kind="correction", content=KEY).id
    assert sorted(ana.found("lives")) == ["Ana lives in Oslo", "Ana's brother lives in Porto"]
    assert texts(ana, porto) == {1: "Ana lives in Porto"}
    assert links(ana, porto) == links(ana, oslo) == [(oslo, "supersedes", porto, 1)]


def test_each_version_says_who_wrote_it_and_the_reading_is_audited(plain):
    first, second = plain.agent(name="one", session_id="s1"), plain.agent(name="two", task_id="t2")
    memory_id = first.write("v1").id
    plain.clock.advance(5)
    for number in range(2, 31):
        edit(second, memory_id, f"v{number}")
    listed = versions(first, memory_id, limit=7)
    assert [each["view"]["consumable_text"] for each in listed] == [f"v{n}" for n in range(30, 0, -1)]
    stamps = [(each["writer"], each.get("session_id"), each.get("task_id"), each["stored_at"]) for each in listed]
    assert stamps[-2:] == [("two", None, "t2", plain.clock.text()), ("one", "s1", None, plain.clock.text(-5))]
    event = plain.admin().entries(target_memory_id=memory_id)[-1]
    assert (event["operation"], event["disclosed"]) == ("ext/history", {memory_id: "raw"})
    assert plain.agent("bo").call("ext/history", memory_id=memory_id).refusal == (403, "other_subject")
    assert plain.admin(tenant="other").call("ext/history", memory_id=memory_id).status == 404


def test_the_higher_of_the_old_and_the_present_label_applies(plain):
    ana, admin = plain.agent(), plain.admin()
    raised, lowered = ana.write("salary 91000").id, ana.write("salary 91000", sensitivity="restricted").id
    edit(ana, raised, "salary", sensitivity="confidential")
    edit(admin, lowered, "salary", sensitivity="public")
    assert [each["view"]["return_mode"] for each in versions(ana, raised)] == ["masked", "masked"]
    assert [each["view"]["return_mode"] for each in versions(ana, lowered)] == ["raw", "metadata_only"]
    for memory_id in (raised, lowered):
        assert "91000" not in str(versions(ana, memory_id))
        assert texts(admin, memory_id)[1] == "salary 91000"
    assert [each["disclosed"] for each in admin.entries(target_memory_id=lowered, actor_id="assistant")][-2] == {
        lowered: "raw"
    }


def test_a_summary_and_a_mask_leave_only_metadata(start):
    class ByType:
        version = "by-type"

        def decide(self, request):
            mode = {"profile": "summary", "semantic_fact": "masked"}[request.memory.type]
            return AccessDecision(decision="allow", reason_code="typed", applied_rules=[], return_mode=mode)

    ana = start(hook=ByType()).agent()
    memory_id = ana.write(content={"summary": "tea"}, type="profile").id
    edit(ana, memory_id, "other", type="semantic_fact")
    assert [each["view"]["return_mode"] for each in versions(ana, memory_id)] == ["masked", "metadata_only"]


def test_a_private_or_bound_version_stays_so(plain):
    ana, bo = plain.agent(session_id="s1"), plain.agent("bo", name="other")
    shared = ana.write("private draft").id
    edit(ana, shared, "for everyone", scope="org")
    assert texts(bo, shared, limit=1) == {2: "for everyone"}
    assert "s1" not in [each.get("session_id") for each in versions(bo, shared)]
    assert texts(ana, shared) == {2: "for everyone", 1: "private draft"}
    bound = ana.write("for this session", retention_policy="session_bound").id
    edit(ana, bound, "for good", retention_policy="persistent")
    assert texts(plain.agent(session_id="s2"), bound) == {2: "for good"}
    assert len(texts(ana, bound)) == 2


@pytest.mark.parametrize("kind", ["session", "task"])
def test_a_version_keeps_its_binding_whoever_wrote_it(plain, kind):
    own, other = (plain.agent(**{f"{kind}_id": run}) for run in ("own", "other"))
    memory_id = own.write("for this run", retention_policy=f"{kind}_bound").id
    edit(plain.admin(**{f"{kind}_id": "other"}), memory_id, "corrected")
    edit(own, memory_id, "for good", retention_policy="persistent")
    assert texts(own, memory_id) == {3: "for good", 2: "corrected", 1: "for this run"}
    assert texts(other, memory_id) == {3: "for good"}
    assert plain.admin().call("ext/rollback", memory_id=memory_id, version=2).status == 200
    assert (own.get(memory_id).status, other.get(memory_id).status) == (200, 404)


def test_withdrawn_content_is_for_the_privileged(plain):
    ana = plain.agent()
    for ending in ("revoke", "delete"):
        memory_id = ana.write("first secret").id
        edit(ana, memory_id, "second secret")
        ana.end(ending, memory_id)
        assert [each["view"]["return_mode"] for each in versions(ana, memory_id)] == ["metadata_only"] * 2
        assert texts(plain.admin(), memory_id) == {2: "second secret", 1: "first secret"}


def test_lineage_goes_both_ways_and_stops_at_what_is_out_of_reach(plain):
    ana, bo = plain.agent(), plain.agent("bo")
    ana.write(memory_id="a", scope="org")
    ana.write(memory_id="b", derived_from=["a", "never-written"])
    ana.write(memory_id="c", derived_from=["b"], scope="org")
    both_ways = [("b", "derived_from", "a", 1), ("c", "derived_from", "b", 1)]
    assert links(ana, "b") == links(ana, "b", limit=1) == both_ways
    assert links(ana, "a") == [("b", "derived_from", "a", 1), ("c", "derived_from", "b", 2)]
    assert links(ana, "a", depth=1) == both_ways[:1]
    assert links(bo, "a") == links(bo, "c") == []
    ana.patch("a", derived_from=["c"])
    assert len(links(ana, "a")) == 6


def test_rollback_stores_the_old_version_anew(ana, admin):
    memory_id = ana.write("Ana likes tea").id
    edit(ana, memory_id, "Ana likes coffee")
    _, cursor = ana.synced()
    for _ in range(2):
        assert admin.call("ext/rollback", "r1", memory_id=memory_id, version=1, expected_version=2).data["version"] == 3
    assert ana.found("likes") == ["Ana likes tea"]
    assert texts(ana, memory_id) == {3: "Ana likes tea", 2: "Ana likes coffee", 1: "Ana likes tea"}
    assert [memory["content"]["statement"] for memory in ana.synced(cursor)[0]] == ["Ana likes tea"]


def test_rollback_is_checked(start):
    gateway = start(conflict_mode="source_priority")
    ana, admin = gateway.agent(), gateway.admin()
    ana.write("Porto", memory_id="m", content=KEY)
    ana.patch("m", content={"fact_key": "birthplace"})
    ana.write("Oslo", content=KEY, extensions={"memwarden:source_priority": 5})
    ana.write(memory_id="brief", ttl_seconds=5)
    ana.patch("brief", ttl_seconds=None)
    gateway.clock.advance(5)

    def refusal(caller, memory_id="m", version=1, **payload):
        return caller.call("ext/rollback", memory_id=memory_id, version=version, **payload).refusal

    assert refusal(ana)[0] == 403
    assert refusal(admin) == (409, "conflicts_with")
    assert refusal(admin, expected_version=1) == (409, "version_mismatch")
    assert refusal(admin, version=3) == refusal(admin, version=10**30) == (404, "version_not_found")
    assert refusal(admin, "brief") == (409, "ttl_lapsed")
    ana.end("revoke", "m")
    assert refusal(admin) == (409, "memory_revoked")


def test_an_agent_that_may_roll_back_gains_nothing_by_it(start, tmp_path):
    rule = 'permit (principal, action, resource) unless { action == Action::"lower_sensitivity" };'
    (policy := tmp_path / "open.cedar").write_text(f'@id("open") {rule}')
    gateway = start(policy=str(policy))
    ana, creator = gateway.agent(), gateway.agent("bo")
    ana.write("plain", memory_id="raised")
    ana.patch("raised", sensitivity="restricted")
    assert ana.call("ext/rollback", memory_id="raised", version=1).status == 403
    ana.write("private", memory_id="shared")
    edit(ana, "shared", "public", scope="org")
    assert creator.call("ext/rollback", memory_id="shared", version=1).refusal == (404, "version_not_found")
    assert ana.call("ext/rollback", memory_id="shared", version=1).memory["scope"] == "user"


def test_reinstating_returns_a_memory_to_search(ana, admin):
    for ending in ("expire", "revoke", "delete"):
        memory_id = ana.write(f"Ana saw {ending}").id
        ana.end(ending, memory_id)
        _, cursor = ana.synced()
        assert ana.call("ext/reinstate", memory_id=memory_id).refusal == (403, "role_required")
        assert admin.call("ext/reinstate", ending, memory_id=memory_id).data["version"] == 1
        assert ana.found(ending) == [f"Ana saw {ending}"]
        assert [memory["memory_id"] for memory in ana.synced(cursor)[0]] == [memory_id]
    ana.end("revoke", memory_id)
    assert admin.call("ext/reinstate", ending, memory_id=memory_id).memory["backend_ref"]["mgp_state"] == "revoked"


def test_reinstating_minds_keys_and_ttls(plain):
    ana, admin = plain.agent(), plain.admin()
    porto, oslo = (ana.write(f"lives in {city}", content=KEY).id for city in ("Porto", "Oslo"))
    assert admin.call("ext/reinstate", memory_id=porto).refusal == (409, "conflicts_with")
    assert "memwarden:superseded_by" not in admin.call("ext/reinstate", memory_id=porto, supersede=True).text
    assert ana.found("lives") == ["lives in Porto"]
    assert ana.get(oslo).memory["extensions"]["memwarden:superseded_by"] == porto
    brief = ana.write("brief", ttl_seconds=5).id
    plain.clock.advance(5)
    assert admin.call("ext/reinstate", memory_id=brief).refusal == (409, "ttl_lapsed")
    assert admin.call("ext/reinstate", memory_id=brief, clear_ttl=True).data["version"] == 2
    assert ana.found("brief") == ["brief"]
