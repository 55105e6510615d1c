"""The life of an adopted account, the same on every vendor."""

from ..history.test_versions import texts
from ..support.servers import eventually
from .account import adopt, findings

RECORDS = {
    "Ana likes green tea": "ana",
    "Ana lives in Oslo": "ana",
    "Ana plays the oboe": "ana",
    "Ana keeps bees": "ana",
    "Bo likes black tea": "bo",
    "Cy likes mint tea": "cy",
}


def live_through(gateway, left_at_vendor, owners=None):
    """The account holds `RECORDS`. `owners` gives the vendor's names for their owners, if it has its own."""
    owners = owners or {name: name for name in RECORDS.values()}
    admin = gateway.admin()
    assert list(adopt(admin, dry_run=True, limit=2).values()) == ["adoptable"] * 6
    assert list(adopt(admin, owners=[owners["ana"], owners["bo"]], limit=2).values()) == ["adopted"] * 5
    assert sorted(adopt(gateway.admin(tenant="globex"), dry_run=True).values()) == ["adoptable", *["other_tenant"] * 5]
    adopted = {each["content"]["statement"]: each for each in admin.exported()}
    assert {text: each["subject"]["id"] for text, each in adopted.items()} == {
        text: owners[owner] for text, owner in RECORDS.items() if owner != "cy"
    }
    ids, ana = {text: each["memory_id"] for text, each in adopted.items()}, gateway.agent(owners["ana"])
    ana.context["acting_for_subject"] = ana.subject = adopted["Ana keeps bees"]["subject"]
    assert ana.found("likes tea")[0] == "Ana likes green tea"
    assert all(text.startswith("Ana") for text in ana.found("likes tea"))
    assert (findings(admin, limit=2), left_at_vendor() & RECORDS.keys()) == ([], set(RECORDS))

    assert ana.patch(ids["Ana lives in Oslo"], content={"statement": "Ana lives in Porto"}).status == 200
    assert texts(ana, ids["Ana lives in Oslo"]) == {1: "Ana lives in Oslo", 2: "Ana lives in Porto"}
    assert ana.end("revoke", ids["Ana plays the oboe"]).status == 200
    assert ana.end("purge", ids["Ana keeps bees"]).status == 200
    eventually(lambda: ana.found("lives in Porto")[:1] == ["Ana lives in Porto"])
    assert left_at_vendor() & RECORDS.keys() == {text for text in RECORDS if "tea" in text}
    assert findings(admin) == []

    assert admin.call("ext/subject/erase", subject=ana.subject, reason="asked").data["counts"]["memories"] == 3
    assert left_at_vendor() == {"Bo likes black tea", "Cy likes mint tea"}
    (page,) = admin.pages("ext/doctor")
    assert (page["findings"], list(page["not_adopted"].values())) == ([], [1])
