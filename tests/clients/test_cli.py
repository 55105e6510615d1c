"""The `memwarden` command, run as a user runs it."""

import json
import socket
import subprocess
import sys

import pytest

from ..support.servers import clean_environment

COMMAND = [sys.executable, "-m", "memwarden_gateway"]


@pytest.fixture
def run(tmp_path):
    def run(*arguments, **variables):
        environment = clean_environment(**{"MGP_DATA_DIR": str(tmp_path / "unused"), **variables})
        return subprocess.run(
            [*COMMAND, *arguments], capture_output=True, text=True, env=environment, cwd=tmp_path, timeout=60
        )

    return run


@pytest.fixture
def gateway(start_gateway):
    return start_gateway()


@pytest.fixture
def cli(run, gateway):
    return lambda *arguments: run(*arguments, MGP_URL=gateway.url, MGP_DATA_DIR=str(gateway.data_dir))


def test_remember_recall_forget_and_the_trail(cli):
    memory_id = cli("remember", "Ana likes [bold]tea[/bold]\x1b[2J", "--subject", "ana").stdout.split()[-1]
    table = cli("recall", "tea", "--subject", "ana").stdout
    assert memory_id in table
    assert "Ana likes [bold]tea[/bold]\\x1b[2J" in table
    assert json.loads(cli("recall", "tea", "--subject", "bo", "--json").stdout) == []
    assert cli("forget", memory_id, "--reason", "asked").stdout == f"Purged {memory_id}\n"
    trail = [json.loads(line) for line in cli("audit", "tail", "--memory", memory_id, "--json").stdout.splitlines()]
    assert [(entry["operation"], entry.get("reason")) for entry in trail] == [
        ("write", None),
        ("search", None),
        ("purge", "asked"),
    ]
    assert [line.split()[3] for line in cli("audit", "tail", "-n", "2").stdout.splitlines()[1:]] == [
        "purge",
        "audit/tail",
    ]


def test_the_options_of_remember_reach_the_memory(cli):
    options = [
        "--tenant",
        "société",
        "--type",
        "Preference",
        "--sensitivity",
        "confidential",
        "--ttl",
        "60",
        "--key",
        "k",
    ]
    memory = json.loads(cli("remember", "tea", *options, "--scope", "org", "--json").stdout)["memory"]
    assert (memory["type"], memory["sensitivity"], memory["ttl_seconds"], memory["scope"]) == (
        "preference",
        "confidential",
        60,
        "org",
    )
    assert (memory["backend_ref"]["tenant_id"], memory["extensions"]) == ("société", {"memwarden:conflict_key": "k"})


def test_a_refusal_is_one_line_and_json_for_scripts(cli):
    refused = cli("forget", "absent", "--json")
    assert (refused.returncode, json.loads(refused.stdout)["error"]["code"]) == (1, "MGP_MEMORY_NOT_FOUND")
    assert refused.stderr == "memwarden: No memory has the id 'absent'. (MGP_MEMORY_NOT_FOUND)\n"


def test_with_no_gateway_it_says_how_to_start_one(run):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        failed = run("recall", "tea", MGP_GATEWAY_PORT=str(reserved.getsockname()[1]))
    assert (failed.returncode, failed.stderr.count("\n"), "`memwarden serve`" in failed.stderr) == (1, 1, True)


def test_another_gateways_admin_key_falls_back_to_an_agent_and_says_so(run, gateway, tmp_path):
    (tmp_path / "admin.key").write_text("stale")
    done = run("remember", "tea", "--url", gateway.url, "--data-dir", tmp_path)
    assert (done.returncode, "Acting as an agent" in done.stderr) == (0, True)


def test_tail_follows(gateway):
    ana = gateway.agent()
    ids = [ana.write().id]
    arguments = [
        "audit",
        "tail",
        "-f",
        "--json",
        "--tenant",
        "acme",
        "--url",
        gateway.url,
        "--data-dir",
        gateway.data_dir,
    ]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, env=clean_environment()) as tail:
        lines = [tail.stdout.readline()]
        ids.append(ana.write().id)
        lines.append(tail.stdout.readline())
        tail.kill()
    assert [json.loads(line)["event"]["target_memory_id"] for line in lines] == ids


def test_verify_fails_on_a_tampered_log(cli, gateway):
    gateway.agent().write()
    assert cli("audit", "verify").returncode == 0
    gateway.sql("UPDATE audit_events SET details = NULL")
    gateway.is_tampered = True
    failed = cli("audit", "verify")
    assert (failed.returncode, "event 1 was blanked" in failed.stdout) == (1, True)


def test_a_bad_setting_stops_the_start_with_one_line(run, gateway, tmp_path):
    (tmp_path / "typo.cedar").write_text('permit (principal, action, resource) when { context.zone == "eu" };')
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "memwarden.db").write_text("not a database" * 100)
    cases = {
        ("--adapter", "floppy"): "postgres, sqlite",
        ("--policy", "typo.cedar"): "zone",
        ("--policy", "absent.cedar"): "Cannot read absent.cedar",
        ("--audit-log", "broken"): "Cannot use broken",
        ("--data-dir", "typo.cedar"): "Cannot use typo.cedar",
        ("--data-dir", "broken"): "not a database",
        ("--port", gateway.url.rpartition(":")[2]): "already in use",
    }
    for flags, cause in cases.items():
        failed = run("serve", *flags, MGP_GATEWAY_PORT="0")
        assert (failed.returncode, failed.stderr.count("\n"), cause in failed.stderr) == (2, 1, True), failed.stderr
