import json
import re
from html import unescape
from urllib.parse import parse_qs

import pytest

from memwarden_gateway.policy.cedar import CedarPolicy

from .visitors import Document, text_of

MACHINE = {
    "name": "boarding",
    "initial": "waiting",
    "states": ["waiting", "aboard"],
    "transitions": [{"trigger": "board", "source": "waiting", "dest": "aboard"}],
}


@pytest.fixture
def ana(site, tenant):
    return site.agent("ana", tenant=tenant)


@pytest.fixture
def admin(site, tenant):
    return site.admin(tenant=tenant)


@pytest.fixture
def visitor(sign_in):
    return sign_in("reviewer")


def listed(visitor, **query):
    links = Document(visitor.get("/memories", **query).text).values("a", "href")
    return [link.partition("id=")[2] for link in links if link.startswith("/console/memories/show")]


def edit_form(response):
    """What a browser would send if nothing were typed."""
    html = response.text.rpartition("<form")[2]
    fields = {found["name"]: found["value"] for tag, found in Document(html).elements if tag == "input"}
    for name, text in re.findall(r'<textarea name="(\w+)"[^>]*>\n(.*?)</textarea>', html, re.DOTALL):
        fields[name] = unescape(text).replace("\n", "\r\n")
    return {**fields, "sensitivity": re.search(r'value="(\w+)" selected', html)[1]}


def test_a_search_spans_the_tenant_and_gives_relevance_with_its_reason(site, tenant, ana, admin, browse):
    best = ana.write("Ana drinks green tea in the morning").id
    site.agent("bo", tenant=tenant).write("Bo sells tea")
    ana.write("Ana owns a bicycle")
    tab = browse("/memories")
    tab.keyboard.press("/")
    tab.keyboard.type("who drinks green tea?\n")
    tab.get_by_role("list", name="Results").wait_for()
    rows = tab.get_by_role("listitem").all_inner_texts()
    tab.get_by_role("link", name="Ana drinks green tea").click()
    tab.get_by_role("button", name="Revoke").wait_for()
    assert "Recalled never" in " ".join(tab.locator("dl").inner_text().split())

    results = admin.call("ext/find", across="tenant", query="who drinks green tea?").data["results"]
    assert len(rows) == len(results) == 2
    for row, result in zip(rows, results, strict=True):
        assert row.startswith(f"{round(100 * result['score'])}%")
        assert result["consumable_text"] in row and result["explanation"] in row

    tab.get_by_role("button", name="Revoke").click()
    tab.get_by_role("dialog").get_by_label("Reason").fill("untrue")
    tab.keyboard.press("Enter")
    assert "is revoked" in tab.get_by_role("status").inner_text()
    assert admin.entries(action="revoke", target_memory_id=best)[0]["reason"] == "untrue"


def test_filters(site, tenant, ana, visitor):
    plain, pinned = ana.write("tea").id, ana.write("more tea", extensions={"memwarden:pinned": True}).id
    secret = ana.write("tea leaves", sensitivity="restricted", type="profile").id
    other = site.agent("bo", tenant=tenant, name="planner").write("tea", scope="org").id
    brief = ana.write("tea time", extensions={"memwarden:tier": "short_term"}).id
    ana.end("revoke", revoked := ana.write("old tea").id)
    active = {plain, pinned, secret, other, brief}
    for query, wanted in [
        ({}, active),
        ({"pinned": "yes"}, {pinned}),
        ({"sensitivity": "restricted"}, {secret}),
        ({"type": "profile"}, {secret}),
        ({"subject": " bo "}, {other}),
        ({"subject": "bo", "kind": "agent"}, set()),
        ({"creator": "planner"}, {other}),
        ({"scope": "org"}, {other}),
        ({"tier": "short_term"}, {brief}),
    ]:
        assert {*listed(visitor, **query)} == {*listed(visitor, q="tea", **query)} == wanted, query
    assert listed(visitor, state="revoked") == [revoked]
    assert {*listed(visitor, state="any")} == active | {revoked}
    assert {*listed(visitor, state="any", q="tea")} == active


def test_the_list_is_paged_newest_first_with_its_filters(ana, visitor):
    times = [f"2029-01-01T00:00:{second:02}Z" for second in range(30)]
    ids = ana.write_many([ana.memory(time, type="profile", created_at=time) for time in times])[::-1]
    ana.write(created_at="2028-01-01T00:00:00Z")
    links = Document(visitor.get("/memories", type="profile").text).values("a", "href")
    following = parse_qs(next(link for link in links if "after=" in link).partition("?")[2])
    assert listed(visitor, type="profile") + listed(visitor, **following) == ids


@pytest.mark.parametrize(
    "query",
    [
        {"state": "lost"},
        {"q": "tea", "state": "deleted"},
        {"after": "junk"},
        {"q": "a\0b"},
        {"kind": "x", "subject": "a"},
    ],
)
def test_a_bad_query_is_explained_beside_its_form(visitor, query):
    response = visitor.get("/memories", **query)
    assert response.status_code == 400
    assert 'role="alert"' in response.text and 'role="search"' in response.text


def test_empty_states_say_what_to_do(visitor, tenant):
    assert f'memwarden remember "I prefer window seats" --tenant {tenant}' in visitor.read("/memories")
    assert "Try fewer or other words" in visitor.read("/memories", q="tea")


def test_a_key_for_one_subject_sees_only_theirs(site, tenant, ana, sign_in):
    own, other = ana.write().id, site.agent("bo", tenant=tenant).write().id
    visitor = sign_in("reviewer", subject="ana")
    assert listed(visitor) == listed(visitor, q="tea") == [own]
    assert [visitor.get("/memories/show", id=each).status_code for each in (own, other)] == [200, 404]


def test_the_page_of_a_memory(ana, visitor):
    source = ana.write("Ana ordered oolong").id
    memory_id = ana.write("Ana likes tea", derived_from=[source]).id
    ana.write("Serve Ana a pot", derived_from=[memory_id])
    ana.patch(memory_id, content={"statement": "Ana likes green tea"}, confidence=0.9)
    assert [ana.found("green"), ana.found("green")] == [["Ana likes green tea"]] * 2
    text = visitor.read("/memories/show", id=memory_id)
    for expected in (
        "v2 Ana likes green tea",
        "changed content, confidence",
        "v1 Ana likes tea",
        "Ana ordered oolong Source",
        "Serve Ana a pot Derivative",
        "assistant for ana search the content 2",
        "Recalled2 times",
        "Tierlong term",
    ):
        assert expected in text


def test_the_lifecycle(ana, admin, visitor):
    memory_id = ana.write("Ana likes tea").id

    def after(action, **fields):
        assert visitor.post("/memories/act", id=memory_id, action=action, **fields).status_code == 200
        every = ["active", "expired", "revoked", "deleted"]
        return admin.call("ext/find", across="tenant", memory_ids=[memory_id], states=every).data["results"][0]

    assert [after(action)["is_pinned"] for action in ("pin", "unpin")] == [True, False]
    states = [after(action)["state"] for action in ("expire", "revoke", "delete", "expire", "reinstate")]
    assert states == ["expired", "revoked", "deleted", "deleted", "active"]
    ana.patch(memory_id, content={"statement": "Ana likes coffee"})
    assert after("rollback", version=1, expected_version=3)["consumable_text"] == "Ana likes coffee"
    assert after("rollback", version=1, expected_version=4)["consumable_text"] == "Ana likes tea"
    for fields in ({"action": "fly"}, {"action": "rollback", "version": "one"}):
        assert visitor.post("/memories/act", id=memory_id, **fields).status_code == 400


def test_a_purge_shows_what_goes_with_it_and_needs_confirming(ana, visitor):
    source = ana.write("Ana ordered oolong").id
    memory_id = ana.write("Ana likes tea", derived_from=[source]).id
    derived = ana.write("Serve Ana a pot", derived_from=[memory_id]).id
    preview = text_of(visitor.post("/memories/purge", id=memory_id))
    assert "Tick the box" in preview and "Serve Ana a pot" in preview and "oolong" not in preview
    assert "is purged" in text_of(visitor.post("/memories/purge", id=memory_id, confirmed="yes"))
    assert [ana.get(each).status for each in (source, memory_id, derived)] == [200, 404, 404]


def test_an_edit_replaces_the_content_and_an_untouched_form_stores_nothing(ana, visitor):
    content = {"statement": "\nAna likes\ntea & <cake> ", "note": {"keep": 1.0, "drop": None}}
    memory_id = ana.write(content=content, confidence=0.5).id
    form = edit_form(visitor.get("/memories/edit", id=memory_id))
    assert "Nothing had changed" in text_of(visitor.post("/memories/edit", id=memory_id, **form))
    form |= {"statement": "Ana likes\r\ncoffee", "rest": '{"note": {"keep": 2}}', "confidence": ""}
    assert "Saved as version 2" in text_of(visitor.post("/memories/edit", id=memory_id, **form))
    stored = ana.get(memory_id).memory
    assert stored["content"] == {"statement": "Ana likes\ncoffee", "note": {"keep": 2}}
    assert "confidence" not in stored


def test_an_edit_does_not_overwrite_a_change_that_it_has_not_seen(ana, visitor):
    memory_id = ana.write("Ana likes tea").id
    form = edit_form(visitor.get("/memories/edit", id=memory_id)) | {"statement": "Ana likes cocoa"}
    ana.patch(memory_id, content={"statement": "Ana likes coffee"}, confidence=0.7)
    refused = visitor.post("/memories/edit", id=memory_id, **form)
    assert refused.status_code == 409 and "Ana likes coffee" in text_of(refused)
    assert ana.get(memory_id).data["consumable_text"] == "Ana likes coffee"
    visitor.post("/memories/edit", id=memory_id, **edit_form(refused))
    stored = ana.get(memory_id).memory
    assert (stored["content"]["statement"], stored["confidence"]) == ("Ana likes cocoa", 0.7)


def test_a_procedure_is_drawn_and_a_bad_edit_keeps_what_was_typed(ana, visitor):
    memory_id = ana.write("How to board", type="procedural_rule", content={"fsm": MACHINE}).id
    assert 'class="machine"' in visitor.get("/memories/show", id=memory_id).text
    form = edit_form(visitor.get("/memories/edit", id=memory_id))
    for name, typed, problem in [
        ("machine", json.dumps({**MACHINE, "states": ["waiting"]}), "dest"),
        ("machine", '{"name": </textarea>', "line 1 column 10"),
        ("rest", "[" * 100_000, "is not JSON"),
        ("rest", "[]", "must be a JSON object"),
        ("rest", '{"statement": "twice"}', "field of its own"),
        ("rest", '{"weight": NaN}', "weight"),
        ("confidence", "high", "from 0 to 1"),
        ("confidence", "2", "confidence"),
    ]:
        refused = visitor.post("/memories/edit", id=memory_id, **{**form, name: typed})
        assert refused.status_code == 400 and problem in text_of(refused).partition("Statement")[0], problem
        assert edit_form(refused) == {**form, name: typed}
    assert ana.get(memory_id).memory["content"]["fsm"] == MACHINE
    changed = {**MACHINE, "initial": "aboard"}
    visitor.post("/memories/edit", id=memory_id, **{**form, "machine": json.dumps(changed)})
    assert ana.get(memory_id).memory["content"]["fsm"] == changed


@pytest.mark.parametrize(("sensitivity", "mode"), [("confidential", "masked"), ("restricted", "metadata_only")])
def test_a_reveal_is_of_one_memory_on_one_page_and_is_audited(ana, admin, visitor, sensitivity, mode):
    source = ana.write("Ana saw a cardiologist", sensitivity=sensitivity).id
    memory_id = ana.write("Ana takes warfarin", sensitivity=sensitivity, derived_from=[source]).id
    assert "warfarin" not in visitor.read("/memories/show", id=memory_id)
    assert "warfarin" not in visitor.read("/memories", q="warfarin")
    revealed = text_of(visitor.post("/memories/reveal", id=memory_id))
    assert "Ana takes warfarin" in revealed and "cardiologist" not in revealed
    again = visitor.read("/memories/show", id=memory_id)
    assert "warfarin" not in again and "reveal the content" in again
    looks = [each for each in admin.entries() if each["role"] == "reviewer" and memory_id in each["disclosed"]]
    shown = {(look["event"]["policy_context"].get("task_type"), look["disclosed"][memory_id]) for look in looks}
    assert shown == {(None, mode), ("reveal", "raw")}


def test_the_veil_holds_under_a_policy_that_ignores_sensitivity(start_gateway, sign_in):
    gateway = start_gateway(hook=CedarPolicy("permit (principal, action, resource);"))
    gateway.agent().write("Ana takes tea")
    gateway.agent().write("Ana takes warfarin", sensitivity="confidential")
    assert "Ana takes warfarin" in gateway.agent().found("takes")
    text = sign_in(gateway=gateway, tenant="acme").read("/memories", q="takes warfarin")
    assert "Ana takes tea" in text and "Masked" in text and "warfarin" not in text


def test_an_edit_from_a_veiled_view_never_stores_the_mask(ana, admin, visitor):
    memory_id = ana.write("Ana takes warfarin", sensitivity="confidential").id
    form = edit_form(visitor.get("/memories/edit", id=memory_id))
    assert visitor.post("/memories/edit", id=memory_id, **form, statement="***", rest="{}").status_code == 403
    visitor.post("/memories/edit", id=memory_id, **{**form, "sensitivity": "restricted"})
    stored = admin.get(memory_id).memory
    assert (stored["content"], stored["sensitivity"]) == ({"statement": "Ana takes warfarin"}, "restricted")

    form = edit_form(visitor.post("/memories/edit/reveal", id=memory_id))
    saved = visitor.post("/memories/edit", id=memory_id, **{**form, "statement": form["statement"] + " daily"})
    assert "warfarin" not in saved.text
    assert admin.get(memory_id).data["consumable_text"] == "Ana takes warfarin daily"


def test_the_edit_operation_takes_content_only_whole_and_only_once(ana, admin):
    asked = {"memory_id": ana.write().id, "expected_version": 1}
    assert admin.call("ext/edit", **asked, patch={"content": {"statement": "part"}}).refusal == (400, "invalid_field")
    assert admin.call("ext/edit", **asked, content={"statement": "whole"}).data["version"] == 2
    assert admin.call("ext/edit", **asked, content={"statement": "whole"}).refusal == (409, "version_mismatch")
