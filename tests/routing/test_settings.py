"""Routes in memwarden.toml, and what a store remembers of its backends."""

import pytest

from memwarden_gateway.backends.planning import plan_stores
from memwarden_gateway.backup.places import BackupError
from memwarden_gateway.backup.snapshot import take_snapshot
from memwarden_gateway.settings import SettingsError, load_settings

from ..support.servers import eventually
from .helpers import holders, members, settings_in

A = '\n[backends.a]\nadapter = "sqlite"\n'
B = '\n[backends.b]\nadapter = "file"\n'
TO_A = 'routes = [{to = "a"}]'
URLS = (("a", "u"), ("b", "U/"))
BOTH = 'routes = [{to = "a", mirrors = "b"}]'


@pytest.fixture
def load(tmp_path):
    def load(text, **flags):
        (file := tmp_path / "memwarden.toml").write_text(text)
        return load_settings(flags, {}, file)

    return load


def test_the_file_is_taken_as_people_type_it(load, tmp_path, monkeypatch):
    monkeypatch.setenv("ROUTER_TEST_KEY", "hush")
    settings = load(
        """Fusion = "Weighted"
        weights = { Near = 2 }
        [Backends.Near]
        Adapter = "File"
        Path = "kept/here"
        [Backends.service]
        API-Key-Env = "ROUTER_TEST_KEY"
        [[Routes]]
        Data-Zone = "EU"
        Type = "Semantic-Fact"
        Sensitivity = ["Restricted", "confidential"]
        tenant = 42
        To = "NEAR"
        [[Routes]]
        to = "service"
        mirrors = "near"
        """
    )
    route, plans = settings.layout.routers["router"].routes[0], plan_stores(settings)
    assert (settings.adapter, route.to) == ("router", "near")
    assert route.conditions == (["42"], ["semantic_fact"], ["restricted", "confidential"], ["eu"])
    assert (plans["near"].location, plans["service"].options) == (tmp_path / "kept/here", {"api_key": "hush"})
    assert "hush" not in repr(settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('routes = [{to = "x"}]' + A, r"names 'x', but there is no \[backends.x\]. There are: a"),
        ('routes = [{type = "profile", to = "a"}]' + A, "must end with a route that has no condition"),
        ('adapter = "router"' + A, "must end with a route"),
        ('routes = [{to = "a"}, {tenant = "t", to = "b"}]' + A + B, "route 2 is never reached"),
        ('routes = [{sensitivity = "secret", to = "a"}]' + A, "route 1: sensitivity: .*'restricted'"),
        ('routes = [{tenant = [], to = "a"}]' + A, "route 1: tenant: .*at least 1"),
        ('routes = [{too = "a"}]' + A, "route 1: too: no such key"),
        ('routes = ["a"]' + A, "route 1: "),
        ('routes = [{to = "a", mirrors = "A"}]' + A, "names a backend twice"),
        (TO_A + A + B, r"Nothing uses \[backends.b\]"),
        (A, r"Nothing uses \[backends.a\]: the adapter is sqlite"),
        ('adapter = "file"\n' + TO_A + A, "routes is for the router, but the adapter is file"),
        ('fusion = "max"', "fusion is for the router"),
        ("weights = {a = 2}\n" + TO_A + A, 'weights need fusion = "weighted"'),
        ('fusion = "weighted"\nweights = {z = 2}\n' + TO_A + A, "no route of this router names 'z'"),
        (TO_A + '\n[backends.a]\nroutes = [{to = "b"}]\n[backends.b]\nroutes = [{to = "a"}]', "a -> b -> a"),
        ('routes = [{to = "ledger"}]\n[backends.ledger]', "a name is up to 40"),
        (TO_A + A + "[backends.A]", "is there twice"),
        (TO_A + '\n[backends.a]\nadapter = "postgres"', "A postgres backend needs --postgres-dsn"),
        ('postgres_dsn = "dbname=x"\n' + TO_A + A, "With --postgres-dsn, a route must lead"),
        ("workers = 2\n" + TO_A + '\n[backends.a]\nadapter = "memory"', "--workers needs"),
    ],
)
def test_a_mistake_in_the_file_gets_one_line(load, text, message):
    with pytest.raises(SettingsError, match=message) as raised:
        load(text)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TO_A + '\n[backends.a]\nadapter = "fil"', r"\[backends.a\]: No adapter is called 'fil'"),
        (TO_A + A + 'pth = "x"', r"\[backends.a\]: .*pth: no such option"),
        (TO_A + '\n[backends.a]\nadapter = "service"\napi_key_env = "ROUTER_TEST_UNSET"', "is not set"),
        ('postgres_dsn = "dbname=x"\n' + TO_A + A.replace("sqlite", "postgres"), "holds the ledger too, but"),
        (BOTH + A + A.replace(".a", ".b"), "give each a path of its own"),
        (BOTH + B + 'path = "x"' + B.replace(".b", ".a") + 'path = "x/../x/y"', "give each a path of its own"),
        (BOTH + "".join(f'\n[backends.{n}]\nadapter = "service"\nurl = "{u}"' for n, u in URLS), "the same account"),
        ('file_storage_dir = "x"\n' + BOTH + B + B.replace(".b", ".a"), "--file-storage-dir could mean several"),
    ],
)
def test_a_backend_that_cannot_be_opened_as_written_stops_the_start(start_router, tmp_path, monkeypatch, text, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SettingsError, match=message):
        start_router(text)


def stopped(gateway):
    assert not gateway.chain_problems()
    gateway.is_tampered = True
    gateway.stop()
    return gateway.data_dir


def test_a_backend_can_be_removed_or_retyped_only_once_it_holds_nothing(start_router):
    first = start_router(BOTH + A + B)
    memory_id = first.agent().write().id
    folder = stopped(first)
    with pytest.raises(SettingsError, match=r"\[backends.b\] is missing, but as file it holds 1 memories"):
        start_router(TO_A + A, data_dir=folder)
    with pytest.raises(SettingsError, match=r"\[backends.b\] is now graph"):
        start_router(BOTH + A + B.replace("file", "graph"), data_dir=folder)
    with pytest.raises(SettingsError, match="kept by the router adapter"):
        start_router("", data_dir=folder)
    second = start_router(BOTH + A + B, data_dir=folder)
    assert second.agent().end("purge", memory_id).status == 200
    assert start_router(TO_A + A, data_dir=stopped(second)).agent().write().status == 200


def test_a_backend_that_is_owed_a_removal_cannot_be_removed(start_router):
    first = start_router(BOTH + A + B.replace("file", "service"))
    memory_id = first.agent().write().id
    members(first)["b"].state = "down"
    assert first.agent().end("purge", memory_id).status == 502
    with pytest.raises(SettingsError, match="holds 0 memories and is owed 1 removals"):
        start_router(TO_A + A, data_dir=stopped(first))


@pytest.mark.parametrize("kind", ["sqlite", "file", "graph", "postgres"])
def test_a_lone_store_becomes_a_member_and_loses_nothing(start_gateway, kind):
    lone = start_gateway(adapter=kind)
    ana = lone.agent()
    kept, doomed, revoked = (ana.write(f"Ana likes {drink}").id for drink in ("tea", "quokkamilk", "cola"))
    ana.patch(kept, content={"statement": "Ana likes green tea"})
    ana.end("revoke", revoked)
    place = {"data_dir": stopped(lone), "postgres_dsn": lone.settings.postgres_dsn}
    text = 'routes = [{type = "profile", to = "old"}, {to = "new"}]\n[backends.new]\nadapter = "sqlite"\n'
    text += f'path = "{place["data_dir"]}/new.db"\n[backends.old]\nadapter = "{kind}"'
    routed = start_gateway(**settings_in(text), **place)
    routed.restart()
    ana = routed.agent()
    assert ana.write("Ana likes black tea").status == 200
    origins = {result["consumable_text"]: result["backend_origin"] for result in ana.results("tea")}
    assert origins == {"Ana likes green tea": "old", "Ana likes black tea": "new"}
    assert ana.end("purge", doomed).status == 200
    eventually(lambda: not routed.files_holding("quokkamilk"))
    assert routed.admin().call("ext/reinstate", memory_id=revoked).status == 200
    assert [result["backend_origin"] for result in ana.results("cola")] == ["new"]


def test_a_router_that_fails_to_open_leaves_a_lone_store_as_it_was(start_router, tmp_path):
    lone = start_router("")
    memory_id = lone.agent().write().id
    folder = stopped(lone)
    with pytest.raises(SettingsError, match='add a backend with adapter = "sqlite" and no path'):
        start_router(TO_A + B.replace(".b", ".a"), data_dir=folder)
    (tmp_path / "taken").write_text("a file")
    with pytest.raises(SettingsError, match=r"\[backends.b\]: Cannot use"):
        start_router(BOTH + A + B + f'path = "{tmp_path}/taken"', data_dir=folder)
    again = start_router("", data_dir=folder)
    assert (again.agent().get(memory_id).status, holders(again, memory_id)) == (200, {"sqlite"})


def test_a_backup_is_refused(gateway, load, tmp_path):
    for settings in (gateway.settings, load("", data_dir=gateway.data_dir)):
        with pytest.raises(BackupError, match="cannot cover a router's backends"):
            take_snapshot(settings, tmp_path, print)
