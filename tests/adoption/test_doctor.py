"""The doctor finds drift, and only drift."""

import pytest

from ..support.agents import in_parallel
from .account import adopt, findings


def where(gateway, memory_id):
    return gateway.sql("SELECT partition, handle FROM catalog WHERE memory_id = ?", memory_id)[0]


def test_drift_is_found_on_every_adapter(gateway, adapter, admin, ana):
    for name in ("kept", "lost", "forgotten", "changed", "revoked", "purged"):
        ana.write(f"walrus {name}", memory_id=name)
    gateway.agent(tenant="globex").write("walrus")
    ana.patch("changed", confidence=0.5)
    ana.end("revoke", "revoked")
    ana.end("purge", "purged")
    pages = list(admin.pages("ext/doctor", limit=2))
    assert [page["findings"] for page in pages] == [[]] * len(pages)
    # Six memories and an earlier version are fetched, and five records are listed.
    assert (sum(page["checked"] for page in pages), len(pages) > 4) == (12, True)
    (health,) = pages[0]["backends"]
    assert (health["backend"], health["is_answering"], health["can_adopt"]) == (adapter, True, False)

    partition, handle = where(gateway, "lost")
    gateway.run(gateway.gateway.services.router.adapter(adapter).remove(partition, [handle]))
    stray = where(gateway, "forgotten")[1]
    gateway.sql("DELETE FROM catalog WHERE memory_id = 'forgotten'")
    gateway.sql("UPDATE content_records SET body = body || ' ' WHERE partition LIKE 'held-%'")
    before = [gateway.sql(f"SELECT * FROM {table}") for table in ("catalog", "owed", "content_records")]
    held = [("altered", "holding", name) for name in ("changed", "revoked")]
    expected = [*held, ("missing", adapter, "lost"), ("unaccounted", adapter, stray)]
    assert findings(admin) == findings(admin, limit=1) == expected
    assert "walrus" not in admin.call("ext/doctor").text
    assert [gateway.sql(f"SELECT * FROM {table}") for table in ("catalog", "owed", "content_records")] == before


def test_adopted_records_are_checked_and_the_rest_counted(governed, account):
    admin = governed.admin()
    adopt(admin, owners=["ana"])
    account.holds("tea", "Ana likes coffee")
    del account.theirs["h-oslo"]
    assert findings(admin) == [("altered", "sqlite", "tea"), ("missing", "sqlite", "oslo")]
    assert sum(page["not_adopted"].get("sqlite", 0) for page in admin.pages("ext/doctor", limit=1)) == 1
    assert (len(account.theirs), account.removed) == (2, [])


def test_an_altered_record_of_ours_is_not_also_unaccounted(governed, account):
    governed.agent().write(memory_id="m")
    partition, handle = where(governed, "m")
    for body in ("not JSON", "[]", '{"foreign":', '{"foreign":7}'):
        account._bodies[partition][handle] = body
        assert findings(governed.admin()) == [("altered", "sqlite", "m")]


def test_a_write_in_flight_is_no_problem(governed, account):
    seen = []
    account.before["added"] = lambda: seen.append(governed.admin().call("ext/doctor").data)
    assert governed.agent().write().status == 200
    # The three foreign records, and the one that is not yet committed.
    assert (seen[0]["findings"], seen[0]["checked"]) == ([], 4)


@pytest.mark.parametrize("moment", ["fetch", "scanned"])
@pytest.mark.parametrize("change", ["update", "purge"])
def test_nor_is_a_change_in_mid_check(governed, account, moment, change):
    ana, admin = governed.agent(), governed.admin()
    ana.write(memory_id="m")
    ana.write(memory_id="a")
    token = admin.call("ext/doctor", limit=1).data["next_token"]
    account.before[moment] = lambda: ana.patch("m", confidence=0.5) if change == "update" else ana.end("purge", "m")
    assert (findings(admin, pagination_token=token), account.before) == ([], {})


def test_nor_is_a_busy_gateway(governed):
    def work(number):
        if number % 4 == 0:
            return findings(governed.admin(), limit=3)
        ana = governed.agent()
        ana.patch(memory_id := ana.write().id, confidence=0.5)
        ana.end(("purge", "revoke", "expire")[number % 3], memory_id)
        return []

    assert in_parallel(work, range(40), threads=6) == [[]] * 40


def test_a_removal_owed_is_counted_and_its_record_is_accounted_for(governed, account):
    ana = governed.agent()
    account.failing.add("remove")
    ana.end("purge", ana.write().id)
    page = governed.admin().call("ext/doctor").data
    assert (page["backends"][0]["removals_owed"], page["findings"]) == (1, [])


def test_a_backend_that_is_down_is_reported_once(governed, account):
    ana = governed.agent()
    ana.write_many([ana.memory() for _ in range(3)])
    account.failing |= {"fetch", "foreign", "scanned"}
    (page,) = governed.admin().pages("ext/doctor", limit=1)
    assert page["backends"][0]["is_answering"] is False
    message = "The sqlite backend failed: ConnectionError."
    assert page["findings"] == [{"problem": "failing", "backend": "sqlite", "message": message}]
