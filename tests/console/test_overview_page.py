from memwarden_gateway.governance.oversight.overview import upkeep
from memwarden_gateway.ledger.audit.audit_index import BLOCK
from memwarden_gateway.ledger.verifying import stepwise

from .visitors import Document, text_of

LONG_AGO = "2020-01-01T00:00:00Z"
MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'


def state_of(agent, memory_id):
    return agent.call("get", memory_id=memory_id).memory["backend_ref"]["mgp_state"]


def test_an_empty_tenant_is_told_what_to_do(site, tenant, sign_in):
    site.agent(tenant=f"not-{tenant}").write("walrus", created_at=LONG_AGO)
    text = sign_in().read("")
    assert "No memories yet" in text
    assert "memwarden remember" in text
    assert "walrus" not in text


def test_each_list_has_the_action_that_empties_it(site, tenant, sign_in):
    ana, reviewer = site.agent(tenant=tenant), sign_in("reviewer")
    pinned, expired = (ana.write(word, created_at=LONG_AGO).id for word in ("owls", "eels"))
    twins = [ana.write("Ana drinks green tea").id for _ in range(2)]
    rivals = [ana.write(f"Ana owns {count} cats").id for count in (2, 3)]
    page = reviewer.get("/overview")
    assert {pinned, expired, *twins, *rivals} <= set(Document(page.text).values("input", "value"))

    assert reviewer.post("/overview/keep", id=rivals, keep=pinned).status_code == 400
    reviewer.post("/overview/pin", id=pinned)
    reviewer.post("/overview/expire", id=expired)
    reviewer.post("/overview/merge", id=twins, keep=twins[1])
    text = text_of(reviewer.post("/overview/keep", id=rivals, keep=rivals[0]))
    for said in ("expired 1 other", "No memories contradict", "No memories repeat", "recent, recalled or pinned"):
        assert said in text
    for path, ids, ended in (("/overview/keep", rivals, rivals[1]), ("/overview/merge", twins, twins[0])):
        assert "no longer active" in text_of(reviewer.post(path, id=ids, keep=ended))
    active = [each for each in (pinned, expired, *twins, *rivals) if state_of(ana, each) == "active"]
    assert active == [pinned, twins[1], rivals[0]]


def test_an_empty_list_does_not_speak_for_memories_that_were_not_compared(site, tenant, sign_in, monkeypatch):
    monkeypatch.setattr(upkeep, "MOST_SURVEYED", 2)
    for word in ("owls", "owls", "eels"):
        site.agent(tenant=tenant).write(word)
    assert "Among the newest 2, none repeat each other" in sign_in().read("/overview")


def test_text_is_text_and_is_kept_from_auditors_and_behind_the_veil(site, tenant, sign_in):
    ana = site.agent(MARKUP, tenant=tenant)
    for _ in range(2):
        ana.write(f"walrus {MARKUP}", created_at=LONG_AGO)
        ana.write("narwhal", created_at=LONG_AGO, sensitivity="confidential")
    page = sign_in().get("/overview")
    assert f"walrus {MARKUP}" in text_of(page)
    assert "Masked semantic fact" in text_of(page)
    assert "narwhal" not in page.text
    assert "x" not in Document(page.text).values("img", "src")
    audited = sign_in("auditor").read("/overview")
    assert "of 4 stored" in audited
    assert "walrus" not in audited


def test_the_page_outlives_its_backend(site, tenant, sign_in, monkeypatch):
    async def fail():
        raise OSError

    site.agent(tenant=tenant).write()
    monkeypatch.setattr(site.gateway.services.router.adapter("sqlite"), "check", fail)
    text = sign_in().read("/overview")
    assert "sqlite does not answer" in text
    assert "cannot be listed" in text


def test_the_chain_is_checked_to_its_end_and_a_break_shows(site, tenant, browse, monkeypatch):
    monkeypatch.setattr(stepwise, "_PAGES_A_STRETCH", 1)
    ana = site.agent(tenant=tenant)
    ana.write_many([ana.memory(f"word{number}x") for number in range(BLOCK)])
    page = browse("/overview")
    page.locator("#chain", has_text="Verified").wait_for()

    edit = "UPDATE audit_events SET recorded_at = recorded_at + ? WHERE tenant = ? AND sequence = 2"
    site.sql(edit, 1, tenant)
    try:
        page.reload()
        page.locator("#chain.bad", has_text="Event 2").wait_for()
    finally:
        site.sql(edit, -1, tenant)
