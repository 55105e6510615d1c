import csv
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from memwarden_gateway.cli import app

from .visitors import Document, text_of


def sequences(response):
    assert response.status_code == 200, text_of(response)
    return [int(each) for each in Document(response.text).values("tr", "data-sequence")]


def test_filters_and_an_events_details(site, tenant, sign_in):
    ana, bo = site.agent(tenant=tenant), site.agent("bo", tenant=tenant, name="scout")
    memory_id = ana.write().id
    assert ana.found("tea") and bo.get(memory_id).error
    visitor = sign_in("auditor")
    for filters, expected in [
        ({"decision": "deny"}, [3]),
        ({"agent": " scout "}, [3]),
        ({"subject": "ana"}, [2, 1]),
        ({"memory": memory_id}, [3, 2, 1]),
        ({"action": "search", "since": "2h"}, [2]),
        ({"until": "2001-01-01"}, []),
    ]:
        assert sequences(visitor.get("/audit", **filters)) == expected, filters
    assert "Since: takes a date" in text_of(visitor.get("/audit", since="yesterday"))
    assert f"Memories shown MemoryShown as {memory_id}raw" in visitor.read("/audit/event", sequence=2)
    assert [visitor.get("/audit/event", sequence=each).status_code for each in (0, 999, "x")] == [404, 404, 400]


def test_paging_and_exports_leave_nothing_out(start_gateway, sign_in, tenant, tmp_path):
    gateway = start_gateway(max_page_size=4)
    agent = gateway.agent("Zoë", tenant=tenant, name="=HYPERLINK(1)")
    agent.write_many([agent.memory() for _ in range(9)])
    visitor = sign_in("auditor", gateway=gateway)
    seen = sequences(page := visitor.get("/audit", subject="Zoë"))
    while older := re.search(r'rel="next" href="([^"]+)"', page.text):
        seen += sequences(page := visitor.http.get(older[1].replace("&amp;", "&")))
    assert len(seen) >= 9 and seen == list(range(len(seen), 0, -1))

    table = visitor.get("/audit/events.csv", subject="Zoë").content.decode("utf-8-sig")
    rows = [(int(row["sequence"]), row["agent"], row["subject"]) for row in csv.DictReader(io.StringIO(table))]
    assert rows == [(each, "'=HYPERLINK(1)", "Zoë") for each in reversed(seen)]
    lines = visitor.get("/audit/events.jsonl", subject="Zoë").text.splitlines()
    assert [json.loads(line)["sequence"] for line in lines] == seen[::-1]
    (tmp_path / "log.jsonl").write_bytes(visitor.get("/audit/log.jsonl").content)
    assert CliRunner().invoke(app, ["audit", "verify", str(tmp_path / "log.jsonl")]).exit_code == 0
    assert sign_in("reviewer", gateway=gateway).get("/audit/log.jsonl").status_code == 403


def test_ones_own_reads_of_the_log_are_shown_only_when_asked_for(sign_in):
    visitor, other = sign_in("auditor"), sign_in("auditor")
    assert visitor.read("/audit").count("audit/tail") == visitor.read("/audit").count("audit/tail") == 0
    assert visitor.read("/audit", own="yes").count("audit/tail") == 2
    assert other.read("/audit").count("audit/tail") == 3


def test_a_wait_is_ended_by_news_and_not_by_other_readers(site, tenant):
    admin = site.admin(tenant=tenant)
    with ThreadPoolExecutor() as pool:
        assert admin.entries() == []
        waiting = pool.submit(admin.entries, after=0, wait_seconds=50)
        with pytest.raises(TimeoutError):
            waiting.result(0.6)
        assert site.agent(tenant=tenant).write().data
        assert [entry["operation"] for entry in waiting.result()] == ["ext/audit/tail", "write"]
    assert admin.call("ext/audit/tail", wait_seconds=1).status == 400
    assert admin.call("ext/audit/tail", after=0, wait_seconds=61).status == 400


def test_following_live_shows_what_matches_and_adds_little_to_the_log(site, tenant, browse):
    tab = browse("/audit?agent=scout", "auditor")
    assert tab.get_by_text("No event matches").is_visible()
    with tab.expect_request("**/audit/news?*"):
        tab.get_by_role("button", name="Follow live").click()
    assert site.agent(tenant=tenant).write(memory_id="unwanted").data
    with tab.expect_request("**/audit/news?*"):
        assert site.agent(tenant=tenant, name="scout").write(memory_id="<b>wanted</b>").data
    assert tab.locator("[data-events] tbody td:nth-child(6)").all_inner_texts() == ["<b>wanted</b>"]
    assert not tab.get_by_text("No event matches").count()
    tab.get_by_role("button", name="Follow live", pressed=True).click()
    # One for the page and one for the news. A wait that is given up answered nothing, so it is no event.
    assert [entry["operation"] for entry in site.admin(tenant=tenant).entries()].count("ext/audit/tail") == 2
