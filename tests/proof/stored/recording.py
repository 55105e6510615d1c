"""Keeps a data folder written by today's code, with its answers: `python -m tests.proof.stored.recording`.

Run it before a release that changes a stored format. What was recorded earlier is never changed.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from ...support.servers import ThreadGateway, clean_environment
from .asking import ask
from .filling import fill

RELEASED = Path(__file__).parent / "released"
QUIET = {"consolidate_every": "never", "retention_every": "never"}


def record(scratch):
    (data_dir := scratch / "data").mkdir()
    gateway = ThreadGateway(data_dir, **QUIET)
    try:
        ((revision,),) = gateway.sql("SELECT version_num FROM alembic_version")
        (folder := RELEASED / revision).mkdir(parents=True)
        questions = fill(gateway)
        _keep_users_files(gateway, folder)
        gateway.stop()
        with closing(sqlite3.connect(data_dir / "memwarden.db")) as store:
            (folder / "memwarden.db.sql").write_text("\n".join(store.iterdump()) + "\n", encoding="utf-8")
        shutil.copy(data_dir / "admin.key", folder)
        gateway.start()
        lines = [{"now": gateway.clock.now, "question": each, "answer": ask(gateway, each)} for each in questions]
        text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        (folder / "answers.jsonl").write_text(text, encoding="utf-8")
    finally:
        gateway.stop()


def _keep_users_files(gateway, folder):
    def run(*arguments):
        command = [sys.executable, "-m", "memwarden_gateway", *arguments, "--data-dir", gateway.data_dir]
        environment = clean_environment(MGP_URL=gateway.url, MGP_TENANT="acme")
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment, cwd=folder).stdout

    run("subject", "erase", "cy", "--yes", "--receipt", "receipt.json")
    run("export", "export.jsonl", "--include-inactive")
    (folder / "audit.pub").write_bytes(run("audit", "key"))
    (folder / "checkpoint.jsonl").write_bytes(run("audit", "checkpoint"))
    run("audit", "export", "audit.jsonl")
    run("backup", "backup.tar.gz")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        record(Path(temporary))
