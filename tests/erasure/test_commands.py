"""`memwarden subject`, `hold` and `receipt`, which also cover the client's methods."""

import json

import pytest
from typer.testing import CliRunner

from memwarden_gateway.cli import app

from .helpers import PERSON


@pytest.fixture
def gateway(start_gateway):
    return start_gateway()


def offline(*arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture
def run(gateway):
    where = ("--url", gateway.url, "--data-dir", gateway.data_dir, "--tenant", "acme")
    return lambda *arguments, **options: offline(*arguments, *where, **options)


def test_export_streams_every_page_into_one_private_file(gateway, run, tmp_path):
    her, file = gateway.agent(PERSON), tmp_path / "her.jsonl"
    her.load([her.memory(f"note {n}") for n in range(1000)])
    assert run("subject", "export", PERSON, file).exit_code == 0
    first, *rows = map(json.loads, file.read_text().splitlines())
    assert (first, file.stat().st_mode & 0o777) == ({"format": 1, "subject": her.subject}, 0o600)
    assert [label for row in rows for label in row] == ["memory"] * 1000 + ["access"]


def test_erase_asks_first_and_respects_a_hold(gateway, run, tmp_path):
    her = gateway.agent(PERSON)
    memory_id = her.write().id
    hold = json.loads(run("hold", "place", "--subject", PERSON, "--reason", "case 17", "--json").stdout)["hold_id"]
    assert hold in run("hold", "list").stdout
    assert hold in run("subject", "erase", PERSON, "--dry-run").stdout
    refused = run("subject", "erase", PERSON, "--yes")
    assert (refused.exit_code, "legal hold" in refused.stderr) == (1, True)
    assert (run("hold", "release", hold).exit_code, run("hold", "place", "--reason", "none").exit_code) == (0, 2)
    assert run("subject", "erase", PERSON, input="n\n").exit_code == 1
    assert run("subject", "erase", PERSON, "--yes", "--receipt", tmp_path / "absent" / "r.json").exit_code == 2
    assert her.state(memory_id) == "active"
    assert (run("subject", "erase", PERSON, input="y\n").exit_code, her.get(memory_id).status) == (0, 404)


def test_a_receipt_is_checked_offline(gateway, run, tmp_path):
    gateway.agent(PERSON).write()
    file, key = tmp_path / "receipt.json", gateway.gateway.services.ledger.signer.public_key
    file.write_text(run("subject", "erase", PERSON, "--yes").stdout)
    assert offline("receipt", "verify", file).exit_code == 0
    assert run("subject", "erase", PERSON, "--yes", "--receipt", file).exit_code == 0

    checked = offline("receipt", "verify", file, "--public-key", key, "--subject", PERSON)
    assert checked.exit_code == 0
    assert all(words in checked.stdout for words in ("sqlite: bytes_gone", "Audit sinks", "Exports", "Backups"))
    for wrong in (("--public-key", "0" * 64), ("--subject", "bo"), ("--subject", PERSON, "--kind", "agent")):
        assert offline("receipt", "verify", file, *wrong).exit_code == 1
    for text, code in ((file.read_text().replace('"memories": 1', '"memories": 2'), 1), ("[]", 1), ("{", 2)):
        file.write_text(text)
        assert offline("receipt", "verify", file).exit_code == code
