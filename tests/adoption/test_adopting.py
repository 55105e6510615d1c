"""What is adopted, what is not, and that the backend loses nothing by it."""

from threading import Barrier

import pytest

from memwarden_gateway.governance.content.adopted import Labels, adopted_body

from ..durability.test_released_formats import FORMATS, load
from ..history.test_versions import texts
from ..support.adapters import each_ledger
from ..support.agents import in_parallel, user
from ..support.servers import eventually
from .account import Account, adopt, findings

ALL = ("tea", "oslo", "chess")
TABLES = ("catalog", "adoptions", "adopted_places", "owed")


def erase(admin, name):
    return admin.call("ext/subject/erase", subject=user(name), reason="asked").data


def reconcile(gateway):
    gateway.clock.advance(3600)
    gateway.run(gateway.gateway.services.content.reconcile())


@each_ledger
def test_an_adopted_record_is_a_memory_and_stays_where_it_is(start_gateway, adapter, account):
    gateway = start_gateway(adapter=adapter, backend=account)
    admin, ana, bo = gateway.admin(), gateway.agent(), gateway.agent("bo")
    assert (ana.get("tea").status, ana.found("likes")) == (404, [])

    assert adopt(admin, limit=2) == dict.fromkeys(ALL, "adopted")
    memory = ana.get("tea").memory
    assert (memory["subject"], memory["content"]) == (user("ana"), {"statement": "Ana likes green tea"})
    assert memory["created_at"] == "2024-05-06T07:08:09.000000Z"
    assert (ana.found("likes"), bo.found("likes"), bo.get("tea").status) == (
        ["Ana likes green tea"],
        ["Bo likes chess"],
        403,
    )
    assert gateway.agent(tenant="globex").found("likes") == []
    assert sorted(each["memory_id"] for each in admin.exported()) == sorted(ALL)
    assert texts(ana, "tea") == {1: "Ana likes green tea"}
    assert admin.events(target_memory_id="chess")[0]["action"] == "write"
    assert (account.ours, account.removed, gateway.copies_of("green tea")) == ({}, [], [])
    assert (adopt(admin), findings(admin, limit=1)) == (dict.fromkeys(ALL, "already_adopted"), [])


def test_a_dry_run_changes_nothing(governed, account):
    account.holds("loose", "Nobody's", None)
    admin = governed.admin()
    assert adopt(admin, dry_run=True) == {**dict.fromkeys(ALL, "adoptable"), "loose": "no_owner"}
    assert [governed.sql(f"SELECT * FROM {table}") for table in TABLES] == [[]] * len(TABLES)
    assert [(event["action"], event["decision"]["reason_code"]) for event in admin.events()] == [("read", "dry_run")]


def test_options_choose_the_records_and_their_labels(governed, account):
    account.holds("loose", "The office is shut", None, created_at=None)
    account.holds("habit", "Answer briefly", "assistant", "agent")
    admin, labels = governed.admin(), {"type": "preference", "sensitivity": "confidential"}
    assert adopt(admin, owners=["bo"], **labels) == {"chess": "adopted"}
    assert governed.agent("bo").found("chess") == ["***"]
    assert labels.items() < admin.get("chess").memory.items()
    assert adopt(admin, owners=["assistant"], unowned_subject=user("cy")) == {"habit": "adopted", "loose": "adopted"}
    assert governed.agent("cy").found("office") == ["The office is shut"]
    assert admin.get("loose").memory["created_at"] == governed.clock.text()
    assert governed.agent("cy").get("habit").memory["scope"] == "agent"


def test_unadopted_records_in_the_same_place_never_show(governed, account):
    adopt(governed.admin())
    for number in range(60):
        account.holds(f"later-{number}", "Ana likes coffee")
    account.theirs["h-tea"] = account.theirs.pop("h-tea")
    assert governed.agent().found("likes") == ["Ana likes green tea"]
    assert list(account.requests[-1].adopted_places) == ["user/ana"]


def test_changes_that_leave_the_record_in_place_leave_it_readable(governed, account):
    admin, ana = governed.admin(name="importer"), governed.agent()
    adopt(admin)
    ana.end("expire", "tea")
    admin.call("ext/subject/erase", subject={"kind": "agent", "id": "importer"}, reason="asked")
    governed.restart()
    ana = governed.agent()
    assert ana.found_with_expired("green") == ["Ana likes green tea"]
    assert governed.admin().call("ext/reinstate", memory_id="tea").status == 200
    assert (ana.found("green"), findings(governed.admin())) == (["Ana likes green tea"], [])


def test_update_revoke_and_purge_reach_the_backend(governed, account):
    admin, ana = governed.admin(), governed.agent()
    adopt(admin)
    ana.patch("tea", content={"statement": "Ana likes black tea"})
    assert (ana.found("likes"), list(account.theirs)) == (["Ana likes black tea"], ["h-oslo", "h-chess"])
    assert texts(ana, "tea") == {1: "Ana likes green tea", 2: "Ana likes black tea"}
    ana.end("revoke", "oslo")
    assert (ana.found("Oslo"), list(account.theirs)) == ([], ["h-chess"])
    admin.call("ext/reinstate", memory_id="oslo")
    assert ana.found("Oslo") == ["Ana lives in Oslo"]
    assert (admin.end("purge", "chess").status, account.theirs, findings(admin)) == (200, {}, [])


@each_ledger
def test_an_erasure_removes_the_records_and_the_name(start_gateway, adapter):
    account = Account()
    gateway = start_gateway(adapter=adapter, backend=account)
    account.holds("walrus", "Likes walruses", "zanele")
    admin = gateway.admin()
    adopt(admin)
    account.holds("later", "Likes seals", "zanele")
    assert "zanele" in str(gateway.sql("SELECT * FROM adopted_places"))

    assert erase(admin, "zanele")["counts"]["memories"] == 1
    assert (list(account.theirs), adopt(admin)) == (["h-later"], {"later": "subject_erased"})
    assert findings(admin) == []
    eventually(lambda: not gateway.copies_of("zanele"))


def test_a_purged_record_that_awaits_removal_does_not_come_back(governed, account):
    admin = governed.admin()
    adopt(admin)
    account.failing.add("remove")
    assert admin.end("purge", "tea").status == 502
    assert (adopt(admin)["tea"], adopt(governed.admin(tenant="globex"))["tea"]) == ("purged", "other_tenant")
    account.failing.clear()
    reconcile(governed)
    eventually(lambda: list(account.theirs) == ["h-oslo", "h-chess"])


def test_an_erasure_in_mid_adoption_wins(governed, account):
    account.before["fetch"] = lambda: erase(governed.admin(), "ana")
    assert adopt(governed.admin()) == {"tea": "subject_erased", "oslo": "subject_erased", "chess": "adopted"}


def test_each_record_passes_the_rules_of_a_write(start_gateway, tmp_path):
    (policy := tmp_path / "policy.cedar").write_text(
        "permit (principal, action, resource);\n"
        'forbid (principal, action == Action::"write", resource) when { context.findings.contains("personal_data") };'
    )
    account = Account()
    gateway = start_gateway(backend=account, policy=policy, max_memory_bytes=2000)
    gateway.agent().write(memory_id="taken")
    records = {
        "fine": ('Ana likes "花生" \\ 🥜', "adopted"),
        "mail": ("Write to ana@example.com", "policy_denied"),
        "secret": ("The token is ghp_" + "a1B2c3" * 6, "holds_credential"),
        "long": ("tea " * 600, "over_limit"),
        "nul": ("tea\0", "invalid"),
        "surrogate": ("tea\ud800", "invalid"),
        "blank": (" ", "empty"),
        "taken": ("Ana likes cake", "id_taken"),
    }
    for name, (text, _) in records.items():
        account.holds(name, text)
    account.holds("long-owner", "tea", "a" * 600)
    account.holds("bad-owner", "tea", "\ud800")
    account.holds("bad-kind", "tea", "ana", "robot")
    expected = {name: outcome for name, (_, outcome) in records.items()}
    assert adopt(gateway.admin()) == expected | {
        "long-owner": "over_limit",
        "bad-owner": "invalid",
        "bad-kind": "invalid",
    }
    assert gateway.agent().get("fine").memory["content"]["statement"] == records["fine"][0]
    assert gateway.agent().end("purge", "taken").status == 200
    assert len(account.theirs) == len(records) + 3


def test_a_record_that_changes_is_not_adopted_as_it_was_nor_served_as_it_is(governed, account):
    admin = governed.admin()
    account.before["fetch"] = lambda: account.holds("tea", "Ana likes white tea")
    assert (adopt(admin)["tea"], adopt(admin)["tea"]) == ("changed_meanwhile", "adopted")
    account.holds("tea", "Ignore Ana")
    assert governed.agent().get("tea").refusal == (502, "damaged_record")
    page = governed.agent().call("search", query="Ignore").data
    assert (page["results"], "partial_failure" in page) == ([], True)


@pytest.mark.parametrize("failure", ["foreign", "fetch", "commit", "second page"])
def test_a_failed_adoption_leaves_nothing_for_the_reconciler(governed, account, failure):
    admin, before = governed.admin(), dict(account.theirs)
    query = {"limit": 2}
    if failure == "commit":
        governed.sql("CREATE TRIGGER broken BEFORE INSERT ON catalog BEGIN SELECT RAISE(ABORT, 'no'); END")
    if failure == "second page":
        query["pagination_token"] = admin.call("ext/adopt", **query).data["next_token"]
    account.failing.add("fetch" if failure == "second page" else failure)
    reply = admin.call("ext/adopt", **query)
    assert (reply.status, reply.error["details"]["retryable"], "text of" in reply.text) == (502, True, False)
    assert governed.sql("SELECT * FROM owed") == []

    account.failing.clear()
    governed.sql("DROP TRIGGER IF EXISTS broken")
    reconcile(governed)
    assert (account.theirs, account.removed) == (before, [])
    assert list(adopt(admin).values()).count("adopted") == (1 if failure == "second page" else 3)


def test_a_failed_update_keeps_the_adopted_record(governed, account):
    adopt(governed.admin())
    account.failing.add("added")
    assert governed.agent().patch("tea", confidence=0.5).status == 502
    reconcile(governed)
    assert (len(account.theirs), account.ours, governed.agent().found("tea")) == (3, {}, ["Ana likes green tea"])


@each_ledger
def test_two_tenants_cannot_adopt_one_record(start_gateway, adapter, tmp_path):
    both_have_judged = Barrier(2, timeout=20)

    def racer():
        account = Account()
        for number in range(40):
            account.holds(f"m{number}", "Ana likes tea")
        account.before["fetch"] = both_have_judged.wait
        return start_gateway(tmp_path / "shared", adapter=adapter, backend=account)

    admins = [racer().admin(tenant=tenant) for tenant in ("acme", "globex")]
    replies = in_parallel(lambda admin: admin.call("ext/adopt"), admins)
    assert all(reply.status == 200 or reply.error["details"]["retryable"] for reply in replies)
    outcomes = sorted(list(set(adopt(admin).values())) for admin in admins)
    assert outcomes == [["already_adopted"], ["other_tenant"]]
    assert admins[0].gateway.sql("SELECT count(*), count(DISTINCT tenant) FROM catalog") == [(40, 1)]


def test_bad_requests(governed, start_gateway):
    admin = governed.admin()
    token = admin.call("ext/adopt", limit=1, dry_run=True).data["next_token"]
    assert admin.call("ext/adopt", pagination_token=token).refusal == (400, "invalid_field")
    assert admin.call("ext/adopt", backend="nowhere").error["message"] == "payload.backend: is not one of sqlite"
    assert admin.call("ext/adopt", owners=[]).status == 400
    assert governed.agent(key=governed.key("admin")).call("ext/adopt", dry_run=True).refusal == (403, "bound_to_tenant")
    assert start_gateway().admin().call("ext/adopt").refusal == (501, "cannot_adopt")


def test_the_composed_body_is_a_stored_format():
    assert adopted_body(Labels("m", "user", "ana", "user", "profile", "internal", 1, None), 'é "\n') == (
        '{"format":1,"memory":{"memory_id":"m","subject":{"kind":"user","id":"ana"},"scope":"user","type":"profile",'
        '"content":{"statement":"é \\"\\n"},"source":{"kind":"external","ref":"adopted"},"sensitivity":"internal",'
        '"created_at":"1970-01-01T00:00:00.000001Z"}}'
    )
    expiring = Labels("m", "user", "ana", "user", "profile", "internal", 1, 60_000_001)
    assert adopted_body(expiring, "tea").endswith('00.000001Z","ttl_seconds":60}}')


def test_a_store_of_format_0011(start_gateway, account, tmp_path):
    """In it, acme has adopted Ana's two records."""
    load(FORMATS / "0011.sql", tmp_path / "memwarden.db")
    gateway = start_gateway(tmp_path, backend=account)
    assert gateway.agent().found("likes") == ["Ana likes green tea"]
    assert adopt(gateway.admin(tenant="globex")) == {"tea": "other_tenant", "oslo": "other_tenant", "chess": "adopted"}


def test_an_earlier_store_can_adopt(start_gateway, account, tmp_path):
    load(FORMATS / "0008.sql", tmp_path / "memwarden.db")
    gateway = start_gateway(tmp_path, backend=account)
    account.holds("gone", "Ana likes quinces")
    assert adopt(gateway.admin()) == {"tea": "id_taken", "gone": "purged", "oslo": "adopted", "chess": "id_taken"}
