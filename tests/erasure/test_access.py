"""The subject export gives all that is held on a person, and nothing of anybody else's."""

import pytest

from memwarden.protocol import AccessDecision

from .helpers import PERSON, submit

SECTIONS = ("memories", "versions", "held", "queued", "accesses")


def exported(admin, subject, limit=100):
    pages = list(admin.pages("ext/subject/export", subject=subject, limit=limit))
    assert max(sum(len(page[name]) for name in SECTIONS) for page in pages) <= limit
    return {name: [row for page in pages for row in page[name]] for name in SECTIONS}


def statements(memories):
    return sorted(memory["content"]["statement"] for memory in memories)


@pytest.mark.parametrize("limit", [1, 100])
def test_it_gives_every_kind_of_copy_and_who_read_it(gateway, admin, limit):
    her, bo = gateway.agent(PERSON), gateway.agent("bo", name="reader")
    shared = her.write("first", scope="org", memory_id=f"{PERSON}/1").id
    for statement in ("second", "shared tea"):
        her.patch(shared, content={"statement": statement})
    her.end("delete", her.write("deleted", sensitivity="restricted").id)
    for n in range(2):
        submit(her, her.memory(f"held {n}"))
    admin.load([her.memory("queued 0"), bo.memory("Bo's jam"), her.memory("queued 1")], execution_mode="async")
    bos = bo.write("Bo's tea").id
    assert len(bo.found("tea")) == 2

    found = exported(admin, her.subject, limit)
    assert statements(found["memories"]) == ["deleted", "shared tea"]
    assert statements(each["memory"] for each in found["versions"]) == ["first", "second"]
    assert statements(each["proposed"] for each in found["held"]) == ["held 0", "held 1"]
    assert statements(each["memory"] for each in found["queued"]) == ["queued 0", "queued 1"]
    assert [(each["agent"], each["disclosed"]) for each in found["accesses"][7:]] == [("reader", {shared: "raw"})]
    assert bos not in str(found)

    audited = [each for each in admin.entries() if each["operation"] == "ext/subject/export"]
    assert PERSON not in str(audited)
    later = exported(admin, her.subject)["accesses"]
    assert any(each["operation"] == "ext/subject/export" and shared in each["disclosed"] for each in later)


def test_each_copy_is_a_view_under_policy(start_gateway):
    class Masking:
        version = "masking"

        def decide(self, request):
            return AccessDecision(decision="redact", reason_code="masked", applied_rules=[], return_mode="masked")

    gateway = start_gateway()
    her = gateway.agent(PERSON)
    her.patch(her.write("zymurgitis").id, content={"statement": "mild zymurgitis"})
    submit(her, her.memory("held zymurgitis"))
    her.load([her.memory("queued zymurgitis")], execution_mode="async")
    found = exported(start_gateway(gateway.data_dir, hook=Masking()).admin(), her.subject)
    assert ([len(found[name]) for name in SECTIONS[:4]], "zymurgitis" in str(found)) == ([1] * 4, False)


def test_a_token_continues_only_its_own_subject(start_gateway):
    gateway = start_gateway()
    ana, admin = gateway.agent(), gateway.admin()
    ana.write()
    token = admin.call("ext/subject/export", subject=ana.subject, limit=1).data["next_token"]
    assert admin.call("ext/subject/export", subject=gateway.agent("bo").subject, pagination_token=token).status == 400
