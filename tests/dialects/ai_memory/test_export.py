import json
import time

import pytest

from memwarden_gateway.dialects.ai_memory.project import Project

from .projects import PROJECT, amp_id, days_ago, entry


def copies_everywhere():
    doomed = entry(1, "gotcha", "zebra", meta={"detailRef": "details/long.md"})
    for name in ("branches/other.jsonl", "archive/2025-12.jsonl", "global.jsonl", "../inferno/sessions.jsonl"):
        yield name, doomed
    for name in ("details.jsonl", "details.local.jsonl"):
        yield name, {"id": amp_id(1), "body": "zebra detail"}
    # As a write that was killed leaves them.
    yield from ((f"{folder}/.memwarden-1.part", doomed) for folder in (".", "..", "branches"))
    yield from (("details/long.md", "zebra"), (f"details/{amp_id(1)}.md", "zebra"))


@pytest.mark.parametrize("ending", ["expire", "revoke", "delete", "purge", "erase", "confidential"])
def test_an_ended_entry_leaves_every_file(shop, ending):
    shop.load(entry(1, "gotcha", "zebra"))
    shop.do("export")
    shop.do("inject")
    for name, line in copies_everywhere():
        shop.put(name, line)
    shop.put("sessions.jsonl", entry(2, msg="never imported"))
    assert len(shop.holding("zebra")) == 17
    if ending == "erase":
        assert shop.admin.call("ext/subject/erase", subject=PROJECT).status in (200, 202)
        assert shop.do("import")["ended"] == 1
    elif ending == "confidential":
        shop.admin.patch(shop.memories()["zebra"]["memory_id"], sensitivity="confidential")
    else:
        shop.end(ending, "zebra")
    assert shop.do("export")["removed"] == 1
    assert shop.holding("zebra") == [] and shop.messages() == ["never imported"]


def test_an_erased_users_preferences_go_and_stay_gone(shop):
    shop.put("details.local.jsonl", {"id": amp_id(1), "body": "zebra"})
    shop.load(entry(1, "preference", "zebra"), entry(2))
    shop.admin.call("ext/subject/erase", subject={"kind": "user", "id": "ana"})
    assert shop.do("import")["ended"] == 1
    shop.do("export")
    assert shop.holding("zebra") == [] and shop.messages() == ["note 2"]


def test_a_detail_goes_even_if_its_entry_went_first(shop):
    shop.put("details.jsonl", {"id": amp_id(1), "body": "zebra"})
    shop.load(entry(1))
    (shop.folder / "sessions.jsonl").unlink()
    shop.end("purge", "note 1")
    shop.do("export")
    assert shop.holding("zebra") == [] and shop.entries() == []


def test_what_the_gateway_never_held_is_kept_byte_for_byte(shop):
    shop.load(entry(1), entry(2))
    strangers = b'{ "type":"NOTE", "msg":"new", "ts":1, "x":1 }\nnot json \xff\xfe\n\n{"half'
    with (shop.folder / "sessions.jsonl").open("ab") as file:
        file.write(strangers)
    shop.end("purge", "note 1")
    report = shop.do("export")
    assert (report["not_imported"], report["unreadable"]) == (1, 2)
    assert (shop.folder / "sessions.jsonl").read_bytes() == json.dumps(entry(2)).encode() + b"\n" + strangers + b"\n"
    assert shop.do("export")["changed"] == []


def test_a_line_appended_during_an_export_is_kept(shop, monkeypatch):
    shop.load(entry(1))
    shop.end("purge", "note 1")
    late, entries = [entry(2)], Project.entries

    def with_another_writer(project):
        if late:
            shop.put("sessions.jsonl", late.pop())
        return entries(project)

    monkeypatch.setattr(Project, "entries", with_another_writer)
    shop.do("export")
    assert shop.entries() == [entry(2)] and not list(shop.root.rglob("*.part"))


def test_a_correction_reaches_every_copy(shop):
    shop.load(entry(1, msg="zebra"))
    for name in ("branches/other.jsonl", "archive/2025-12.jsonl", "../inferno/sessions.jsonl"):
        shop.put(name, entry(1, msg="zebra"))
    shop.admin.patch(shop.memories()["zebra"]["memory_id"], content={"statement": "horse"})
    shop.do("export")
    assert shop.holding("zebra") == [] and shop.entries("branches/other.jsonl") == [entry(1, msg="horse")]


def test_memories_from_mgp_are_entries_until_purged(shop):
    rule = shop.write("Run the linter", type="procedural_rule")
    shop.write("Stopped at the cart", type="checkpoint_pointer", created_at="2030-01-02T00:00:00Z")
    claims = {"aimemory:type": "gotcha", "aimemory:id": amp_id(1), "aimemory:line": "x", "aimemory:tool": "ed"}
    shop.write("Odd fields", extensions=claims | {"aimemory:meta": 3}, created_at="1960-01-01T00:00:00Z")
    shop.write("Masked", sensitivity="confidential")
    shop.write("Another project", subject={"kind": "custom", "id": "project:other"})
    shop.agent.write("A private fact")
    assert shop.do("export")["withheld"] == 1 and shop.holding("Masked") == []
    assert [(each["type"], each["msg"], each.get("tags")) for each in shop.entries()] == [
        ("gotcha", "Odd fields", None),
        ("pattern", "Run the linter", None),
        ("note", "Stopped at the cart", ["bookmark"]),
    ]
    assert shop.do("import")["known"] == 3
    shop.admin.end("purge", rule)
    assert shop.do("import")["ended"] == shop.do("export")["removed"] == 1 and shop.holding("linter") == []


def test_a_long_message_is_cut_and_kept_whole_in_its_detail(shop):
    shop.load(entry(1, msg="x" * 501), entry(2, msg="y" * 500))
    shop.do("export")
    assert shop.messages() == ["x" * 499 + "…", "y" * 500]
    assert shop.lines("details.jsonl") == [{"id": amp_id(1), "body": "x" * 501, "memwarden": {"format": 1}}]
    assert shop.do("import")["remarks"] == shop.do("export")["changed"] == []
    shop.admin.patch(shop.memories()["x" * 501]["memory_id"], content={"statement": "short"})
    shop.do("export")
    assert shop.holding("xxx") == []


def test_a_detail_that_was_never_imported_stays_until_its_entry_ends(shop):
    shop.load(written := entry(1, meta={"detailRef": "details.local.jsonl"}))
    shop.put("details.local.jsonl", {"id": amp_id(1), "body": "zebra"})
    shop.do("export")
    assert shop.entries() == [written] and shop.holding("zebra") == [".ai-memory/details.local.jsonl"]
    shop.end("purge", "note 1")
    shop.do("export")
    assert shop.holding("zebra") == []


def test_another_projects_copy_is_not_this_ones_to_remove(shop):
    shop.write("From MGP")
    shop.do("export")
    (shop.folder / "amp.json").write_text('{"project": "fork"}')
    assert shop.do("export")["not_imported"] == shop.do("import")["imported"] == 1
    assert shop.do("export")["exported"] == len(shop.entries()) == 1


def test_a_committed_preference_stays_committed_but_is_not_updated_there(shop):
    shop.put("branches/no-git.jsonl", entry(1, "preference", "tabs"))
    shop.do("import")
    shop.do("export")
    assert shop.holding("tabs") == [".ai-memory/branches/no-git.jsonl", ".ai-memory/global.jsonl"]
    shop.admin.patch(shop.memories()["tabs"]["memory_id"], content={"statement": "wide tabs"})
    shop.do("export")
    assert shop.holding("tabs") == [".ai-memory/global.jsonl"]


def test_preferences_go_only_where_git_does_not_look(shop):
    shop.start_git()
    shop.agent.write("Ana likes tabs", type="preference", content={"detail": "tabs, always"})
    shop.gateway.agent("bo", tenant=shop.tenant).write("Bo likes spaces", type="preference")
    shop.load(entry(1, "preference", "Wide tabs"))
    shop.do("inject")
    shop.do("export")
    assert shop.holding("tabs") == [".ai-memory/details.local.jsonl", ".ai-memory/global.jsonl"]
    assert shop.git("check-ignore", *shop.holding("tabs")).split() == shop.holding("tabs")
    assert (shop.folder / "global.jsonl").stat().st_mode & 0o777 == 0o600 and shop.holding("spaces") == []


def test_a_first_export_makes_the_folder(shop):
    shop.folder.rmdir()
    assert shop.run("export").stdout.endswith("Exported 0 entries.\n")
    assert list(shop.files()) == [".ai-memory/amp.json", ".ai-memory/handoff.md", ".ai-memory/sessions.jsonl"]
    assert json.loads((shop.folder / "amp.json").read_text()) == {"amp": "1.0", "project": "shop"}


def test_the_oldest_surplus_is_archived_once(shop):
    shop.configure(maxEntries=10)
    shop.load(entry(1, tags=["bookmark"]), entry(2, "gotcha"), *map(entry, range(3, 12)))
    shop.put("sessions.jsonl", entry(0, msg="never imported"))
    assert shop.do("export")["rotated"] == 2
    assert shop.messages(time.strftime("archive/%Y-%m.jsonl", time.gmtime())) == ["gotcha 2", "note 3"]
    assert len(shop.entries()) == 10 and {"note 1", "never imported"} <= {*shop.messages()}
    assert shop.do("export")["changed"] == [] and len(shop.memories()) == 11


@pytest.mark.parametrize(("strategy", "most", "dropped"), [("prune-old", 10, 2), ("prune-old", 11, 0), ("none", 10, 0)])
def test_pruning_spares_gotchas_bookmarks_and_recent_entries(shop, strategy, most, dropped):
    shop.configure(maxEntries=most, rotationStrategy=strategy)
    old = [entry(1), entry(2, "decision"), entry(3, "gotcha"), entry(4, tags=["bookmark"])]
    entries = [each | {"ts": days_ago(91)} for each in old] + [entry(n, ts=days_ago(89)) for n in range(5, 12)]
    shop.load(*entries)
    shop.do("export")
    assert shop.entries() == entries[dropped:] and shop.do("export")["changed"] == []


def test_rotation_by_age_archives_by_the_entrys_month(shop):
    shop.configure(rotation={"auto": True, "archivableTypes": ["note", "gotcha"]})
    kept = [entry(2, "gotcha", ts=1), entry(3, "attempt", ts=1), entry(4, ts=days_ago(29))]
    shop.load(entry(1, ts=0), *kept)
    shop.do("export")
    assert shop.entries() == kept and shop.messages("archive/sessions-1970-01.jsonl") == ["note 1"]


def test_blocks_that_cannot_be_renewed_are_named(shop):
    (shop.root / "CLAUDE.md").write_text("<!-- AMP:START -->\nold\n")
    (shop.root / ".cursorrules").write_text("<!-- infernoflow:start -->\nold\n<!-- infernoflow:end -->\n")
    shop.write("Still exported")
    done = shop.run("export")
    assert done.exit_code == 1 and "Not renewed: CLAUDE.md" in done.stderr and "infernoflow's" in done.stderr
    assert shop.messages() == ["Still exported"] and len(shop.holding("old\n")) == 2
