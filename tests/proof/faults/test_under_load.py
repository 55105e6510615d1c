"""Real processes under mixed load: a gateway that is killed, and a database that restarts under two."""

import random

import pytest

from ...support.postgres import PostgresServer
from ...support.servers import eventually
from .books import Books
from .load import Load
from .marks import soak


@pytest.mark.parametrize(
    ("store", "kills"), [("file", 2), soak("sqlite", 40), soak("file", 30), soak("graph", 15), soak("postgres", 15)]
)
def test_kill_9(start_process, start_gateway, store, kills):
    gateway, load, dice = start_process("--adapter", store), Load(), random.Random(9)
    for _ in range(kills):
        with load.running([gateway], requests=dice.randint(20, 60)):
            gateway.kill()
        gateway.start()
        load.check(gateway)
    for caller in load.callers:
        caller.finish(gateway)
    gateway.stop()
    # Its clock is years ahead, so it need not wait for the leases that the killed ones held.
    later = start_gateway(gateway.data_dir, adapter=store)
    load.check_at_rest(later, Books(gateway.data_dir, later.settings.ledger_dsn))
    print(f"\n{store}: {kills} kills; {load}")


@pytest.fixture
def own_server():
    server = PostgresServer()
    yield server
    server.destroy()


@pytest.mark.parametrize("restarts", [2, soak(20)])
def test_postgresql_restarts_under_two_gateways(own_server, start_process, tmp_path, restarts):
    dsn, load, dice = own_server.create_database(), Load(), random.Random(9)
    flags = ("--adapter", "postgres", "--postgres-dsn", dsn)
    gateways = [start_process(*flags, data_dir=tmp_path / name) for name in ("one", "two")]
    for number in range(restarts):
        with load.running(gateways, requests=dice.randint(20, 60)):
            own_server.stop(abruptly=bool(number % 2))
        assert [gateway.http.get("/readyz").status_code for gateway in gateways] == [503, 503]
        own_server.start()
        eventually(lambda: all(gateway.http.get("/readyz").status_code == 200 for gateway in gateways))
        load.check(gateways[number // 2 % 2])
    load.check_at_rest(gateways[0], Books(gateways[0].data_dir, dsn))
    print(f"\n{restarts} restarts; {load}")
    assert not [line for gateway in gateways for line in gateway.log if "unexpected failure" in line]
