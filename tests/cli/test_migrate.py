import json
from collections import Counter
from itertools import cycle
from types import SimpleNamespace

import httpx
import pytest

from benchmarks import servers
from memwarden_gateway.cli.moving.sending import Sender

from ..support.agents import Agent
from ..support.published import REFERENCE_ENVIRONMENT
from .conftest import at

SENSITIVITIES = ("public", "internal", "confidential", "restricted")


def source_at(gateway):
    return "--from", gateway.url, "--from-data-dir", gateway.data_dir


def by_id(exported):
    memories = [json.loads(line) for line in exported.splitlines()]
    for memory in memories:
        del memory["backend_ref"]["adapter"]
    found = {(memory["backend_ref"]["tenant_id"], memory["memory_id"]): memory for memory in memories}
    assert len(found) == len(memories)
    return found


def fill(gateway):
    """1,100 memories, with every state under every label."""
    ana, admin, labels = gateway.agent(session_id="s1"), gateway.admin(), cycle(SENSITIVITIES)
    plain = [ana.memory(f"fact {number}", memory_id=f"m{number}", sensitivity=next(labels)) for number in range(1094)]
    assert admin.load(plain).status == 200
    for number, ending in enumerate(["expire"] * 4 + ["revoke"] * 4 + ["delete"] * 4):
        assert admin.end(ending, f"m{number}").status == 200
    ana.write("derived", memory_id="derived", derived_from=["m20"])
    ana.write("lapsed", ttl_seconds=1)
    ana.write("bound", retention_policy="session_bound")
    for city in ("Porto", "Oslo"):
        ana.write(city, content={"fact_key": "home", "fact_value": city})
        gateway.clock.advance(5)
    ana.end("purge", ana.write("purged").id)
    gateway.agent("bo", tenant="globex").write("same id, other tenant", memory_id="m0")


@pytest.mark.parametrize(("way", "origin", "target"), [("files", "sqlite", "file"), ("migrate", "graph", "postgres")])
def test_migration_drops_and_revives_nothing(cli, start_gateway, way, origin, target):
    def everything(gateway):
        return cli("export", "--all-tenants", "--include-inactive", *at(gateway)).stdout

    old = start_gateway(adapter=origin)
    new = start_gateway(adapter=target, clock=old.clock)
    fill(old)
    exported = everything(old)
    states = Counter(memory["backend_ref"]["mgp_state"] for memory in by_id(exported).values())
    assert states == {"active": 1086, "expired": 6, "revoked": 4, "deleted": 4}
    for _ in range(2):
        done = cli(*(("import", "-") if way == "files" else ("migrate", *source_at(old))), *at(new), input=exported)
        assert done.exit_code == 0, done.output
        assert by_id(everything(new)) == by_id(exported)
    assert (new.agent(session_id="s1").found("bound"), new.agent(session_id="s2").found("bound")) == (["bound"], [])
    new.admin().end("purge", "m20")
    assert new.admin().get("derived").status == 404


@pytest.fixture
def reference(tmp_path):
    (tmp_path / "reference").mkdir()
    program = REFERENCE_ENVIRONMENT / "bin" / "mgp-gateway"
    with servers.reference(program, "memory", tmp_path / "reference") as port:
        url = f"http://{servers.HOST}:{port}"
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:

            def call(operation, tenant="acme", **payload):
                envelope = Agent(None, "ana", tenant=tenant).envelope(operation, payload)
                http.post(f"/mgp/{operation}", json=envelope).raise_for_status()

            yield SimpleNamespace(url=url, call=call)


def test_from_the_reference_gateway(cli, gateway, ana, reference):
    odd = [
        ana.memory("secret", memory_id="secret", sensitivity="restricted"),
        ana.memory(memory_id="lapsed", created_at="2020-01-01T00:00:00Z", ttl_seconds=5),
        ana.memory(memory_id="bound", retention_policy="session_bound"),
    ]
    reference.call("write", tenant="globex", memory=ana.memory(backend_ref={"tenant_id": "globex"}))
    reference.call(
        "import", memories=[ana.memory(f"n{number}", memory_id=f"m{number}") for number in range(1010)] + odd
    )
    for number, ending in enumerate(("expire", "revoke", "delete", "purge")):
        reference.call(ending, memory_id=f"m{number}")
    command = ("migrate", "--from", reference.url, *at(gateway), "--json")
    assert "give --tenant for those" in cli(*command).stderr
    partial = cli(*command, "--tenant", "acme")
    assert (partial.exit_code, "Skipped 'bound': is session_bound" in partial.stderr) == (1, True)
    done = cli(*command, "--tenant", "acme", "--session", "s1")
    assert done.exit_code == 0, done.output
    assert [tuple(count.values()) for count in json.loads(done.stdout)["counts"]] == [
        ("acme", "active", 1008, 1008),
        ("acme", "deleted", 1, 1),
        ("acme", "expired", 2, 2),
        ("acme", "revoked", 1, 1),
        ("globex", "active", 1, 1),
    ]
    assert gateway.admin().get("secret").memory["content"] == {"statement": "secret"}
    assert (ana.state("m1"), ana.get("m3").status) == ("revoked", 404)


def test_the_targets_key_never_goes_to_the_source(cli, gateway, start_gateway):
    source = start_gateway()
    source.agent(tenant="default").write("tea"), source.agent("bo", tenant="default").write("cake")
    # A gateway refuses any key but its own, so these succeed or fail as a caller with none.
    for keys in (at(gateway), ("--url", gateway.url, "--api-key", gateway.admin_key)):
        assert "only to an admin" in cli("migrate", "--from", source.url, *keys).stderr
        assert cli("migrate", "--from", source.url, "--subject", "ana", *keys).exit_code == 0
    assert len(gateway.admin(tenant="default").exported()) == 1
    wrong = cli("migrate", "--from", source.url, "--from-api-key", "wrong", *at(gateway))
    assert (wrong.exit_code, f"Cannot read from {source.url}" in wrong.stderr) == (1, True)


def test_what_the_source_withholds_fails_the_move(cli, gateway, start_gateway):
    source = start_gateway()
    ana = source.agent()
    ana.write("tea"), ana.write("salary", memory_id="pay", sensitivity="confidential")
    ana.end("revoke", ana.write("revoked").id)
    failed = cli("migrate", "--from", source.url, "--subject", "ana", "--tenant", "acme", *at(gateway))
    assert failed.exit_code == 1
    assert ("Skipped 'pay': is a redacted view" in failed.stderr, "withheld" in failed.stderr) == (True, True)


def test_the_count_check_can_fail(cli, gateway, start_gateway, monkeypatch):
    source = start_gateway()
    revoked, purged, _ = (source.agent().write(text).id for text in ("tea", "cake", "jam"))
    gateway.agent().write("already here, and no stand-in for one that is missing")
    send_all = Sender.send_all

    def send_then_lose(sender):
        send_all(sender)
        gateway.admin().end("revoke", revoked), gateway.admin().end("purge", purged)

    monkeypatch.setattr(Sender, "send_all", send_then_lose)
    failed = cli("migrate", *source_at(source), *at(gateway))
    assert (failed.exit_code, "The counts differ" in failed.stderr) == (1, True)
    assert [" ".join(line.split()) for line in failed.stdout.splitlines()[1:]] == [
        "acme active 3 1",
        "acme active, but revoked in the target 0 1",
    ]


def test_a_source_that_changes_meanwhile_is_noticed(cli, gateway, start_gateway, monkeypatch):
    source = start_gateway()
    source.agent().write("tea")
    send_all = Sender.send_all
    monkeypatch.setattr(Sender, "send_all", lambda sender: (send_all(sender), source.agent().write("late")))
    failed = cli("migrate", *source_at(source), *at(gateway))
    assert (failed.exit_code, "counts 2 memories in 'acme', but gave 1" in failed.stderr) == (1, True)


def test_one_store_is_refused_under_any_address(cli, gateway, start_gateway):
    gateway.agent().write()
    twin = start_gateway(gateway.data_dir)
    for url in (gateway.url.replace("http://127.0.0.1", "localhost") + "/", twin.url):
        failed = cli("migrate", "--from", url, "--from-data-dir", gateway.data_dir, *at(gateway))
        assert (failed.exit_code, "the same store" in failed.stderr) == (2, True)
