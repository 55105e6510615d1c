"""`memwarden adopt` and `memwarden doctor`."""

import json

from ..cli.conftest import at


def rows(result):
    return [line.split() for line in result.stdout.splitlines()]


def test_a_dry_run_and_then_the_adoption(cli, governed, account):
    for number in range(150):
        account.holds(f"m{number}", "Likes tea", "\x1b[31m[bold]cy")
    account.holds("loose", "Nobody's", None)
    dry = cli("adopt", "--dry-run", "--tenant", "acme", *at(governed))
    assert dry.exit_code == 0
    assert ["user", "\\x1b[31m[bold]cy", "150", "0", "0"] in rows(dry)
    assert dry.stdout.splitlines()[-2:] == [
        "Would skip 1 (loose): no owner; --unowned-subject gives them one.",
        "Would adopt 153 memories from sqlite into the tenant acme. Nothing was changed.",
    ]

    some = cli("adopt", "--owner", "ana", "--owner", "anna", "--tenant", "acme", *at(governed))
    assert (some.exit_code, some.stdout.splitlines()[-1]) == (0, "No records belong to anna.")
    rest = cli("adopt", "--json", "--tenant", "acme", *at(governed))
    report = json.loads(rest.stdout)
    assert (rest.exit_code, report["adopted"], report["already_adopted"]) == (1, 151, 2)
    assert report["skipped_records"] == [{"memory_id": "loose", "outcome": "skipped", "reason": "no_owner"}]
    assert cli("adopt", "--unowned-subject", "ana", "--tenant", "acme", *at(governed)).exit_code == 0
    assert governed.agent().found("Nobody") == ["Nobody's"]


def test_what_cannot_be_done_is_said_in_a_line(cli, governed, start_gateway):
    built_in = cli("adopt", *at(start_gateway()))
    assert (built_in.exit_code, "No records can be adopted from sqlite" in built_in.stderr) == (1, True)
    bad_label = cli("adopt", "--type", "gossip", *at(governed))
    assert (bad_label.exit_code, "is not one of profile" in bad_label.stderr) == (1, True)
    assert cli("doctor", "--url", governed.url).exit_code == 1


def test_the_doctor_says_what_to_do(cli, governed, account):
    for number in range(250):
        account.holds(f"m{number}", "Likes tea", "cy")
    cli("adopt", "--owner", "ana", *at(governed))
    healthy = cli("doctor", *at(governed))
    assert (healthy.exit_code, " ".join(rows(healthy)[1])) == (0, "sqlite yes lexical deleted_at_backend 0 251 0")
    assert "memwarden adopt --backend sqlite --dry-run" in healthy.stdout

    del account.theirs["h-tea"]
    ill = cli("doctor", *at(governed))
    assert (ill.exit_code, ["missing", "sqlite", "default", "tea"] in rows(ill)) == (1, True)
    assert "memwarden forget ID" in ill.stdout
    report = json.loads(cli("doctor", "--json", *at(governed)).stdout)
    assert (report["is_healthy"], report["not_adopted"], len(report["findings"])) == (False, {"sqlite": 251}, 1)
    assert "next_token" not in report
    assert cli("forget", "tea", *at(governed)).exit_code == cli("doctor", *at(governed)).exit_code == 0
