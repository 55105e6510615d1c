import json
import os
import pty
import subprocess
import sys

import pytest

from .conftest import at


def lines(memories):
    return "".join(json.dumps(memory) + "\n" for memory in memories)


def parsed(text):
    return [json.loads(line) for line in text.splitlines()]


def statements(gateway, tenant="default"):
    return sorted(memory["content"]["statement"] for memory in gateway.admin(tenant=tenant).exported())


def in_tenant(agent, tenant, statement):
    return agent.memory(statement, **({"backend_ref": {"tenant_id": tenant}} if tenant else {}))


@pytest.fixture
def load(cli, gateway):
    return lambda text, *options, into=gateway: cli("import", "-", *at(into), *options, input=text)


def test_an_export_is_a_private_file_of_the_tenant(cli, gateway, ana, bo, tmp_path):
    ana.write("tea", sensitivity="restricted"), bo.write("cake"), gateway.agent(tenant="globex").write("other")
    ana.end("revoke", ana.write("revoked").id)
    done = cli("export", "out.jsonl", "--tenant", "acme", *at(gateway))
    assert (done.exit_code, done.stdout, done.stderr) == (0, "", "Exported 2 memories from the tenant 'acme'.\n")
    assert [each["content"]["statement"] for each in parsed((tmp_path / "out.jsonl").read_text())] == ["tea", "cake"]
    assert (tmp_path / "out.jsonl").stat().st_mode & 0o777 == 0o600
    assert len(parsed(cli("export", "--all-tenants", "--include-inactive", *at(gateway)).stdout)) == 4
    assert "2 other tenants were left out" in cli("export", *at(gateway)).stderr


def test_one_subjects_export_holds_nobody_else(cli, gateway, ana, bo):
    ana.write("salary", sensitivity="confidential"), bo.write("cake"), bo.write("shared", scope="org")
    options = ("export", "--tenant", "acme", "--subject", "ana")
    as_admin, as_agent = cli(*options, *at(gateway)), cli(*options, "--url", gateway.url)
    assert [each["content"]["statement"] for each in parsed(as_admin.stdout + as_agent.stdout)] == ["salary", "***"]
    assert ("lack their content" in as_admin.stderr, "1 of them lack their content" in as_agent.stderr) == (False, True)
    for refused in (cli("export", "--subject", "", *at(gateway)), cli("export", "--all-tenants", "--url", gateway.url)):
        assert (refused.exit_code > 0, refused.stdout) == (True, "")


def test_a_failed_export_leaves_the_earlier_file(cli, gateway, tmp_path):
    (tmp_path / "out").mkdir()
    (file := tmp_path / "out" / "m.jsonl").write_text("earlier")
    assert cli("export", file, "--url", gateway.url, "--api-key", "wrong").exit_code == 1
    assert (file.read_text(), list(file.parent.iterdir())) == ("earlier", [file])


def test_a_damaged_memory_fails_the_export_and_cannot_be_imported(cli, load, gateway, ana):
    damaged, _ = ana.write("tea").id, ana.write("cake")
    gateway.sql("UPDATE content_records SET body = '{}' WHERE memory_id = ?", damaged)
    done = cli("export", "--tenant", "acme", *at(gateway))
    assert (done.exit_code, damaged in done.stderr, len(parsed(done.stdout))) == (1, True, 2)
    assert "line 1: was damaged" in load(done.stdout).stderr


def test_every_bad_line_is_named_and_nothing_is_sent(load, gateway, ana):
    good = [ana.memory(f"fact {number}") for number in range(1200)]
    bad = [
        ana.memory(scope="galaxy"),
        ana.memory("a\0b"),
        [1],
        ana.memory("***", backend_ref={"policy_view": "masked"}),
        ana.memory(retention_policy="session_bound"),
        {**good[0], "content": {"statement": "another"}},
        ana.memory(backend_ref={"tenant_id": 7}),
    ]
    failed = load(lines(good + bad) + "{oops\n", "--json")
    expected = ["scope: is not one", "NUL", "not a JSON object", "redacted", "--session", "line 1,", "tenant", "JSON"]
    problems = json.loads(failed.stdout)["problems"]
    assert [problem["line"] for problem in problems] == list(range(1201, 1209))
    assert all(words in problem["problem"] for words, problem in zip(expected, problems, strict=True)), problems
    assert (failed.exit_code, gateway.admin(tenant="default").events()) == (2, [])


def test_a_refusal_names_its_line_and_how_far_the_import_got(load, gateway, ana):
    memories = [ana.memory(f"fact {number}") for number in range(1100)]
    gateway.agent(tenant="default").write("older", memory_id=memories[1050]["memory_id"])
    failed = load("\n" + lines(memories))
    assert failed.exit_code == 1
    assert failed.stderr.startswith("memwarden: line 1052: The memory already exists")
    assert "--on-conflict replace. 1,000 of 1,100 were imported; repeating the command is safe." in failed.stderr
    assert load(lines(memories), "--on-conflict", "replace").exit_code == 0
    assert statements(gateway) == sorted(f"fact {number}" for number in range(1100))


def test_a_gateways_own_limits_shrink_the_batches_or_name_the_line(load, start_gateway, ana):
    small = start_gateway(max_import_items=7, max_body_bytes=5000, max_memory_bytes=1000, max_id_chars=100)
    memories = [ana.memory(f"fact {number}") for number in range(30)]
    assert (load(lines(memories), into=small).exit_code, len(statements(small))) == (0, 30)
    for excess in (ana.memory("x" * 2000), ana.memory("x" * 9000), ana.memory(memory_id="x" * 200)):
        assert "memwarden: line 3: " in load(lines([*memories[:2], excess]), into=small).stderr


def test_rows_without_an_id_or_a_date_can_be_imported_again(load, gateway):
    table = "id,statement,sensitivity\n,tea,\nm2,cake,\n,tea,\n"
    first = load(table)
    assert (first.stdout, "1 row repeats" in first.stderr) == ("Imported 2 memories into the tenant 'default'.\n", True)
    admin = gateway.admin(tenant="default")
    admin.end("revoke", "m2")
    before = admin.exported(include_inactive=True)
    assert load(table + ",jam,\n").exit_code == 0
    *kept, jam = admin.exported(include_inactive=True)
    assert (kept, jam["created_at"] > before[0]["created_at"]) == (before, True)
    relabelled = "statement,sensitivity\ntea,confidential\n"
    assert "line 2: The memory already exists" in load(relabelled).stderr
    assert load(relabelled, "--on-conflict", "replace").exit_code == 0
    tea, _ = admin.exported()
    assert (tea["sensitivity"], tea["created_at"]) == ("confidential", before[0]["created_at"])


def test_tenants_are_never_mixed_unasked(load, gateway, ana):
    acme, globex, nowhere = (in_tenant(ana, name, str(name)) for name in ("acme", "globex", None))
    refused = {
        "give --tenant for those": load(lines([acme, nowhere])),
        "give --into-tenant": load(lines([acme]), "--tenant", "staging"),
        "would mix": load(lines([acme, globex]), "--into-tenant", "staging"),
    }
    assert all(result.exit_code == 2 and fix in result.stderr for fix, result in refused.items())
    assert load(lines([acme, globex, nowhere]), "--tenant", "société").stdout == "Imported 3 memories into 3 tenants.\n"
    assert load(lines([acme]), "--into-tenant", "staging").exit_code == 0
    held = [statements(gateway, name) for name in ("acme", "globex", "société", "staging", "default")]
    assert held == [["acme"], ["globex"], ["None"], ["acme"], []]


def test_an_agent_imports_one_subject_and_no_more(cli, gateway, ana, bo):
    assert cli("import", "-", "--url", gateway.url, input=lines([ana.memory("tea")])).exit_code == 0
    both = lines([ana.memory("jam"), bo.memory("cake")])
    failed = cli("import", "-", "--url", gateway.url, "--subject", "ana", input=both)
    assert (failed.exit_code, "line 2: " in failed.stderr, statements(gateway)) == (1, True, ["tea"])


def test_a_sync_feed_carries_its_deletions(load, gateway, start_gateway, ana, admin):
    kept, revoked, purged = (ana.write(text).id for text in ("kept", "revoked", "purged"))
    earlier, cursor = admin.synced(include_inactive=True)
    ana.end("revoke", revoked), ana.end("purge", purged)
    later, _ = admin.synced(cursor, include_inactive=True)
    replica = start_gateway()
    for _ in range(2):
        assert load(lines(earlier + later), into=replica).exit_code == 0
        held = replica.admin().exported(include_inactive=True)
        assert {each["memory_id"]: each["backend_ref"]["mgp_state"] for each in held} == {
            kept: "active",
            revoked: "revoked",
        }


def test_the_encoding_is_the_users_to_name(cli, gateway, tmp_path):
    (tmp_path / "wrong.json").write_bytes("statement\ncafé\n".encode("cp1252"))
    for options, words in [((), "give --encoding"), (("--encoding", "klingon"), "no text encoding")]:
        failed = cli("import", "wrong.json", *at(gateway), *options)
        assert (failed.exit_code, words in failed.stderr) == (2, True)
    assert cli("import", "wrong.json", *at(gateway), "--encoding", "cp1252").exit_code == 0
    assert statements(gateway) == ["café"]
    assert "Cannot read absent.csv" in cli("import", "absent.csv", *at(gateway)).stderr


def test_a_terminal_gets_a_bar_and_no_codes_from_a_memory(run, gateway):
    def on_a_terminal(stream, *arguments, **options):
        screen, terminal = pty.openpty()
        with os.fdopen(screen, "rb", buffering=0) as shown:
            assert run(*arguments, *at(gateway), **{stream: terminal}, **options).returncode == 0
            text = shown.read(2**16).decode()
        os.close(terminal)
        return text

    assert "Importing" in on_a_terminal("stderr", "import", "-", input="statement\ntea \x9b2J\u202e\n")
    assert "tea \\u009b2J\\u202e" in on_a_terminal("stdout", "export")


def test_help_loads_no_heavy_library():
    script = (
        "import sys, memwarden_gateway.cli; print(*{'sqlalchemy', 'httpx', 'dateutil', 'fastapi'} & {*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_parallel_batches_give_the_same_store_as_one_at_a_time(cli, gateway, tmp_path, monkeypatch):
    monkeypatch.setattr("memwarden_gateway.cli.moving.staging._BATCH_MEMORIES", 20)
    ana = gateway.agent(tenant=None)
    memories = [ana.memory(f"tea {n}") for n in range(200)]
    # Of two values with one date the later wins, and a large batch is slower than the small one after it.
    memories[39] = ana.memory("lives in Porto " + "word " * 50_000, content={"fact_key": "city"})
    memories[40] = ana.memory("lives in Oslo", content={"fact_key": "city"})
    (tmp_path / "many.jsonl").write_text("\n".join(map(json.dumps, memories)))
    assert "Imported 200" in cli("import", "many.jsonl", "--parallel", 4, *at(gateway)).output
    assert (len(ana.found("tea", limit=1000)), ana.found("lives")) == (198, ["lives in Oslo"])

    memories[150]["content"]["statement"] = "changed"
    (tmp_path / "many.jsonl").write_text("\n".join(map(json.dumps, memories)))
    refused = cli("import", "many.jsonl", "--parallel", 4, *at(gateway))
    assert (refused.exit_code, "line 151" in refused.output, "At least 140 of 200" in refused.output) == (1, True, True)
