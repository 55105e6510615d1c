import json

import pytest

from memwarden_gateway.dialects.ai_memory.git import slug
from memwarden_gateway.dialects.ai_memory.ids import derived_entry_id, new_entry_id

from .projects import PROJECT, TS, Workspace, amp_id, entry

WHOLE = entry(
    1,
    "gotcha",
    "Prices are in øre\u2028not kroner",
    file="src/cart.py",
    line=7,
    function="total",
    tags=["money", "cart"],
    related=[amp_id(2)],
    source="git-hook",
    session="monday",
    tool="cursor",
    confidence=0.7,
    meta={"author": "ana", "result": "partial", "own": {"a": [1]}},
)


def test_every_field_survives_the_gateway(shop):
    shop.load(json.dumps(WHOLE, ensure_ascii=False))
    (shop.folder / "sessions.jsonl").unlink()
    shop.do("export")
    assert shop.entries() == [WHOLE]
    memory = shop.memories()[WHOLE["msg"]]
    assert (memory["subject"], memory["scope"], memory["confidence"]) == (PROJECT, "shared_team", 0.7)
    assert memory["source"] == {"kind": "document", "ref": ".ai-memory/sessions.jsonl"}
    assert (memory["assertion_mode"], memory["created_at"]) == ("imported", "2026-01-01T00:00:00.001Z")
    assert memory["content"]["keywords"] == ["money", "cart"] and memory["extensions"]["aimemory:id"] == amp_id(1)
    assert shop.gateway.agent("bo", tenant=shop.tenant).found("prices") == [WHOLE["msg"]]


def test_each_type_has_its_memory_type(shop):
    wanted = {
        **dict.fromkeys(("gotcha", "pattern"), "procedural_rule"),
        **dict.fromkeys(("decision", "note", "constraint", "dependency", "migration"), "semantic_fact"),
        **dict.fromkeys(("attempt", "detection"), "episodic_event"),
        "preference": "preference",
    }
    shop.load(*(entry(n, kind, kind) for n, kind in enumerate(wanted)), entry(20, msg="here", tags=["bookmark"]))
    assert {text: memory["type"] for text, memory in shop.memories().items()} == wanted | {"here": "checkpoint_pointer"}
    shop.do("export")
    assert entry(4, "note", "constraint", meta={"subtype": "constraint"}) in shop.entries()


def test_importing_again_doubles_nothing(shop):
    no_id = {"type": "note", "msg": "no id", "ts": TS}
    lines = [entry(1), entry(1, msg="a later copy"), no_id, no_id, no_id | {"ts": TS + 1}, entry(2, id="odd id")]
    assert shop.load(*lines)["imported"] == 4
    assert (shop.do("import", "--agent", "another")["known"], set(shop.memories())) == (
        4,
        {"note 1", "no id", "note 2"},
    )
    assert shop.do("export")["exported"] == len(shop.entries()) == 4
    again = shop.do("import")
    assert (again["imported"], again["known"], again["remarks"]) == (0, 4, [])


@pytest.mark.parametrize("ending", ["expire", "revoke", "delete", "purge"])
def test_an_old_file_revives_nothing(shop, ending):
    shop.load(entry(1), entry(2))
    shop.end(ending, "note 1")
    assert shop.run("import").stdout == "Imported 0 entries; 1 already known; 1 ended or purged, and not revived.\n"
    assert list(shop.memories()) == ["note 2"]


def test_the_gateways_correction_outlasts_the_old_file(shop):
    shop.load(entry(1))
    shop.admin.patch(shop.memories()["note 1"]["memory_id"], content={"statement": "corrected"})
    assert "sessions.jsonl:1: skipped: the gateway has another message" in shop.run("import").stderr
    assert list(shop.memories()) == ["corrected"]


def test_only_its_writer_can_resolve_an_entry(shop):
    shop.load(entry(1, "gotcha"))
    (shop.folder / "sessions.jsonl").write_text(json.dumps(entry(1, "gotcha", meta={"resolved": {"ts": TS}})))
    other = shop.run("import", "--agent", "another")
    assert other.exit_code == 1 and "only for its subject, or by the agent that created it" in other.stderr
    shop.do("export")
    assert shop.do("import")["resolved"] == 1 and shop.do("handoff")["gotchas"] == []
    assert shop.agent.found("gotcha") == ["gotcha 1"]


def test_preferences_are_private(shop):
    shop.put("global.jsonl", entry(1, msg="tabs"), entry(2, msg="dark", meta={"subtype": "preference"}))
    shop.load(entry(1, msg="tabs"), entry(3, "preference", "short names"))
    homes = {(m["subject"]["id"], m["scope"], m["type"]) for m in shop.memories().values()}
    assert (len(shop.memories()), homes) == (3, {("ana", "user", "preference")})
    assert shop.gateway.agent("bo", tenant=shop.tenant).found("tabs") == []


def test_skipped_lines_are_named_and_the_rest_imported(shop):
    deep = entry(9, meta=json.loads('{"a":' * 70 + "1" + "}" * 70))
    bad = ["<<<<<<< HEAD", "[1]", {"type": "note", "ts": 1}, entry(3, ts="01/02/2026"), entry(4, ts=-1), "[" * 9999]
    odd = [entry(5, msg="\ud800"), entry(6, confidence=float("nan")), entry(7, msg="a\0b"), deep]
    shop.put("sessions.jsonl", entry(1, unknown="ignored"), "", *bad, *odd, entry(2, line=0, file="/etc/hosts"))
    done = shop.run("import", "--json")
    remarks = json.loads(done.stdout)["remarks"]
    assert [(each["line"], each["outcome"]) for each in remarks] == [
        (1, "imported"),
        *((number, "skipped") for number in range(3, 11)),
        *[(11, "refused"), (12, "refused"), (13, "imported"), (13, "imported")],
    ]
    assert done.exit_code == 1 and set(shop.memories()) == {"note 1", "note 2"}
    assert ".ai-memory/sessions.jsonl:6: skipped: ts is neither" in shop.run("import").stderr
    assert "aimemory:file" not in shop.memories()["note 2"]["extensions"]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-8", "\r"), ("utf-8", "\n\n \n")])
def test_a_file_is_read_however_it_was_saved(shop, encoding, newline):
    typed = {"type": " Gotcha", "msg": "blåbær", "ts": "2026-01-01 01:00:00.001+01:00", "id": amp_id(1).upper()}
    typed |= {"file": ".\\src\\a.py", "line": "7", "tags": ["a", "a", ""], "tool": "Claude", "function": None}
    text = newline.join(json.dumps(each, ensure_ascii=False) for each in (typed, entry(2)))
    (shop.folder / "sessions.jsonl").write_bytes(text.encode(encoding))
    (shop.folder / "amp.json").write_bytes(
        '{"amp": 1.0, "project": "Ba\u030a", "x": 1, "config": null}'.encode(encoding)
    )
    assert shop.do("import")["remarks"] == [] and shop.memories()["blåbær"]["subject"]["id"] == "project:Bå"
    shop.do("export")
    assert shop.entries() == [
        entry(1, "gotcha", "blåbær", file="src/a.py", line=7, tags=["a"], tool="claude"),
        entry(2),
    ]


def test_old_lines_are_read(shop):
    old = {"ts": "2026-01-01T00:00:00", "agent": "aider", "type": "attempt", "summary": "Tried it", "result": "failed"}
    shop.put("../inferno/sessions.jsonl", old, old | {"agent": "claude", "type": "theme", "summary": "Blue"})
    shop.folder.rmdir()
    assert shop.do("import")["imported"] == 2
    shop.do("export")
    found = {each["msg"]: each for each in shop.entries()}
    assert (found["Tried it"]["ts"], found["Tried it"]["meta"]) == (TS, {"agent": "aider", "result": "failed"})
    assert [found["Blue"]["type"], found["Blue"]["tool"], found["Blue"]["meta"]["subtype"]] == [
        "note",
        "claude",
        "theme",
    ]


def test_the_default_branch_is_read_and_then_the_current_one(shop):
    for number, name in enumerate(["no-git", "trunk", "dev", "feat__new-cart", "no-branch", "release", "other"]):
        shop.put(f"branches/{name}.jsonl", entry(number, msg=name))
    shop.put("branches/feat__new-cart.jsonl", entry(1, msg="a copy of trunk's"))
    shop.put("archive/2026-01.jsonl", entry(9))

    def newly_read(*flags):
        before = set(shop.memories())
        shop.do("import", *flags)
        return set(shop.memories()) - before

    assert newly_read() == {"no-git"}
    shop.start_git("dev")
    shop.git("branch", "trunk")
    shop.git("switch", "-c", "Feat/New+Cart!")
    assert newly_read() == {"trunk", "feat__new-cart"}
    shop.git("switch", "--detach")
    shop.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release")
    assert newly_read() == {"no-branch", "release"}
    assert newly_read("--all-branches") == {"dev", "other"}


def test_slugs_and_ids():
    assert slug("+Fix/ÅB  c_1.2!") == "fix__-b-c_1.2"
    assert new_entry_id(1469918176385).startswith("amp_01ARYZ6S41") and new_entry_id(1) != new_entry_id(1)
    assert derived_entry_id(TS, "tea") == "amp_01KDVDNA00F3D2YQFXZ9QE12V0"


def test_details_come_from_each_store_and_the_last_line_wins(shop):
    shop.put("details.jsonl", {"id": amp_id(1), "body": "first"}, {"id": amp_id(1), "body": "last"}, "{")
    shop.put("details.local.jsonl", {"id": amp_id(2), "body": "local"})
    shop.put("details/named.md", "named")
    shop.put(f"details/{amp_id(4)}.md", "by id")
    refs = ["details.jsonl", "details.local.jsonl", "details/named.md"]
    report = shop.load(*(entry(n, meta={"detailRef": ref}) for n, ref in enumerate(refs, 1)), entry(4))
    assert [m["content"]["detail"] for m in shop.memories().values()] == ["last", "local", "named\n", "by id\n"]
    assert [(each["file"], each["line"]) for each in report["remarks"]] == [(".ai-memory/details.jsonl", 3)]
    shop.do("export")
    assert shop.holding('"local"') == [".ai-memory/details.local.jsonl"]
    assert shop.holding("by id") == [".ai-memory/details.jsonl"] and shop.holding("first") == []


def test_nothing_is_read_from_outside_the_folder(shop):
    (outside := shop.root / "notes.md").write_text(json.dumps(entry(9, msg="outside")))
    (shop.folder / "details").mkdir()
    (shop.folder / "details/link.md").symlink_to(outside)
    (shop.folder / "global.jsonl").symlink_to(outside)
    refs = ["../notes.md", str(outside), "details/../../notes.md", "details/link.md", ["x"]]
    shop.put("sessions.jsonl", *(entry(n, meta={"detailRef": ref}) for n, ref in enumerate(refs)))
    done = shop.run("import")
    assert done.stderr.count("its detail is left out") == 5 and "global.jsonl leads out of .ai-memory" in done.stderr
    assert len(shop.memories()) == 5 and "outside" not in json.dumps(shop.memories())
    before = shop.files()
    assert shop.run("export").exit_code == 2 and shop.files() == before


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"amp": "2.0"}', "amp is '2.0', and only versions 1.x"),
        ('{"amp": "1.0",}', "is not JSON"),
        ("", "is not JSON"),
        ("[]", "must be a JSON object"),
        ('{"config": {"maxEntries": 9}}', "config.maxEntries: Input should be greater than or equal to 10"),
        ('{"config": {"inject": ["emacs"]}}', "config.inject.0"),
    ],
)
def test_bad_settings_are_named(shop, text, said):
    (shop.folder / "amp.json").write_text(text)
    done = shop.run("import")
    assert done.exit_code == 2 and "amp.json" in done.stderr and said in done.stderr


def test_a_json_array_is_refused(shop):
    shop.put("sessions.jsonl", json.dumps([entry(1), entry(2)], indent=2))
    done = shop.run("import")
    assert done.exit_code == 1 and "sessions.jsonl: refused: no line can be read" in done.stderr


def test_a_folder_without_entries_is_an_error(shop):
    shop.folder.rmdir()
    assert "There is no .ai-memory folder" in shop.run("import").stderr


RANDOM = "q7Zk2Lm9Xw4Rt8Vb1Nc5Hd3Jf6Gs0Py7Ua2Ei9Oo4"
SECRETS = {
    "sk": f"sk-{RANDOM[:20]}",
    "sk, not random": "sk-" + "a" * 20,
    "pem header": "-----BEGIN PRIVATE KEY-----",
    "jwt's first part": f"eyJ{RANDOM}{RANDOM[:9]}.",
    "xoxb, with no id": f"xoxb-{RANDOM[:10]}",
    "ghp": f"ghp_{RANDOM[:36]}",
    "gho": f"gho_{RANDOM[:36]}",
    "aws-access-key": f"AKIA{RANDOM[:16].upper()}",
    "private-key": f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----",
    "jwt": f"eyJ{RANDOM}{RANDOM}.eyJ{RANDOM}.{RANDOM}",
    **{f"xox{letter}": f"xox{letter}-1234567890-1234567890-{RANDOM[:24]}" for letter in "bpras"},
    "anthropic-key": f"sk-ant-api03-{RANDOM}",
    "openrouter-key": f"sk-or-v1-{RANDOM}",
    "openai-key": f"sk-proj-{RANDOM}",
    "npm-token": f"npm_{RANDOM[:36]}",
    "google-api-key": f"AIza{RANDOM[:35]}",
    "stripe-key": f"sk_live_{RANDOM[:24]}",
    "bearer-token": f"Bearer {RANDOM}",
    "url-credentials": f"https://ana:{RANDOM}@example.com/",
    "connection-string": f"Server=db;User Id=ana;Password={RANDOM};",
    "credential": f"api_key={RANDOM}",
}


def test_each_kind_of_secret_is_replaced_in_the_store_and_then_in_the_files(shop):
    for number, secret in enumerate(SECRETS.values()):
        shop.put("sessions.jsonl", entry(number, msg=f"{number} uses {secret}", tags=[secret]))
        shop.put("details.jsonl", {"id": amp_id(number), "body": secret})
    assert shop.do("import")["with_credentials"] == len(SECRETS)
    assert RANDOM[:16].lower() not in json.dumps(shop.memories()).lower()
    shop.do("export")
    assert shop.holding(RANDOM[:16]) == shop.holding(RANDOM[:16].upper()) == []
    assert all("[REDACTED:" in each["msg"] and each["meta"]["redacted"] for each in shop.entries())


def test_a_held_entry_waits_once_and_stays_in_the_file(start_gateway, cli, tmp_path):
    (policy := tmp_path / "held.cedar").write_text(
        'permit (principal, action, resource) unless { action == Action::"write" && principal.role == "agent" };'
        'permit (principal, action == Action::"propose", resource);'
    )
    shop = Workspace(tmp_path / "shop", start_gateway(policy=policy), "acme", cli)
    assert shop.load(entry(1))["held"] == shop.do("import")["held"] == 1
    assert len(shop.admin.call("ext/review/list").data["reviews"]) == 1
    assert shop.do("export")["not_imported"] == 1 and shop.entries() == [entry(1)]


def test_find_tells_of_purges_within_reach_only(shop):
    own, again, bo = shop.agent.write().id, shop.agent.write().id, shop.gateway.agent("bo", tenant=shop.tenant)
    for memory_id in (own, again):
        shop.agent.end("purge", memory_id)
    shop.agent.write(memory_id=again)
    asked = {"memory_ids": [own, again, "never"], "with_purged": True}
    assert shop.agent.call("ext/find", **asked).data["purged_ids"] == [own]
    assert bo.call("ext/find", **asked).data["purged_ids"] == []
    assert bo.call("ext/find", with_purged=True).status == 400


def test_what_an_export_would_drop_is_named_at_the_import(shop):
    report = shop.load(entry(1, colour="red"), entry(1), entry(1, msg="other"))
    assert [(each["line"], each["reason"]) for each in report["remarks"]] == [
        (1, "colour is left out, since only meta can hold other fields"),
        (3, ".ai-memory/sessions.jsonl:1 has its id, and another message"),
    ]
