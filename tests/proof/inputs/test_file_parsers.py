"""Parsers of whole files. Each gives the right value, or its own error."""

import csv
import io
import json
import tarfile
from contextlib import suppress

import pytest
from hypothesis import strategies as st

from memwarden import InvalidObjectError
from memwarden_gateway.backup import archive
from memwarden_gateway.backup.places import LEDGER, BackupError
from memwarden_gateway.cli.audit_files import UnreadableFile, read_checkpoints, verify_export
from memwarden_gateway.cli.formats import BadRow, TableOptions, read_rows
from memwarden_gateway.dialects.ai_memory import injection
from memwarden_gateway.dialects.ai_memory.config import read_manifest
from memwarden_gateway.dialects.ai_memory.entries import read_entry
from memwarden_gateway.dialects.ai_memory.folder import CONFIG, SESSIONS, Folder, FolderError
from memwarden_gateway.dialects.ai_memory.mapping import to_memory
from memwarden_gateway.dialects.ai_memory.reading import detail_of, entry_lines
from memwarden_gateway.governance.writing.procedures.machine import follow, read_machine, state_of
from memwarden_gateway.ledger import signing
from memwarden_gateway.ledger.verifying.verification import Expected
from memwarden_gateway.policy.cedar import CedarPolicy, InvalidPolicy
from memwarden_gateway.settings import SettingsError, load_settings

from .damage import as_saved, garbled, mutated
from .samples import ENTRY, MANIFEST, MEMORY, POLICY, SETTINGS, TABLE, as_toml
from .world import ANA, MACHINE, THEN


def damaged(document):
    return garbled(json.dumps(document, ensure_ascii=False)) | mutated(document).map(json.dumps)


def rows_of(text):
    return list(read_rows(io.StringIO(text, newline=None), TableOptions("me"), []))


def test_files_to_import(fuzz):
    statements = st.text(st.sampled_from('ab ,;"\n\t|{[茶'), min_size=1).map(str.strip).filter(bool)

    @fuzz(
        st.lists(statements, min_size=1, max_size=4), st.sampled_from(",;\t"), st.sampled_from([None, 2]), examples=40
    )
    def _(written, delimiter, indent):
        csv.writer(table := io.StringIO(), delimiter=delimiter).writerows(
            [["subject", "statement"], *(["bo", each] for each in written)]
        )
        memories = [{**MEMORY, "content": {"statement": each}} for each in written]
        joined = "\n".join(json.dumps(memory, indent=indent) for memory in memories)
        for text in (table.getvalue(), joined, json.dumps(memories, indent=indent)):
            assert [row.memory["content"]["statement"] for row in rows_of(text)] == written

    @fuzz(
        garbled(TABLE, json.dumps(MEMORY), json.dumps([MEMORY], indent=1)).filter(lambda text: "\ud800" not in text),
        examples=60,
    )
    def _(text):
        rows = rows_of(text)
        assert rows and all(1 <= row.line <= len(text.splitlines()) + 1 for row in rows)
        assert all(row.problem for row in rows if isinstance(row, BadRow))


def test_settings_and_routes(fuzz, tmp_path):
    file = tmp_path / "memwarden.toml"

    def check(text):
        file.write_bytes(as_saved(text))
        try:
            settings = load_settings({}, {}, file)
        except SettingsError as error:
            assert str(error) and "Traceback" not in str(error)
        else:
            assert settings.layout.stores and "\0" not in str(settings.data_dir)

    file.write_text(as_toml(SETTINGS))
    assert load_settings({}, {}, file).port == SETTINGS["port"]
    fuzz(garbled(as_toml(SETTINGS)), examples=60)(check)
    fuzz.documents({"file": SETTINGS}, examples=60)(lambda _, table: check(as_toml(table)))


def test_policies(fuzz):
    @fuzz(garbled(POLICY).filter(lambda text: "\ud800" not in text), examples=40)
    def _(text):
        try:
            assert CedarPolicy(text).rules
        except InvalidPolicy as error:
            assert str(error).startswith(("the rule at line", "it has no permit rule"))


def test_rules_are_divided_where_cedar_divides_them():
    assert len(CedarPolicy(POLICY.replace("\n", "\r")).rules) == 2
    with pytest.raises(InvalidPolicy, match="the rule at line 5"):
        CedarPolicy(POLICY + "\x1c")


def test_state_machines(fuzz):
    @fuzz.documents({"door": MACHINE}, examples=50)
    def _(_, given):
        try:
            machine = read_machine(given)
        except InvalidObjectError as error:
            assert error.message.startswith("content.fsm")
        else:
            assert {*follow(machine, state_of(machine), ["push", "pull"])} <= {*machine.states}


@pytest.fixture
def project(tmp_path):
    (tmp_path / ".ai-memory").mkdir()

    def holding(name, text):
        (tmp_path / name).write_bytes(as_saved(text))
        return Folder(tmp_path)

    return holding


def test_ai_memory_entries_and_settings(fuzz, project):
    def check_entry(text):
        folder = project(SESSIONS, text)
        for line in entry_lines(folder, SESSIONS):
            assert line.value or line.remarks or not line.text.strip("\ufeff").strip()
            if entry := line.value:
                assert read_entry(entry) == (entry, [])
                assert to_memory(entry, None, ANA, MEMORY["source"])["content"]["statement"] == entry["msg"]
                with suppress(FolderError):
                    assert detail_of(folder, entry, {"details.jsonl": {}, "details.local.jsonl": {}})[0] is None

    def check_manifest(text):
        try:
            manifest = read_manifest(folder := project(CONFIG, text))
            block = injection.block_of(manifest, [ENTRY], ENTRY["ts"])
            assert injection.refresh(folder, manifest.config, block)[0] == []
        except FolderError as error:
            assert str(error).startswith(CONFIG)

    for check, sample in ((check_entry, ENTRY), (check_manifest, MANIFEST)):
        fuzz(garbled(json.dumps(sample)).filter(lambda text: "\0" not in text), examples=40)(check)
        fuzz.documents({"": sample}, examples=30)(lambda _, document, check=check: check(json.dumps(document)))


def test_ai_memory_markers(fuzz, project):
    def block(word):
        return f"{injection.START}\n{word}\n{injection.END}"

    @fuzz(garbled(f"# Notes\r\n\r\n{block('old')}\nMore", "# Notes\n"), examples=50)
    def _(text):
        folder = project("CLAUDE.md", text)
        try:
            injection.inject(folder, ["CLAUDE.md"], block("first"))
        except FolderError as error:
            assert str(error).startswith("CLAUDE.md") and (folder.root / "CLAUDE.md").read_bytes() == as_saved(text)
        else:
            first = folder.read("CLAUDE.md")
            injection.inject(folder, ["CLAUDE.md"], block("second"))
            assert folder.read("CLAUDE.md") == first.replace(b"first", b"second") != first
            assert first.startswith(as_saved(text.partition(injection.START)[0]))


def test_checkpoints_and_receipts_are_read_only_as_they_were_signed(fuzz, handouts, tmp_path):
    file, checkpoint, receipt = tmp_path / "file", json.loads(handouts.checkpoint), json.loads(handouts.receipt)
    file.write_text(handouts.checkpoint)
    genuine = read_checkpoints([file], None)

    @fuzz(damaged(checkpoint), examples=60)
    def _(text):
        file.write_bytes(as_saved(text))
        with suppress(UnreadableFile):
            assert read_checkpoints([file], None)[0] == genuine[0]

    @fuzz.documents({"": receipt}, examples=40)
    def _(_, signed):
        with suppress(signing.BadSignature):
            assert signing.verify(signed, receipt["purpose"]) == receipt["document"]


def test_an_exported_log_passes_only_with_its_events_unchanged(fuzz, handouts, tmp_path):
    file, lines = tmp_path / "log.jsonl", [json.loads(line) for line in handouts.log.splitlines()]

    def check(text):
        file.write_bytes(as_saved(text))
        with suppress(UnreadableFile):
            if not any(report.problem for report in verify_export(file, Expected({}, None), None)):
                assert all(json.dumps(line["header"], ensure_ascii=False) in text for line in lines[1:-1])

    fuzz(garbled(handouts.log), examples=40)(check)
    fuzz.documents({"": lines}, examples=60)(lambda _, log: check("\n".join(map(json.dumps, log))))


def test_backups(fuzz, tmp_path):
    manifest = archive.Manifest(format=1, adapter="sqlite", created_at=THEN, memwarden_version="1", memories=1)
    (store := tmp_path / "store").mkdir()
    (store / LEDGER).write_bytes(b"rows")
    archive.pack(store, manifest, packed := io.BytesIO(), lambda _: None)
    (restored := tmp_path / "restored").mkdir()

    def check(data):
        (file := tmp_path / "backup.tar.gz").write_bytes(data)
        (restored / LEDGER).unlink(missing_ok=True)
        with suppress(BackupError):
            assert archive.unpack(file, restored, lambda _: None) == manifest
            assert (restored / LEDGER).read_bytes() == b"rows"

    def with_manifest(text):
        packed.seek(0)
        with (
            tarfile.open(fileobj=packed) as old,
            tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz", compresslevel=1) as new,
        ):
            for member in old:
                content = as_saved(text) if member.name == "manifest.json" else old.extractfile(member).read()
                member.size = len(content)
                new.addfile(member, io.BytesIO(content))
        return data.getvalue()

    fuzz(garbled(packed.getvalue().decode("latin-1")), examples=30)(
        lambda text: check(text.encode("latin-1", "replace"))
    )
    fuzz(damaged(manifest.model_dump()), examples=30)(lambda text: check(with_manifest(text)))
