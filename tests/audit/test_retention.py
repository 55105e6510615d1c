import json

import pytest
from typer.testing import CliRunner

from memwarden_gateway.cli import app
from memwarden_gateway.settings import SettingsError, load_settings

from ..cli.conftest import at
from ..support.agents import in_parallel, user
from ..support.servers import eventually

DAY = 86_400


@pytest.fixture
def keeping(start):
    def keeping(expire=None, purge=None, every="never", **settings):
        return start(retention_expire_after=expire, retention_purge_after=purge, retention_every=every, **settings)

    return keeping


def swept(gateway, days=0, route="sweep", **payload):
    gateway.clock.advance(days * DAY)
    items = [item for page in gateway.admin().pages(f"ext/retention/{route}", **payload) for item in page["items"]]
    return {item["memory_id"]: item.get("reason", item["action"]) for item in items}


def sweep_events(gateway):
    return gateway.admin().entries(actor_id="memwarden-retention")


def test_nothing_happens_until_periods_are_set(gateway, ana, admin):
    ana.write(memory_id="lapsed", ttl_seconds=1)
    assert swept(gateway, 10_000) == {}
    assert admin.call("ext/retention/due").data == {"items": [], "has_periods": False}
    assert ana.state("lapsed") == "expired"


def test_a_memory_is_expired_and_then_purged_with_its_derivatives(keeping, adapter):
    gateway = keeping("10d", "5d", adapter=adapter)
    ana = gateway.agent("ana-the-subject")
    ana.write("marker-one", memory_id="old", created_at="2001-01-01T00:00:00Z")
    ana.write("marker-two", memory_id="summary", derived_from=["old"], retention_policy="persistent")
    gateway.clock.advance(10 * DAY - 1)
    assert swept(gateway) == {}
    gateway.clock.advance(1)
    assert swept(gateway, route="due") == {"old": "expire"}
    assert (ana.state("old"), sweep_events(gateway)) == ("active", [])
    assert swept(gateway, 100) == {"old": "expire"}
    assert (ana.state("old"), swept(gateway, 4)) == ("expired", {})
    assert swept(gateway, 1, route="due") == {"old": "purge"}
    assert ana.state("summary") == "active"
    assert gateway.admin().call("ext/retention/sweep").data["items"][0]["derivatives"] == 1
    assert [ana.get(name).status for name in ("old", "summary")] == [404, 404]
    eventually(lambda: not gateway.copies_of("marker-"))
    entries = sweep_events(gateway)
    assert [(each["event"]["target_memory_id"], each["reason"]) for each in entries] == [
        ("old", "retention: expire after default=10d"),
        ("summary", "retention: purge after default=5d"),
        ("old", "retention: purge after default=5d"),
    ]
    assert "ana-the-subject" not in json.dumps(entries)


def test_each_period_counts_from_its_own_moment(keeping):
    gateway = keeping("20d", "5d")
    ana = gateway.agent()
    ana.write("a", memory_id="ttl", ttl_seconds=2 * DAY)
    ana.write("b", memory_id="arrived-lapsed", ttl_seconds=1, created_at="2001-01-01T00:00:00Z")
    ana.write("c", memory_id="deleted")
    ana.write("d", memory_id="updated")
    assert swept(gateway, 4) == {}
    ana.end("delete", "deleted", deleted_at="2001-01-01T00:00:00Z")
    ana.patch("updated", confidence=0.5)
    days = {day: found for day in range(5, 25) if (found := swept(gateway, 1))}
    assert days == {
        5: {"arrived-lapsed": "purge"},
        7: {"ttl": "purge"},
        9: {"deleted": "purge"},
        24: {"updated": "expire"},
    }


def test_a_label_outranks_a_type_and_two_labels_need_a_period_of_their_own(keeping):
    gateway = keeping("3d, type:episodic_event=2d, label:ephemeral=1d, label:contract=never", "0s")
    ana, admin = gateway.agent(), gateway.admin()
    ana.write(memory_id="plain")
    ana.write(memory_id="episode", type="episodic_event", content={"summary": "tea"})
    for label in ("ephemeral", "contract", "persistent", "manual_review_required"):
        ana.write(memory_id=label, type="episodic_event", content={"summary": "tea"}, retention_policy=label)
    assert [set(swept(gateway, days, "due")) for days in (1, 1, 999)] == [
        {"ephemeral"},
        {"ephemeral", "episode"},
        {"ephemeral", "episode", "plain"},
    ]
    for label in ("persistent", "manual_review_required"):
        assert admin.end("delete", label).status == 200
    assert [name for name, action in swept(gateway).items() if action == "purge"] == ["persistent"]

    named = keeping("label:persistent=1d, label:manual_review_required=1d")
    for label in ("persistent", "manual_review_required", "other"):
        named.agent().write(memory_id=label, retention_policy=label)
    assert swept(named, 1) == {"persistent": "expire", "manual_review_required": "expire"}


def test_writing_a_cited_id_to_lapse_does_not_destroy_anothers_memory(keeping):
    gateway = keeping(purge="1d")
    ana, bo = gateway.agent("ana"), gateway.agent("bo")
    ana.write(memory_id="anas", derived_from=["cited"])
    bo.write(memory_id="bos", derived_from=["cited"])
    bo.write(memory_id="cited", ttl_seconds=1)
    assert swept(gateway, 2) == {"cited": "purge"}
    assert (ana.state("anas"), bo.get("bos").status) == ("active", 404)


def test_what_policy_forbids_is_skipped_and_leaves_no_event(keeping, tmp_path):
    policy = tmp_path / "policy.cedar"
    policy.write_text(
        "permit (principal, action, resource);\n"
        'forbid (principal, action == Action::"purge", resource) when { resource.retention_policy == "kept" };'
    )
    gateway = keeping(purge="1d", policy=str(policy))
    gateway.agent().write(memory_id="a", ttl_seconds=1, retention_policy="kept")
    gateway.agent().write(memory_id="b", ttl_seconds=1)
    first = swept(gateway, 2, limit=1)
    assert (first["b"], first["a"] != "purge", swept(gateway)) == ("purge", True, {"a": first["a"]})
    assert [each["event"]["target_memory_id"] for each in sweep_events(gateway)] == ["b"]


def test_a_legal_hold_is_skipped_without_events_until_it_is_released(keeping):
    gateway = keeping("1d", "1d")
    ana, admin = gateway.agent(), gateway.admin()
    for name in ("a-held", "b-source", "c-free"):
        ana.write(memory_id=name)
    ana.write(memory_id="d-derived", derived_from=["b-source"], retention_policy="persistent")
    holds = [admin.call("ext/hold/place", memory_id=name, reason="A case").data for name in ("a-held", "d-derived")]
    assert set(swept(gateway, 1).values()) == {"expire"}
    skipped = {"a-held": "legal_hold", "b-source": "legal_hold"}
    assert swept(gateway, 1, "due") == swept(gateway, limit=1) == {**skipped, "c-free": "purge"}
    assert (swept(gateway), len(sweep_events(gateway))) == (skipped, 4)
    for hold in holds:
        admin.call("ext/hold/release", hold_id=hold["hold_id"])
    assert swept(gateway) == dict.fromkeys(skipped, "purge")


def test_a_quarantined_memory_stays_restorable(keeping):
    gateway = keeping(purge="1d")
    ana, admin = gateway.agent(), gateway.admin()
    ana.write(memory_id="source", ttl_seconds=60)
    gateway.agent(name="rogue").write("planted", memory_id="bad", derived_from=["source"])
    recovery = admin.call("ext/recover", selector={"writer": "rogue"}, apply=True).data
    assert swept(gateway, 2) == {"bad": "quarantined", "source": "quarantined"}
    admin.call("ext/recover/undo", recovery_id=recovery["recovery_id"])
    assert ana.state("bad") == "active"


def test_a_reinstated_memory_gets_a_whole_period_again(keeping):
    gateway = keeping("2d")
    gateway.agent().write(memory_id="m")
    assert swept(gateway, 2) == {"m": "expire"}
    assert gateway.admin().call("ext/reinstate", memory_id="m").status == 200
    assert [swept(gateway, 1), swept(gateway, 1)] == [{}, {"m": "expire"}]


def test_erasure_reaches_an_id_that_the_sweep_recorded(keeping, cli):
    gateway = keeping("1d", "1d")
    gateway.agent("zelda-q").write(memory_id="note-of-zelda-q")
    assert [swept(gateway, 1), swept(gateway, 1)] == [{"note-of-zelda-q": action} for action in ("expire", "purge")]
    assert gateway.admin().call("ext/subject/erase", subject=user("zelda-q")).status == 200
    eventually(lambda: not gateway.copies_of("zelda-q"))
    cli("audit", "export", "log", *at(gateway), "--tenant", "acme")
    assert cli("audit", "verify", "log").exit_code == 0


def test_the_background_sweep_covers_every_tenant(keeping):
    gateway = keeping("1d", "1d", every="1h")
    agents = [gateway.agent(tenant=tenant) for tenant in ("acme", "globex")]
    for agent in agents:
        agent.write(memory_id="m")
    gateway.clock.advance(DAY)
    eventually(lambda: all(agent.state("m") == "expired" for agent in agents))
    gateway.clock.advance(DAY)
    eventually(lambda: all(agent.get("m").status == 404 for agent in agents))


def test_gateways_that_sweep_one_store_at_once_end_each_memory_once(keeping, start_gateway, ledger_kind):
    first = keeping("1d", "1d", adapter=ledger_kind)
    periods = {"retention_expire_after": "1d", "retention_purge_after": "1d", "retention_every": "never"}
    second = start_gateway(first.data_dir, adapter=ledger_kind, clock=first.clock, **periods)
    ana = first.agent()
    ids = ana.write_many([ana.memory(f"fact {number}") for number in range(40)])
    for _ in ("expire", "purge"):
        first.clock.advance(DAY)
        results = in_parallel(lambda gateway: swept(gateway, limit=25), [first, second])
        assert sorted(name for result in results for name in result) == sorted(ids)
    assert sorted(each["event"]["target_memory_id"] for each in sweep_events(first)) == sorted(ids * 2)


def test_the_commands_show_and_then_sweep(keeping):
    gateway = keeping("1d")
    for tenant in ("acme", "globex"):
        gateway.agent(tenant=tenant).write(memory_id="[bold]m")
    gateway.clock.advance(DAY)

    def run(*arguments):
        return CliRunner().invoke(app, ["retention", *arguments, *map(str, at(gateway))], catch_exceptions=False).stdout

    shown = run("due", "--all-tenants")
    assert (shown.count("[bold]m"), shown.splitlines()[-1]) == (2, "Would expire 2, purge 0 and skip 0.")
    assert json.loads(run("sweep", "--tenant", "acme", "--json"))["outcome"] == "done"
    assert run("sweep", "--all-tenants").splitlines()[-1] == "Expired 1, purged 0, skipped 0."


@pytest.mark.parametrize("periods", ["30", "6m", "-1d", "1.5d", "1d,2d", "ephemeral=1d", "type:fact=1d", "9999y"])
def test_an_unclear_period_stops_the_start(periods):
    with pytest.raises(SettingsError, match="--retention-purge-after"):
        load_settings({"retention_purge_after": periods}, {})


def test_a_settings_file_can_give_periods_as_a_table(tmp_path):
    file = tmp_path / "memwarden.toml"
    file.write_text('[retention_expire_after]\ndefault = "1y"\n"label:ephemeral" = "1d"\n')
    assert load_settings({}, {}, file).retention_expire_after == "default=1y, label:ephemeral=1d"
