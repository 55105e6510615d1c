"""Each command that reads a file takes it as Windows, editors and spreadsheets save it, or names the cause."""

import asyncio
import gzip
import json
from uuid import uuid4

import pytest

from memwarden_gateway.assembly import open_gateway
from memwarden_gateway.dialects.ai_memory.injection import END, START
from memwarden_gateway.settings import Settings, SettingsError, load_settings

from .samples import ENTRY, MANIFEST, MEMORY, POLICY, SETTINGS, TABLE, as_toml


def saved_as_utf8(text):
    """By Notepad, by an old Mac's spreadsheet, and by hand."""
    lines = text.rstrip("\n")
    yield f"{lines}\n".replace("\n", "\r\n").encode("utf-8-sig")
    yield lines.replace("\n", "\r").encode()
    yield f"{lines}  \n\n \n".encode()


def saved_otherwise(text):
    """By PowerShell's `>`, and by Excel."""
    yield text.replace("\n", "\r\n").encode("utf-16")
    if not text.isascii():
        yield text.encode("cp1252", "replace")


@pytest.fixture
def check(tmp_path):
    """`read` takes the file, and returns the value or, if it was refused, the message."""

    def run(name, text, read, expected):
        (file := tmp_path / name).parent.mkdir(exist_ok=True)
        for data in saved_as_utf8(text):
            file.write_bytes(data)
            assert read(file) == expected, data
        for data in saved_otherwise(text):
            file.write_bytes(data)
            found = read(file)
            assert found == expected or (file.name in found and "utf-8" in found.lower()), found

    return run


def json_of(result, field=None):
    if result.exit_code:
        return result.stderr
    return json.loads(result.stdout)[field] if field is not None else json.loads(result.stdout)


@pytest.fixture
def stored(gateway, run):
    def by(*command):
        if (result := run(*command, tenant=(tenant := uuid4().hex))).exit_code:
            return result.stderr
        found = gateway.admin(tenant=tenant).call("ext/find", across="tenant", states=["active", "expired"]).data
        memories = (each["memory"] for each in found["results"])
        return [(each["content"]["statement"], each["created_at"][:10], each.get("confidence")) for each in memories]

    return by


def test_import(check, stored):
    rows = [("Åsa likes tea, not coffee", "2029-01-31", 0.8), ("Bo lives in 東京", "2029-02-28", 1)]
    by_a_spreadsheet = (
        "Memories;;;\n;;;\nStatement;User ID;Created At;Confidence\n"
        "Åsa likes tea, not coffee;åsa;31.01.2029 09:00;0,8\n;;;\nBo lives in 東京;bo;28.02.2029;100 %\n"
    )
    for table in (TABLE, by_a_spreadsheet):
        check("table.csv", table, lambda file: stored("import", file), rows)
    for text in (json.dumps(MEMORY, ensure_ascii=False), json.dumps([MEMORY], indent=2, ensure_ascii=False)):
        check("memories.json", text, lambda file: stored("import", file), [("Åsa likes tea", "2029-01-01", 0.8)])


def test_ai_memory(check, stored, run, tmp_path):
    def imported(_):
        return stored("ai-memory", "import", tmp_path)

    def injected(file):
        result = run("ai-memory", "inject", tmp_path, tenant=uuid4().hex)
        notes = (tmp_path / "NOTES.md").read_bytes()
        return result.stderr if result.exit_code else (notes.count(START.encode()), b"stale" in notes)

    entry = json.dumps(ENTRY, ensure_ascii=False)
    check(".ai-memory/sessions.jsonl", entry, imported, [("Åsa's tea is hot", "2029-01-01", 0.5)])
    (tmp_path / ".ai-memory/sessions.jsonl").unlink()
    check(".ai-memory/amp.json", json.dumps(MANIFEST, indent=2, ensure_ascii=False), injected, (1, False))
    (tmp_path / ".ai-memory/amp.json").write_text(json.dumps(MANIFEST))
    check("NOTES.md", f"# Åsa\n{START}\nstale\n{END}\n", injected, (1, False))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"config": {"maxEntries": ' + "9" * 5000 + "}}", "amp.json is not JSON"),
        *(
            (json.dumps({"config": {"injection": {"targets": [name]}}}), "is not a file name")
            for name in ("a\0", "x" * 300)
        ),
    ],
    ids=["long number", "NUL", "long name"],
)
def test_unusable_ai_memory_settings_are_named(run, tmp_path, text, cause):
    (tmp_path / ".ai-memory").mkdir()
    (tmp_path / ".ai-memory/amp.json").write_text(text)
    assert cause in run("ai-memory", "inject", tmp_path, tenant=uuid4().hex).stderr


def test_settings_routes_and_policies(check, run):
    def settings(file):
        try:
            read = load_settings({}, {}, file)
        except SettingsError as error:
            return str(error)
        return read.mcp_subject, [route.to for route in read.layout.routers["router"].routes]

    check("memwarden.toml", as_toml(SETTINGS), settings, ("åsa", ["cold", "warm"]))
    check("own.cedar", POLICY, lambda file: json_of(run("policy", "check", file, "--json"), "rules"), 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (r'data_dir = "C:\temp\files"', "data_dir in .*'single quotes'"),
        (r'data_dir = "C:\Users\ana"', "line 1.*'single quotes'"),
        (r'data_dir = "D:\data"', "line 1.*'single quotes'"),
        (r"audit_log = '~\audit.jsonl'", "audit_log in .*no user's home folder"),
        (r"backends.file.path = '~\memories'", "backends in .*no user's home folder"),
        ("port = " + "9" * 5000, "not valid TOML"),
        ("port = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:24],
)
def test_a_settings_file_that_would_be_misread_is_refused(tmp_path, line, cause):
    (file := tmp_path / "memwarden.toml").write_text(line)
    with pytest.raises(SettingsError, match=cause):
        load_settings({}, {}, file)


def test_a_home_folder_that_is_nobodys_is_named(run):
    assert "no user's home folder" in run("policy", "check", "~\\own.cedar").stderr
    with pytest.raises(SettingsError, match=r"--data-dir: .*no user's home folder"):
        load_settings({"data_dir": "~\\data"}, {})


def test_receipts_checkpoints_and_exported_logs(check, run, handouts, tmp_path):
    (log := tmp_path / "good.jsonl").write_text(handouts.log)
    intact = json_of(run("audit", "verify", log, "--json"))
    assert intact[0]["events"] >= 2 and intact[0]["problem"] is None
    check("log.jsonl", handouts.log, lambda file: json_of(run("audit", "verify", file, "--json")), intact)
    verify = ("audit", "verify", log, "--json", "--checkpoint")
    check("checkpoints.jsonl", handouts.checkpoint, lambda file: json_of(run(*verify, file)), intact)
    receipt = json.dumps(json.loads(handouts.receipt), indent=4, sort_keys=True, ensure_ascii=False)
    whose = {"kind": "user", "id": "åsa"}
    check("receipt.json", receipt, lambda file: json_of(run("receipt", "verify", file, "--json"), "subject"), whose)


@pytest.mark.parametrize("field", ["header", "details", "tenant"])
def test_half_a_character_in_an_exported_log_is_named(run, handouts, tmp_path, field):
    opening, event, *_ = handouts.log.splitlines()
    (log := tmp_path / "log.jsonl").write_text(f"{opening}\n" + json.dumps(json.loads(event) | {field: "\ud83d"}))
    refused = run("audit", "verify", log)
    assert refused.exit_code == 2 and "line 2: holds a lone surrogate" in refused.stderr


def test_an_admin_key(check, run, gateway, tmp_path):
    def command(*words):
        def read(file):
            result = run(*words, "--url", gateway.url, "--data-dir", file.parent)
            return result.stderr or result.exit_code

        return read

    async def serve():
        try:
            async with open_gateway(Settings(data_dir=tmp_path, adapter="memory")) as opened:
                return (await opened.identify(gateway.admin_key.encode())).role
        except SettingsError as error:
            return str(error)

    check("admin.key", gateway.admin_key, command("keys", "list"), 0)
    check("admin.key", gateway.admin_key, command("console"), 0)
    check("admin.key", gateway.admin_key, lambda _: asyncio.run(serve()), "admin")
    (tmp_path / "admin.key").write_text(f"# The admin's key\n{gateway.admin_key}\n")
    refusal = command("keys", "list")(tmp_path / "admin.key")
    assert "only the key" in refusal and gateway.admin_key not in refusal


def test_a_backup_that_a_browser_unzipped(run, gateway, tmp_path):
    file = tmp_path / "backup.tar.gz"
    assert run("backup", file, "--data-dir", gateway.data_dir).exit_code == 0
    (unzipped := tmp_path / "backup.tar").write_bytes(gzip.decompress(file.read_bytes()))
    refused = run("restore", unzipped, "--data-dir", tmp_path / "restored")
    assert refused.exit_code == 1 and "unzipped" in refused.stderr
