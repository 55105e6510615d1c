"""Each data folder that a release wrote still gives that release's answers, and the files beside it still work."""

import json
import shutil

import pytest

from ...cli.conftest import at, cli  # noqa: F401
from ...durability.test_released_formats import copy_into_postgresql, load
from ...support.servers import Clock
from .asking import ask, losses
from .recording import QUIET, RELEASED

FOLDERS = sorted(RELEASED.iterdir())
each_release = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def check_answers(start_gateway, folder, data_dir, adapter="sqlite"):
    text = (folder / "answers.jsonl").read_text(encoding="utf-8")
    lines, clock = list(map(json.loads, text.splitlines())), Clock()
    clock.now = lines[0]["now"]
    shutil.copy(folder / "admin.key", data_dir)
    gateway = start_gateway(data_dir, adapter=adapter, clock=clock, **QUIET)
    for line in lines:
        answer = json.loads(json.dumps(ask(gateway, line["question"])).replace(f'"{adapter}"', '"sqlite"'))
        assert losses(line["answer"], answer) == [], line["question"]


def test_todays_tables_have_been_recorded(start_gateway):
    ((revision,),) = start_gateway().sql("SELECT version_num FROM alembic_version")
    assert FOLDERS[-1].name == revision, "Run: python -m tests.proof.stored.recording"


@each_release
@pytest.mark.parametrize("adapter", ["sqlite", "postgres"])
def test_the_data_folder_gives_the_same_answers(start_gateway, dsn_of, tmp_path, folder, adapter):
    load(folder / "memwarden.db.sql", ledger := tmp_path / "memwarden.db")
    if adapter == "postgres":
        copy_into_postgresql(ledger, dsn_of(tmp_path), folder.name)
        ledger.unlink()
    check_answers(start_gateway, folder, tmp_path, adapter)


@each_release
def test_its_backup_does_too(start_gateway, cli, tmp_path, folder):  # noqa: F811
    assert cli("restore", folder / "backup.tar.gz", "--data-dir", tmp_path / "new").exit_code == 0
    proof = "--checkpoint", folder / "checkpoint.jsonl", "--public-key", (folder / "audit.pub").read_text().strip()
    assert cli("audit", "verify", "--data-dir", tmp_path / "new", *proof).exit_code == 0
    check_answers(start_gateway, folder, tmp_path / "new")


@each_release
def test_the_files_that_users_keep_still_work(start_gateway, cli, folder):  # noqa: F811
    key = "--public-key", (folder / "audit.pub").read_text().strip()
    assert cli("receipt", "verify", folder / "receipt.json", "--subject", "cy", *key).exit_code == 0
    checkpoint = "--checkpoint", folder / "checkpoint.jsonl", "--tenant", "acme"
    assert cli("audit", "verify", folder / "audit.jsonl", *checkpoint, *key).exit_code == 0

    gateway = start_gateway()
    imported = cli("import", folder / "export.jsonl", *at(gateway))
    assert imported.exit_code == 0, imported.output
    exported = list(map(json.loads, (folder / "export.jsonl").read_text(encoding="utf-8").splitlines()))
    now = {memory["memory_id"]: memory["content"] for memory in gateway.admin().exported(include_inactive=True)}
    assert now == {memory["memory_id"]: memory["content"] for memory in exported}


def test_a_loss_is_seen_and_an_addition_is_not():
    recorded = {"memories": [{"id": "a", "pinned": True}], "score": 1}
    assert losses(recorded, {"memories": [{"id": "a", "pinned": True, "new": 1}], "score": 2}) == []
    assert losses(recorded, {"memories": [{"id": "a"}]}) == [".memories[0].pinned was True and is None"]
    assert len(losses(recorded, {"memories": []})) == 1
