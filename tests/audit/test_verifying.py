import json

import pytest

from memwarden_gateway.ledger import signing
from memwarden_gateway.ledger.audit.events import link_hash
from memwarden_gateway.settings import SettingsError

from ..cli.conftest import at
from ..support.agents import Agent
from ..support.servers import eventually
from .helpers import event, record

ERASE = "ext/subject/erase"


def blank(*numbers):
    return f"UPDATE audit_events SET details = NULL WHERE sequence IN ({', '.join(map(str, numbers))})"


def renumber(old, new):
    return f"UPDATE audit_events SET sequence = {new} WHERE sequence = {old}"


def edit(number, old, new):
    return f"UPDATE audit_events SET header = replace(header, '{old}', '{new}') WHERE sequence = {number}"


TAMPERINGS = [
    ([edit(3, "deny", "allow")], "event 3 was edited"),
    ([edit(3, '"sequence":3', '"sequence":4')], "event 3 was edited"),
    (["UPDATE audit_events SET header = '[' WHERE sequence = 1"], "event 1 was edited"),
    (["UPDATE audit_events SET details = '{}' WHERE sequence = 2"], "the details of event 2 were edited"),
    (["DELETE FROM audit_events WHERE sequence = 2"], "event 2 is missing"),
    (["DELETE FROM audit_events WHERE sequence = 2", renumber(3, 2)], "event 2 is missing"),
    (["DELETE FROM audit_events WHERE sequence = 300"], "event 300 is missing"),
    ([renumber(2, 0), renumber(4, 2), renumber(0, 4)], "event 2 was reordered"),
    ([renumber(300, 301)], "event 300 was renumbered"),
    ([blank(2), edit(9, "get", "put")], "event 2 was blanked"),
    (["UPDATE audit_events SET recorded_at = 99 WHERE sequence = 4"], "event 4 is hidden from queries by time"),
    (["UPDATE audit_spans SET earliest = 1"], "event 1 is hidden from queries by time"),
    (["DELETE FROM audit_spans"], "event 1 is hidden from queries by time"),
    (["DELETE FROM audit_decisions"], "event 3 is hidden from queries by decision"),
    (["INSERT INTO audit_decisions VALUES ('acme', 'deny', 7)"], "event 7 is hidden from queries by decision"),
    (["DELETE FROM audit_tags WHERE sequence = 5"], "event 5 is hidden from queries by request"),
    (["UPDATE audit_tags SET is_direct = false WHERE sequence = 5"], "event 5 is hidden from queries"),
]


def test_each_kind_of_tampering_is_named(start, ledger_kind):
    gateway = start(ledger_kind)
    for statements, problem in TAMPERINGS if ledger_kind == "sqlite" else TAMPERINGS[::3]:
        record(gateway, (event(decision="deny" if number == 3 else "allow") for number in range(1, 301)))
        assert gateway.chain_problems() == []
        for statement in statements:
            gateway.sql(statement)
        assert problem in "".join(gateway.chain_problems()), statements
        for table in ("events", "chains", "tags", "decisions", "spans"):
            gateway.sql(f"DELETE FROM audit_{table}")


@pytest.mark.parametrize(
    ("events", "is_rightful"),
    [
        ([event(), event(), event(operation=ERASE, blanks=[2])], True),
        ([event(), event(), event(operation=ERASE, blanks=[1])], False),
        ([event(), event(), event(operation="purge", blanks=[2])], False),
        ([event(), event(), event(decision="deny", operation=ERASE, blanks=[2])], False),
        ([event(operation=ERASE, blanks=[2]), event()], False),
        ([event(), event(operation=ERASE, blanks=[2])], False),
    ],
)
def test_only_a_later_erasure_accounts_for_a_blank(gateway, events, is_rightful):
    record(gateway, events)
    gateway.sql(blank(2))
    gateway.is_tampered = True
    assert gateway.chain_problems() == ([] if is_rightful else ["event 2 was blanked, and no erasure accounts for it"])


def verdicts(cli, *arguments):
    result = cli("audit", "verify", "--json", *arguments)
    problems = {report["tenant"]: report["problem"] for report in json.loads(result.stdout)}
    assert result.exit_code == any(problems.values())
    return problems


@pytest.fixture
def kept(start, cli, tmp_path):
    """A gateway with two tenants, and their checkpoints in a file."""
    gateway = start(max_page_size=2)
    for tenant in ("acme", "globex"):
        record(gateway, (event() for _ in range(5)), tenant)
    (tmp_path / "kept").write_text(cli("audit", "checkpoint", *at(gateway), "--all-tenants").stdout)
    return gateway


def test_a_checkpoint_shows_what_the_chain_alone_cannot(kept, cli):
    store = ("--data-dir", kept.data_dir)
    key = cli("audit", "key", *at(kept)).stdout.strip()
    checked = (*store, "--checkpoint", "kept", "--public-key", key)
    assert not any(verdicts(cli, *checked).values())

    kept.sql("DELETE FROM audit_events WHERE tenant = 'acme' AND sequence > 3")
    kept.sql("UPDATE audit_chains SET sequence = 3 WHERE tenant = 'acme'")
    third = "SELECT hash FROM audit_events WHERE tenant = 'acme' AND sequence = 3"
    kept.sql(f"UPDATE audit_chains SET hash = ({third}) WHERE tenant = 'acme'")
    for table in ("events", "chains", "tags"):
        kept.sql(f"DELETE FROM audit_{table} WHERE tenant = 'globex'")
    assert not any(verdicts(cli, *store).values())
    found = verdicts(cli, *checked)
    assert "ends at event 3" in found["acme"]
    assert "whole log is missing" in found["globex"]

    record(kept, (event() for _ in range(9)), "globex")
    assert not any(verdicts(cli, *store).values())
    assert "rewritten somewhere in events 1 to 5" in verdicts(cli, *checked)["globex"]


def test_a_checkpoint_that_was_changed_or_signed_by_another_key_is_refused(kept, cli, tmp_path):
    verify = ("audit", "verify", "--data-dir", kept.data_dir, "--checkpoint", "kept")
    other = cli(*verify, "--public-key", signing.Signer(bytes(32)).public_key)
    assert (other.exit_code, "another key" in other.stderr) == (2, True)
    file = tmp_path / "kept"
    file.write_text(file.read_text().replace('"sequence": 5', '"sequence": 4'))
    changed = cli(*verify)
    assert (changed.exit_code, "line 1: The audit checkpoint does not match" in changed.stderr) == (2, True)
    file.write_text("\n")
    assert cli(*verify).exit_code == 2


def test_a_signature_serves_one_purpose():
    signed = signing.Signer(bytes(32)).sign("receipt", {"name": "Zoë"})
    assert signing.verify(json.loads(json.dumps(signed, sort_keys=True, indent=1)), "receipt") == {"name": "Zoë"}
    for forged, purpose in (
        (signed, "checkpoint"),
        ({**signed, "purpose": "checkpoint"}, "checkpoint"),
        ([], "receipt"),
    ):
        with pytest.raises(signing.BadSignature):
            signing.verify(forged, purpose)


def test_an_exported_log_verifies_and_shows_each_change(kept, cli, tmp_path):
    assert cli("audit", "export", "log", *at(kept), "--all-tenants").exit_code == 0
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert verdicts(cli, "log", "--checkpoint", "kept") == {"acme": None, "default": None, "globex": None}

    def problem(changed, tenant="acme"):
        (tmp_path / "changed").write_text("".join(json.dumps(line) + "\n" for line in changed))
        return verdicts(cli, "changed")[tenant]

    def with_second(**fields):
        return [*lines[:2], {**lines[2], **fields}, *lines[3:]]

    closing = next(place for place, line in enumerate(lines) if "signature" in line)
    forged = lines[2]["header"].replace("allow", "deny")
    rehashed = link_hash(bytes.fromhex(lines[1]["hash"]), forged).hex()
    assert problem(with_second(header=forged)).startswith("event 2 was edited")
    assert "event 2 was and its hash recomputed" in problem(with_second(header=forged, hash=rehashed))
    assert problem(with_second(details=None)).startswith("event 2 was blanked")
    assert problem(lines[:2] + lines[3:]) == "event 2 is missing"
    assert problem([*lines[:2], lines[3], lines[2], *lines[4:]]).startswith("event 2 was reordered")
    assert problem(lines[:3] + lines[2:]).startswith("event 2 appears again")
    assert problem(lines[:4]) == "the file is cut short after event 3"
    assert problem(lines[:4] + lines[closing:]).startswith("event 4 is missing")
    assert problem(lines[: closing + 1], "globex") == "the file is cut short after event 0"
    assert "another key" in verdicts(cli, "log", "--public-key", "ab" * 32)["acme"]

    for saved in ("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines)), json.dumps(lines, indent=2, sort_keys=True)):
        (tmp_path / "saved").write_text(saved, encoding="utf-8")
        assert not any(verdicts(cli, "saved").values())


def test_one_tenants_export_is_checked_against_everyones_checkpoints(kept, cli):
    cli("audit", "export", "log", *at(kept), "--api-key", kept.key("auditor"))
    assert "missing" in verdicts(cli, "log", "--checkpoint", "kept")["globex"]
    assert verdicts(cli, "log", "--checkpoint", "kept", "--tenant", "acme") == {"acme": None}


def test_an_erasure_during_an_export_is_in_it(gateway, admin):
    record(gateway, (event() for _ in range(5)))
    pages = admin.pages("ext/audit/export", limit=1)
    first = next(pages)
    record(gateway, [event(operation=ERASE, blanks=[4])])
    gateway.sql(blank(4))
    events = [each for page in (first, *pages) for each in page["events"]]
    assert events[3]["details"] is None
    assert [4] in [json.loads(each["header"])["blanks"] for each in events]


def test_a_bound_credential_gets_no_evidence_beyond_its_binding(gateway):
    auditor = Agent(gateway, "ana", key=gateway.key("auditor"))
    assert [each["document"]["tenant"] for each in auditor.call("ext/audit/checkpoint").data["checkpoints"]] == ["acme"]
    assert auditor.call("ext/audit/checkpoint", all_tenants=True).refusal == (403, "bound_to_tenant")
    for_ana = Agent(gateway, "ana", key=gateway.key("auditor", subject="ana"))
    assert for_ana.call("ext/audit/export").refusal == (403, "bound_to_subject")


def test_the_sink_is_not_mistaken_for_a_log(start, cli, tmp_path):
    start(audit_log=tmp_path / "sink").agent().write()
    result = cli("audit", "verify", "sink")
    assert (result.exit_code, "carry no hashes" in result.stderr) == (2, True)


def test_checkpoints_are_appended_as_the_log_moves_and_at_shutdown(start, cli, tmp_path):
    file = tmp_path / "elsewhere" / "checkpoints"
    gateway = start(checkpoint_file=file, checkpoint_every="10s")

    def written():
        documents = [json.loads(line)["document"] for line in file.read_text().splitlines()]
        return [(each["tenant"], each["sequence"]) for each in documents]

    gateway.agent().write()
    gateway.agent(tenant="globex").write()
    gateway.clock.advance(10)
    assert eventually(written) == [("acme", 1), ("globex", 1)]
    gateway.agent().write()
    gateway.stop()
    assert written()[2:] == [("acme", 2)]
    gateway.start()
    assert len({json.loads(line)["public_key"] for line in file.read_text().splitlines()}) == 1
    assert not any(verdicts(cli, "--data-dir", gateway.data_dir, "--checkpoint", file).values())


def test_a_checkpoint_file_that_cannot_be_written_stops_the_start(start, tmp_path):
    with pytest.raises(SettingsError, match="Cannot use"):
        start(checkpoint_file=tmp_path)
