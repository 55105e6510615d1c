"""A store written by each earlier release opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

from ..transfer.helpers import statements, states

FORMATS = Path(__file__).parent / "formats"


def test_a_store_of_format_0001(start_gateway, tmp_path):
    with closing(sqlite3.connect(tmp_path / "memwarden.db")) as connection:
        connection.executescript((FORMATS / "0001.sql").read_text())
    gateway = start_gateway(tmp_path)
    ana, admin = gateway.agent(), gateway.admin()

    ended = {"porto": "expired", "jazz": "revoked", "gone": "purged"}
    in_order = ["tea", "pay", "habit", "oslo", "porto", "jazz", "gone"]
    assert states(ana.synced(include_inactive=True)[0]) == [(name, ended.get(name, "active")) for name in in_order]
    assert statements(admin.exported(include_inactive=True)) == [
        *("Ana likes green tea", "Ana earns well", "Ana drinks tea twice daily"),
        *("Ana lives in Porto", "Ana lives in Oslo", "Ana dislikes jazz"),
    ]
    assert (ana.found("lives"), ana.found("earns")) == (["Ana lives in Oslo"], ["***"])
    retried = ana.call("write", "first-write", memory=ana.memory("Ana likes green tea", memory_id="tea"))
    assert retried.data["resolution"] == "created"
    assert ana.write(derived_from=["gone"]).refusal == (409, "source_purged")
    assert [event["action"] for event in ana.events(target_memory_id="habit")] == ["write", "update"]
    ana.end("purge", "tea")
    assert ana.get("habit").status == 404
