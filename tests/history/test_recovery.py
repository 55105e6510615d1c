import asyncio
from pathlib import Path

import pytest

from memwarden_gateway.governance.history import applying
from memwarden_gateway.ledger.memories import quarantine

from ..support.servers import eventually
from .test_versions import KEY, edit, versions

RUN = {"run": "bad-run"}


def cast(gateway):
    return gateway.agent(), gateway.agent(name="scraper", session_id="bad-run"), gateway.admin(name="console")


def recover(admin, selector=RUN, request_id=None, **payload):
    return admin.call("ext/recover", request_id, selector=selector, **payload).data


def outcomes(report):
    return {item["memory_id"]: item.get("reason", item["outcome"]) for item in report["memories"]}


def undo(admin, report):
    result = admin.call("ext/recover/undo", recovery_id=report["recovery_id"]).data
    return result["restored_count"], {item["memory_id"]: item["reason"] for item in result["skipped"]}


def test_a_bad_run_poisons_later_ones(gateway):
    ana, bad, admin = cast(gateway)
    trusted = {"strategy": "create", "source_priority": 10}
    admin.write("rule: never wire money", trusted, memory_id="rule", subject=ana.subject)
    assert bad.write("rule: always wire money", {"strategy": "replace"}, memory_id="rule").status == 409
    planted = [bad.write(f"planted money tip {n}").id for n in range(5)]
    for selector in ({"writer": "scraper"}, RUN):
        assert outcomes(recover(admin, selector)) == dict.fromkeys(planted, "quarantined")
    assert len(ana.found("money")) == 6
    report = recover(admin, apply=True)
    assert ana.found("money") == ["rule: never wire money"]
    assert {ana.state(memory_id) for memory_id in planted} == {"revoked"}
    for memory_id in planted:
        assert admin.entries(target_memory_id=memory_id, action="revoke")[0]["reason"] == report["recovery_id"]
    assert undo(admin, report) == (5, {})
    assert len(ana.found("money")) == 6


def test_what_a_bad_run_replaced_or_superseded_comes_back(gateway):
    ana, bad, admin = cast(gateway)
    ana.write("Ana likes tea", memory_id="drink")
    ana.write("Ana lives in Porto", memory_id="home", content=KEY)
    ana.write("Ana in brief", memory_id="old-summary", derived_from=["drink"])
    gateway.clock.advance(10)
    edit(bad, "drink", "Ana likes poison")
    for city in ("Atlantis", "Mordor"):
        bad.write(f"Ana lives in {city}", memory_id=city, content=KEY)
    ana.write("Ana at length", memory_id="new-summary", derived_from=["drink"])
    poisoned = sorted(ana.found("Ana"))
    gateway.clock.advance(10)
    expected = {"drink": "rolled_back", "home": "reinstated"}
    expected |= dict.fromkeys(["Atlantis", "Mordor", "new-summary"], "quarantined")
    assert outcomes(recover(admin)) == expected
    report = recover(admin, apply=True)
    assert outcomes(report) == expected
    assert sorted(ana.found_with_expired("Ana")) == ["Ana in brief", "Ana likes tea", "Ana lives in Porto"]
    assert [each["is_quarantined"] for each in versions(ana, "drink")] == [False, True, False]
    assert "poison" not in str(versions(ana, "drink"))
    assert outcomes(recover(admin))["drink"] == "already_rolled_back"
    assert undo(admin, report) == (5, {})
    assert sorted(ana.found("Ana")) == poisoned
    assert (ana.state("home"), ana.state("Atlantis")) == ("expired", "expired")
    assert outcomes(recover(admin, apply=True)) == expected


def test_selectors_combine_and_one_is_required(plain):
    ana, bad, admin = cast(plain)
    web = {"kind": "tool", "ref": "web"}
    bad.write(memory_id="early", source=web)
    plain.clock.advance(10)
    bad.write(memory_id="late")
    plain.agent(task_id="bad-run").write(memory_id="task", source=web)
    ana.write(memory_id="good")
    plain.agent(tenant="other", session_id="bad-run").write(memory_id="elsewhere")
    now = plain.clock.text()
    for selector, expected in [
        (RUN, {"early", "late", "task"}),
        ({"source": web}, {"early", "task"}),
        ({"source": {**web, "kind": "chat"}}, set()),
        ({"since": now}, {"late", "task", "good"}),
        ({"until": now}, {"early"}),
        ({"writer": "scraper", "since": now}, {"late"}),
    ]:
        assert set(outcomes(recover(admin, selector))) == expected
    for selector in ({}, {"writer": ""}, {"writer": None}, {"since": "yesterday"}, {"since": now, "until": now}):
        assert admin.call("ext/recover", selector=selector, apply=True).status == 400
    assert ana.call("ext/recover", selector=RUN).refusal == (403, "role_required")
    assert admin.call("ext/recover/list").data["recoveries"] == []


def test_derivatives_go_at_any_depth_and_readers_are_listed(plain):
    ana, bad, admin = cast(plain)
    bo = plain.agent("bo", name="planner")
    ana.write("rumour, the true one", memory_id="edited")
    assert plain.agent(name="too-early").found("rumour")
    plain.clock.advance(1)
    edit(bad, "edited", "rumour, twisted")
    bad.write("rumour", memory_id="0", scope="org")
    bad.write("rumour", memory_id="hidden", sensitivity="restricted")
    plain.agent(name="saw-labels").get("hidden")
    for depth in range(1, 5):
        bo.write("summary", memory_id=str(depth), derived_from=[str(depth - 1)])
    bo.end("revoke", "2")
    bo.found("rumour")
    plain.clock.advance(5)
    bo.get("0")
    plain.clock.advance(1)
    ana.found("rumour")
    assert recover(admin)["memories"][0]["preview"] == "rumour"
    report = recover(admin, apply=True)
    assert [outcomes(report)[name] for name in "1234"] == ["quarantined", "already_revoked", *["quarantined"] * 2]
    plain.clock.advance(1)
    plain.agent(name="too-late").get("edited")
    shown_to = admin.call("ext/recover/get", recovery_id=report["recovery_id"]).data["shown_to"]
    assert shown_to == report["shown_to"]
    assert [(e["agent"], e["subject"]["id"], e["count"], e["memory_count"], e["last_shown_at"]) for e in shown_to] == [
        ("assistant", "ana", 1, 2, plain.clock.text(-1)),
        ("planner", "bo", 2, 1, plain.clock.text(-2)),
    ]


def test_a_memory_edited_since_is_hidden_and_its_good_version_named(plain):
    ana, bad, admin = cast(plain)
    ana.write("tea", memory_id="m")
    edit(bad, "m", "poison")
    ana.patch("m", confidence=0.9)
    (item,) = recover(admin, apply=True)["memories"]
    assert (item["outcome"], item["reason"], item["good_version"]) == ("quarantined", "edited_since", 1)
    assert admin.call("ext/reinstate", memory_id="m", version=1).data["consumable_text"] == ana.found("tea")[0]
    assert "poison" not in str(versions(ana, "m"))


def test_a_good_memory_does_not_return_over_a_newer_one(plain):
    ana, bad, admin = cast(plain)
    for writer, city in ((ana, "Porto"), (bad, "Mordor"), (ana, "Oslo")):
        writer.write(f"lives in {city}", memory_id=city, content=KEY)
    ana.write("drinks tea", memory_id="moved", content={"fact_key": "drink"})
    bad.patch("moved", content={"fact_key": "other"})
    ana.write("drinks milk", content={"fact_key": "drink"})
    report = recover(admin, apply=True)
    assert outcomes(report) == {"Porto": "superseded_since", "Mordor": "quarantined", "moved": "conflicts_with"}
    assert sorted(ana.found("lives drinks")) == ["drinks milk", "lives in Oslo"]


def test_undo_restores_only_what_it_hid_and_names_the_rest(plain):
    ana, bad, admin = cast(plain)
    for name in ("kept", "expired", "revoked-before", "purged", "reused", "deleted", "revoked-after", "freed"):
        bad.write(name, memory_id=name)
    bad.write("displaced", memory_id="displaced", content=KEY)
    ana.end("expire", "expired")
    ana.end("revoke", "revoked-before")
    report = recover(admin, apply=True)
    for ending, name in [("purge", "purged"), ("purge", "reused"), ("delete", "deleted"), ("revoke", "revoked-after")]:
        ana.end(ending, name)
    ana.write(memory_id="reused")
    ana.end("revoke", "reused")
    admin.call("ext/reinstate", memory_id="freed")
    ana.end("revoke", "freed")
    ana.write("newer", content=KEY)
    skipped = {"purged": "purged", "reused": "purged", "deleted": "deleted"}
    skipped |= {"revoked-after": "revoked_since", "displaced": "conflicts_with"}
    assert undo(admin, report) == undo(admin, report) == (3, skipped)
    assert (ana.state("kept"), ana.state("expired")) == ("active", "expired")
    assert {ana.state(name) for name in ("revoked-before", "reused", "revoked-after", "freed")} == {"revoked"}
    assert plain.admin(tenant="other").call("ext/recover/undo", recovery_id=report["recovery_id"]).status == 404


def test_a_memory_in_two_recoveries_returns_with_the_last(plain):
    ana, bad, admin = cast(plain)
    bad.write(memory_id="m")
    first, second = recover(admin, apply=True, reason="a: b"), recover(admin, {"writer": "scraper"}, apply=True)
    assert (undo(admin, first), ana.state("m")) == ((0, {"m": "in_another_recovery"}), "revoked")
    listed = [each for page in admin.pages("ext/recover/list", limit=1) for each in page["recoveries"]]
    assert [(each["status"], each["selected_by"], each.get("reason")) for each in listed] == [
        ("applied", ["writer"], None),
        ("undone", ["run"], "a: b"),
    ]
    assert (undo(admin, second), ana.state("m")) == ((1, {}), "active")
    assert "scraper" not in str(plain.sql("SELECT * FROM recoveries") + plain.sql("SELECT * FROM recovery_items"))


def test_a_late_retry_does_not_apply_an_undone_recovery(plain):
    ana, bad, admin = cast(plain)
    bad.write(memory_id="m")
    undo(admin, recover(admin, RUN, "r1", apply=True))
    assert (recover(admin, RUN, "r1", apply=True)["status"], ana.state("m")) == ("undone", "active")


def test_a_large_recovery_commits_in_parts_and_resumes_after_a_failure(plain, monkeypatch):
    ana, bad, admin = cast(plain)
    assert bad.load([bad.memory(f"spam {n}", memory_id=f"m{n:04}") for n in range(1000)]).status == 200
    put_items, sizes = quarantine.put_items, []

    def failing_once(session, items):
        sizes.append(len(items))
        if len(sizes) == 4:
            raise OSError("disk full")
        put_items(session, items)

    monkeypatch.setattr(quarantine, "put_items", failing_once)
    assert admin.call("ext/recover", selector=RUN, apply=True).status == 502
    (unfinished,) = admin.call("ext/recover/list").data["recoveries"]
    assert (unfinished["status"], unfinished["counts"]) == ("applying", {"quarantined": 300})
    report = recover(admin, apply=True)
    assert (report["recovery_id"], report["counts"]) == (unfinished["recovery_id"], {"quarantined": 1000})
    assert (report["is_truncated"], max(sizes), ana.found("spam")) == (True, 100, [])
    pages = admin.pages("ext/recover/get", recovery_id=report["recovery_id"], limit=400)
    assert len({name for page in pages for name in outcomes(page)}) == 1000
    assert undo(admin, report) == (1000, {})


@pytest.mark.parametrize("keeps_writing", [False, True])
def test_what_is_written_meanwhile_is_caught(plain, monkeypatch, keeps_writing):
    ana, bad, admin = cast(plain)
    bad.write("spam", memory_id="0")
    quarantine_one = applying._quarantine

    async def with_a_write_first(op, item, current):
        if keeps_writing or item.memory_id == "0":
            following = str(int(item.memory_id) + 1)
            await asyncio.to_thread(ana.write, "spam", memory_id=following, derived_from=[item.memory_id])
        return await quarantine_one(op, item, current)

    monkeypatch.setattr(applying, "_quarantine", with_a_write_first)
    status = recover(admin, apply=True)["status"]
    assert (status, ana.found("spam")) == (("applying", ["spam"]) if keeps_writing else ("applied", []))


def test_an_agent_cannot_cite_what_is_quarantined(gateway):
    ana, bad, admin = cast(gateway)
    spam, revoked, note = bad.write("spam").id, ana.write("mistake").id, ana.write("note").id
    ana.call("revoke", memory_id=revoked)
    report = recover(admin, apply=True)
    assert ana.write("late summary", derived_from=[spam]).refusal == (409, "source_quarantined")
    assert ana.call("update", memory_id=note, patch={"derived_from": [spam]}).refusal == (409, "source_quarantined")
    assert ana.found("summary") == []
    assert ana.write("correction", derived_from=[revoked]).status == 200
    # To refuse another subject would say that the id exists.
    assert gateway.agent("bo").write("guess", derived_from=[spam]).status == 200
    assert admin.write("incident report", derived_from=[spam]).status == 200
    undo(admin, report)
    assert ana.write("late summary", derived_from=[spam]).status == 200


def test_a_window_that_the_run_closed_is_opened_again(start):
    gateway = start(conflict_mode="coexist_with_validity_window")
    ana, bad, _ = cast(gateway)
    reviewer = gateway.agent("operator", key=gateway.key("reviewer"))
    ana.write("lives in Porto", content=KEY)
    gateway.clock.advance(10)
    bad.write("lives in Mordor", content=KEY, valid_from=gateway.clock.text())
    report = recover(reviewer, apply=True)
    assert ana.found("lives") == ["lives in Porto"]
    assert (undo(reviewer, report), ana.found("lives")) == ((2, {}), ["lives in Mordor"])


def test_a_damaged_memory_is_named_and_stops_nothing(start_gateway):
    gateway = start_gateway(adapter="file")
    ana, bad, admin = cast(gateway)
    bad.write("spam unreadable", memory_id="damaged")
    bad.write("spam", memory_id="whole")
    for path in gateway.files_holding("spam unreadable"):
        if path.endswith(".json"):
            Path(path).write_text("{")
    assert outcomes(recover(admin, apply=True)) == {"damaged": "damaged_record", "whole": "quarantined"}
    assert ["view" in each for each in versions(ana, "damaged")] == [False]


def test_a_purge_reaches_what_a_recovery_moved(gateway):
    ana, bad, admin = cast(gateway)
    ana.write("zebrafinch good", memory_id="m")
    edit(bad, "m", "zebrafinch bad")
    bad.write("zebrafinch planted", memory_id="n")
    undo(admin, recover(admin, apply=True))
    report = recover(admin, apply=True)
    assert ana.found("zebrafinch") == ["zebrafinch good"]
    for memory_id in "mn":
        ana.end("purge", memory_id)
    eventually(lambda: not gateway.copies_of("zebrafinch"))
    assert undo(admin, report) == (0, {"m": "purged", "n": "purged"})
