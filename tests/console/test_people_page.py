import asyncio
import json
from uuid import uuid4

import pytest
from typer.testing import CliRunner

from memwarden_gateway.cli import app
from memwarden_gateway.governance.subjects import erasing
from memwarden_gateway.governance.transfer.tasks.runner import TaskRunner

from ..support.agents import user
from ..support.servers import eventually
from .test_every_page import HOSTILE, fill
from .visitors import Document, text_of


@pytest.fixture
def name():
    return f"ana-{uuid4().hex[:10]}"


@pytest.fixture
def agent(site, tenant, name):
    agent = site.agent(name, tenant=tenant)
    assert agent.write("She likes tea", memory_id=f"{name}/tea").data
    assert agent.patch(f"{name}/tea", content={"statement": "She likes coffee"}).data
    assert agent.write("She takes warfarin", sensitivity="confidential").data
    assert agent.call("ext/review/submit", operation="write", payload={"memory": agent.memory("She rows")}).data
    return agent


def field(response, name):
    return next(each["value"] for tag, each in Document(response.text).elements if each.get("name") == name)


def test_each_tab_shows_its_part_and_masks_until_asked(agent, name, sign_in):
    visitor = sign_in()
    memories = text_of(visitor.post("/people/show", typed_id=f" {name} "))
    assert "She likes coffee" in memories and "Masked" in memories and "warfarin" not in memories
    assert "warfarin" in visitor.post("/people/show", id=name, reveal="yes").text
    parts = {"versions": "She likes tea", "held": "She rows", "queued": "Nothing waits", "accesses": "review/submit"}
    for section, expected in parts.items():
        page = text_of(visitor.post("/people/show", id=name, section=section))
        assert expected in page and "coffee" not in page
    assert "No memory is about them" in text_of(visitor.post("/people/show", id=name, kind="agent"))
    assert sign_in("reviewer").post("/people/show", id=name).status_code == 403


def test_pages_and_the_export_leave_nothing_out(start_gateway, sign_in, tenant, tmp_path):
    gateway = start_gateway(max_page_size=2)
    agent, visitor = gateway.agent(tenant=tenant), sign_in(gateway=gateway)
    agent.write_many([agent.memory(f"Secret {n}", memory_id=f"m{n}", sensitivity="restricted") for n in range(3)])
    first = visitor.post("/people/show", id="ana")
    token = [each["value"] for _, each in Document(first.text).elements if each.get("name") == "after"][-1]
    second = visitor.post("/people/show", id="ana", after=token)
    assert ["id=m2" in page.text for page in (first, second)] == [False, True] and "Next page" not in second.text
    assert visitor.post("/people/show", id="ana", section="versions", after=token).status_code == 400

    download = visitor.post("/people/export", id="ana")
    assert "attachment" in download.headers["content-disposition"]
    flags = ["--url", gateway.url, "--api-key", gateway.admin_key, "--tenant", tenant]
    assert CliRunner().invoke(app, ["subject", "export", "ana", str(tmp_path / "ana.jsonl"), *flags]).exit_code == 0
    # The command's file also has the accesses that the download made.
    assert (tmp_path / "ana.jsonl").read_bytes().startswith(download.content)
    rows = [json.loads(line) for line in download.text.splitlines()]
    assert [row["memory"]["content"]["statement"] for row in rows[1:4]] == ["Secret 0", "Secret 1", "Secret 2"]
    assert "access" in rows[-1]


def test_an_import_that_waits_is_listed_and_every_form_keeps_the_subjects_kind(
    start_gateway, sign_in, tenant, monkeypatch
):
    monkeypatch.setattr(TaskRunner, "_look", lambda _: asyncio.sleep(0))
    gateway = start_gateway(max_page_size=1)
    admin, visitor = gateway.admin(tenant=tenant), sign_in(gateway=gateway)
    memories = [admin.memory(f"Queued {n}", subject={"kind": "org", "id": "guild"}) for n in range(2)]
    assert admin.load(memories, execution_mode="async").data
    page = visitor.post("/people/show", kind="org", id="guild", section="queued")
    assert "Queued 0" in page.text and "Next page" in page.text
    assert page.text.count('name="kind" value="org"') == page.text.count('name="id" value="guild"') == 5


def test_an_export_is_among_the_readers_of_a_memory_whose_id_names_the_subject(site, tenant, agent, name, sign_in):
    visitor, memory_id = sign_in(), agent.write(memory_id=f"{name}-allergy", sensitivity="confidential").id
    assert visitor.post("/people/export", id=name).status_code == 200
    assert "reveal the content 1" in visitor.read("/memories/show", id=memory_id)

    def exports():
        entries = site.admin(tenant=tenant).entries(target_memory_id=memory_id)
        return [entry["disclosed"].get(memory_id) for entry in entries if entry["operation"] == "ext/subject/export"]

    assert exports() == ["raw"]
    assert site.admin(tenant=tenant).call("ext/subject/erase", subject=agent.subject).status == 200
    assert exports() == []
    assert agent.write(memory_id=memory_id).status == 200
    assert exports() == []


def test_markup_is_text_in_the_answers_to_forms(site, tenant, sign_in):
    names, visitor = fill(site, tenant, HOSTILE), sign_in()
    sections = ("memories", "versions", "held", "accesses")
    answers = [visitor.post("/people/show", id=HOSTILE, section=section) for section in sections]
    answers += [blocked := visitor.post("/people/preview", id=HOSTILE)]
    answers += [visitor.post(f"/review/show?id={names['review']}", reveal="yes")]
    answers += [visitor.post("/policy", question="view", agent=HOSTILE, subject=HOSTILE, memory_id=names["memory"])]
    answers += [visitor.post("/people/release", id=HOSTILE, hold_id=field(blocked, "hold_id"))]
    answers += [visitor.post(f"/people/{step}", id=HOSTILE, confirmation=HOSTILE) for step in ("preview", "erase")]
    for answer in answers:
        assert answer.status_code == 200 and "data-injected" in answer.text, answer.url
        assert not Document(answer.text).values("img", "data-injected"), answer.url


def test_a_hold_or_a_wrong_confirmation_stops_an_erasure(agent, name, sign_in):
    visitor = sign_in()
    wrong = visitor.post("/people/erase", id=name, confirmation="ana", reason="Ticket 9")
    assert wrong.status_code == 400 and "Nothing was erased" in wrong.text and field(wrong, "reason") == "Ticket 9"
    held = visitor.post("/people/hold", id=name, reason="Case 17")
    assert "Under a legal hold" in held.text and "Case 17" in visitor.read("/people")
    refused = visitor.post("/people/erase", id=name, confirmation=name)
    assert refused.status_code == 409 and "Case 17" in refused.text and "to confirm" not in refused.text
    assert agent.get(f"{name}/tea").data
    assert "Under a legal hold" not in visitor.post("/people/release", id=name, hold_id=field(held, "hold_id")).text
    assert "Case 18" in visitor.post("/people/hold", memory_id=f"{name}/tea", reason="Case 18").text


def test_nothing_brings_an_erased_id_back(site, agent, name, sign_in, capfd, caplog):
    visitor = sign_in()
    held = visitor.post("/people/hold", id=name, reason=f"Asked by {name}")
    replies = [held, visitor.post("/people/release", id=name, hold_id=field(held, "hold_id"), reason=f"{name} agrees")]
    replies += [erased := visitor.post("/people/erase", id=name, confirmation=name, reason=f"{name} asked")]
    replies += [visitor.post(f"/people/{page}", id=name) for page in ("show", "preview", "export")]
    replies += [visitor.post("/people/show", id=name, section="accesses", reveal="yes")]
    replies += [visitor.post("/people/receipt", receipt=field(erased, "receipt"))]
    replies += [visitor.post("/people/erase", id=name, confirmation=name)]
    for reply in replies:
        assert reply.status_code == 200 and name not in f"{reply.url} {reply.headers.raw}"
    assert not [link for link in Document(erased.text).values("a", "href") if name in link]
    assert name not in visitor.get("/audit/log.jsonl").text + "".join(capfd.readouterr()) + caplog.text
    eventually(lambda: not site.files_holding(name))
    assert visitor.post("/people/receipt", receipt="[]").status_code == 400


def test_an_unfinished_erasure_says_so_and_can_be_checked_again(site, tenant, agent, name, sign_in, monkeypatch):
    visitor = sign_in()
    with monkeypatch.context() as patched:
        patched.setattr(erasing, "_WORK_SECONDS", 0)
        pending = visitor.post("/people/erase", id=name, confirmation=name)
    assert "still being erased" in pending.text and "Check again" in pending.text
    again = {each: field(pending, each) for each in ("id", "kind", "confirmation")}
    assert "The erasure is complete" in visitor.post("/people/erase", **again).text
    assert "Blanked by an erasure" in visitor.read("/audit")
    assert "An erasure blanked" in visitor.read("/audit/event", sequence=1)


def test_an_erasure_from_the_look_up_to_a_receipt_that_verifies(site, tenant, agent, name, browse):
    tab = browse("/people")
    tab.get_by_label("Subject id").fill(name)
    tab.get_by_role("button", name="Look up").click()
    tab.get_by_role("button", name="Erase…").click()
    tab.wait_for_url("**/people/preview")
    assert tab.locator(".counts dd").all_inner_texts()[:2] == ["2", "1"]
    erase = tab.get_by_role("button", name="Erase and get a receipt")
    assert erase.is_disabled()
    tab.get_by_label("to confirm").fill(name)
    erase.click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download the receipt").click()
    assert name not in download.value.suggested_filename + tab.url + tab.title() + str(tab.context.cookies())

    admin = site.admin(tenant=tenant)
    flags = ["--subject", name, "--public-key", admin.call("ext/audit/key").data["public_key"]]
    verified = CliRunner().invoke(app, ["receipt", "verify", str(download.value.path()), *flags])
    assert verified.exit_code == 0 and "Memories: 2" in verified.stdout
    assert admin.call("ext/subject/export", subject=user(name)).data["memories"] == []
