import json
import shlex

import pytest

from ..cli.conftest import at
from .test_recovery import cast
from .test_versions import edit


@pytest.fixture
def command(cli, plain):
    return lambda name, *arguments: cli(name, *at(plain), "--tenant", "acme", *arguments)


def test_history_rollback_and_reinstate(plain, command):
    ana = plain.agent(session_id="s1")
    ana.write("[bold]tea\x1b[2J", memory_id="m")
    edit(ana, "m", "coffee")
    ana.write(memory_id="summary", derived_from=["m"])
    shown = command("history", "m").stdout
    assert all(part in shown for part in ("at version 2", "[bold]tea\\x1b[2J", "s1", "derived from"))
    assert command("rollback", "m", 1, "--expect", 1).exit_code == 1
    assert "version 3" in command("rollback", "m", 1).stdout
    ana.end("delete", "m")
    assert command("reinstate", "m", "--version", 2).stdout == "m is at version 4: coffee\n"
    listed = json.loads(command("history", "m", "--json").stdout)
    assert (listed["state"], len(listed["versions"]), len(listed["links"])) == ("active", 4, 1)


def test_recover_is_a_dry_run_until_told_otherwise(plain, command):
    ana, bad, _ = cast(plain)
    bad.write("spam", memory_id="spam", source={"kind": "tool", "ref": "https://x.test/a"})
    ana.write("tea", memory_id="-a b")
    edit(bad, "-a b", "poison")
    ana.patch("-a b", confidence=0.5)
    for wrong in ([], ["--apply"], ["--list", "--run", "x"], ["--source", "tool"], ["--list", "--apply"]):
        assert command("recover", *wrong).exit_code == 2
    dry = command("recover", "--source", "tool:https://x.test/a").stdout
    assert "Dry run: 1 quarantined" in dry
    assert ana.found("spam")
    applied = command("recover", "--run", "bad-run", "--apply", "--reason", "bad feed").stdout
    assert "user:ana" in applied
    assert not ana.found("spam poison")
    advice = [shlex.split(line.partition(": memwarden ")[2]) for line in applied.splitlines() if ": memwarden " in line]
    assert "tea" in command(*advice[0]).stdout
    assert "bad feed" in command("recover", "--list").stdout
    assert "Restored 1 memory, and skipped 1" in command(*advice[1]).stdout
    assert sorted(ana.found("spam tea")) == ["spam", "tea"]
    assert json.loads(command("recover", "--show", advice[1][-1], "--json").stdout)["status"] == "undone"
