"""What must hold on every page. These walk the registry and the pages' own links, so a new page is covered."""

from collections import Counter
from itertools import chain
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import pytest

from memwarden_gateway.console.registry import all_pages
from memwarden_gateway.ledger.audit.naming import alias_of

from .visitors import Document, Visitor, text_of

HOSTILE = (
    """"'></textarea></title></script><img data-injected src=x onerror=alert(1)><script>alert(1)</script>{{7*7}}"""
)
SECRET = "warfarin"
ROUTES = [route for page in all_pages() for route in page.views]
READS, CHANGES = ([path for method, path in ROUTES if method == wanted] for wanted in ("GET", "POST"))
ADDRESSES_OF_A_KIND = 2
WITHOUT_WAITING = {"/audit/news": {"after": 0, "subject": ""}}
REVEALING = {"/memories/reveal", "/memories/edit/reveal", "/people/export"}


def fill(site, tenant, text):
    """Puts `text` into every field that takes any, and returns what names the results in a query or a form."""
    agent = site.agent(
        text, tenant=tenant, name=text, session_id=text, task_type=text, channel=text, correlation_id=text
    )
    admin = site.admin(tenant=tenant)
    fields = {
        "source": {"kind": "chat", "ref": text},
        "retention_policy": text,
        "evidence": [{"kind": "chat_message", "ref": text, "excerpt": text}],
        "evidence_refs": [text],
        "extensions": {"x:note": {text: text}},
        "created_at": "2020-01-01T00:00:00Z",
    }
    transition = {"trigger": text, "source": text, "dest": text, "conditions": text}
    machine = {"name": text, "initial": text, "states": [text], "transitions": [transition]}
    relation = dict.fromkeys(("subject_entity", "relation", "object_entity"), text)
    first = agent.write(text, memory_id=f"1/../{text}", content={text: text}, **fields).id
    agent.write(text, memory_id=f"2{text}", type="procedural_rule", content={"fsm": machine}, derived_from=[first])
    assert agent.write(text, memory_id=f"3{text}", type="relationship", content=relation, **fields).data
    assert agent.write(text, memory_id=f"4{text}", **fields).data
    assert agent.patch(first, content={"statement": f"{text} again"}).data
    assert agent.end("revoke", agent.write(f"{text} once").id, reason=text).data
    assert agent.found(text)
    held = {"memory_id": first, "patch": {"content": {"statement": f"{text} held"}}}
    review = agent.call("ext/review/submit", text, operation="update", payload=held).data
    key = admin.call("ext/keys/create", role="agent", name=text, agent=text, subject=agent.subject).data["key"]
    assert admin.call("ext/hold/place", memory_id=f"4{text}", reason=text).data
    return {"memory": first, "review": review["review_id"], "key": key["key_id"], "subject": text}


def naming(names):
    """Each way in which a page might be asked for those."""
    common = {"kind": "user", "subject": names["subject"], "q": names["subject"], "memory_id": names["memory"]}
    common |= {"review_id": names["review"], "key_id": names["key"], "sequence": 1}
    return [{**common, "id": name} for name in (names["memory"], names["review"], names["subject"])]


def crawl(visitor, queries):
    """Yields each view's answers, and those of the links in them."""
    waiting = [(path, query) for query in [{}, *queries] for path in READS]
    followed, kinds, needing_no_id = set(), Counter(), set()
    for path, query in waiting:
        if path in needing_no_id and query in queries[1:]:
            continue
        response = visitor.get(path, **query | WITHOUT_WAITING.get(path, {}))
        assert response.status_code < 500, (path, query)
        if response.status_code == 200 and not query:
            needing_no_id.add(path)
        yield path, response
        for link in map(urlsplit, Document(response.text).values("a", "href")):
            linked = dict(parse_qsl(link.query))
            kind = (link.path, *linked)
            if link.path.startswith("/console/") and link not in followed and kinds[kind] < ADDRESSES_OF_A_KIND:
                followed.add(link)
                kinds[kind] += 1
                waiting.append((link.path.removeprefix("/console"), linked))


def submit(visitor, forms):
    """Yields each form's answer from each view that takes one."""
    token = visitor.csrf
    for path in CHANGES:
        for fields in forms:
            response = visitor.http.post(f"/console{path}", data={"csrf": token, **fields})
            assert response.status_code < 500, (path, fields)
            yield path, response


def is_html(response):
    return response.headers.get("content-type", "").startswith("text/html")


@pytest.fixture
def hostile_tenant(tenant):
    return tenant + HOSTILE


@pytest.fixture
def hostile(site, hostile_tenant):
    return fill(site, hostile_tenant, HOSTILE)


def test_markup_is_text_on_every_page(sign_in, hostile, hostile_tenant):
    visitor, reached = sign_in(tenant=hostile_tenant), set()
    assert f"{HOSTILE} again" in visitor.read("/memories/show", id=hostile["memory"])
    for path, response in chain(crawl(visitor, naming(hostile)), submit(visitor, naming(hostile))):
        assert response.headers["cache-control"] == "no-store"
        assert "default-src 'none'; script-src 'self'; style-src 'self'" in response.headers["content-security-policy"]
        assert (response.headers["x-frame-options"], response.headers["x-content-type-options"]) == ("DENY", "nosniff")
        if response.status_code == 200:
            reached.add(path)
        for tag, attributes in Document(response.text).elements if is_html(response) else ():
            assert not {"data-injected", "style", "onerror"} & {*attributes}, (path, tag)
            assert tag != "style" and (tag != "script" or attributes["src"].startswith("/console/static/")), path
    assert reached >= {*READS, *REVEALING, "/people/show", "/people/preview"}


def test_a_browser_runs_none_of_it_and_every_page_is_labelled_and_fits_a_phone(browse, hostile, hostile_tenant):
    tab = browse("/", tenant=hostile_tenant)
    tab.set_viewport_size({"width": 390, "height": 800})
    root = tab.url.partition("/console")[0]
    for path in [*(f"/{page.name}" for page in all_pages()), f"/memories/show?{urlencode({'id': f'2{HOSTILE}'})}"]:
        assert tab.goto(f"{root}/console{path}").ok
        tab.wait_for_function("() => !document.querySelector('[aria-busy=true]')")
        assert tab.locator("[data-injected]").count() == 0, path
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390, path
        unlabelled = tab.locator("input:not([type=hidden]), select, textarea").evaluate_all(
            "all => all.filter(each => !each.labels.length && !each.ariaLabel).map(each => each.name)"
        )
        assert not unlabelled, path
        assert not tab.locator(".scrolls:has(table)").evaluate_all(
            "all => all.some(each => each.scrollWidth > each.clientWidth)"
        ), path
        if path == "/map":
            tab.get_by_role("searchbox").fill("injected")
            tab.locator("canvas").press("n")
            assert HOSTILE in tab.locator(".tip small").text_content()
            assert tab.locator(".matches a").count() and not tab.locator("[data-injected]").count()


def test_every_page_works_on_postgresql(start_gateway, sign_in, tenant):
    gateway = start_gateway(adapter="postgres")
    queries, visitor = naming(fill(gateway, tenant, "narwhal")), sign_in(gateway=gateway)
    assert {path for path, response in crawl(visitor, queries) if response.status_code == 200} >= {*READS}


def test_every_look_is_audited_with_the_memories_that_it_showed(site, sign_in, tenant):
    names, visitor, admin = fill(site, tenant, "narwhal"), sign_in(), site.admin(tenant=tenant)
    stale = site.agent("bo", tenant=tenant).write("walrus tusk", created_at="2020-01-01T00:00:00Z").id
    telltales = {"narwhal again": names["memory"], "walrus tusk": stale}
    by_memory, by_review, by_subject = naming(names)
    looks = [(visitor.get, path, by_review if "review" in path else by_memory) for path in READS]
    looks += [(visitor.post, path, by_subject if "people" in path else by_memory) for path in REVEALING]
    cursor, showing = admin.call("ext/audit/tail").data["cursor"], set()
    for look, path, fields in looks:
        # The map's page holds nothing until its script asks for the data.
        if path != "/map":
            response = look(path, **fields | WITHOUT_WAITING.get(path, {}))
            tail = admin.call("ext/audit/tail", after=cursor, in_full=True).data
            cursor = tail["cursor"]
            own = [each for each in tail["entries"] if each["event"]["policy_context"].get("channel") == "console"]
            assert response.status_code == 200 and own, path
            for memory_id in (telltales[said] for said in telltales if said in text_of(response)):
                showing.add(path)
                recorded_as = alias_of(memory_id) if path == "/people/export" else memory_id
                assert "raw" in [each["disclosed"].get(recorded_as) for each in own], path
    assert showing >= {"/overview", "/memories/show", "/map/data", "/review/show", *REVEALING}


def test_a_page_that_is_not_offered_does_nothing_for_that_role(site, sign_in, tenant):
    names, admin = fill(site, tenant, "narwhal"), site.admin(tenant=tenant)
    asked = {"action": "delete", "confirmed": "yes", "confirmation": "narwhal", "reason": "none", "role": "admin"}
    forms = [asked | fields for fields in naming(names)]

    def stored():
        lists = {"ext/find": {"across": "tenant"}, "ext/keys/list": {}, "ext/hold/list": {}, "ext/review/list": {}}
        return [admin.call(route, **payload).data for route, payload in lists.items()]

    auditor, reviewer = sign_in("auditor"), sign_in("reviewer")
    before = stored()
    for path, response in chain(crawl(auditor, naming(names)), submit(auditor, forms)):
        assert "narwhal again" not in response.text and "narwhal held" not in response.text, path
    for path in (path for path in CHANGES if path.startswith(("/people", "/keys")) and path != "/people/receipt"):
        refusals = {
            reviewer.post(path, **fields, hold_id=before[2]["holds"][0]["hold_id"]).status_code for fields in forms
        }
        assert refusals == {403}, path
    assert stored() == before


def test_a_key_sees_and_changes_nothing_of_another_tenant(site, sign_in, tenant):
    names, theirs = fill(site, tenant, "narwhal"), site.admin(tenant=tenant)
    # What a page echoes of its query is no leak, so these words are in no query.
    assert site.agent("narwhal", tenant=tenant, name="tusked").write("narwhal tusked", scope="org").data
    telltales = ("tusked", "narwhal again", "narwhal held", "2narwhal", tenant)
    own = "".join(response.text for _, response in crawl(sign_in(), []))
    assert all(telltale in own for telltale in telltales)

    visitor, before = sign_in(tenant=tenant[::-1]), len(theirs.entries())
    asked = {"action": "delete", "confirmed": "yes", "reason": "none", "version": 1}
    forms = [asked | fields for fields in naming(names)]
    for path, response in chain(crawl(visitor, naming(names)), submit(visitor, forms)):
        assert not [telltale for telltale in telltales if telltale in unquote(response.text)], path
    # The one new event is the first count's own.
    assert len(theirs.entries()) == before + 1


def test_sensitive_content_is_on_no_page_until_it_is_revealed(site, sign_in, tenant):
    agent, admin, queries = site.agent(tenant=tenant), site.admin(tenant=tenant), [{"q": "takes", "subject": "ana"}]
    for sensitivity in ("confidential", "restricted"):
        fields = {"sensitivity": sensitivity, "extensions": {"x:note": SECRET}, "created_at": "2020-01-01T00:00:00Z"}
        memory_id = agent.write(f"Ana takes {SECRET}", **fields).id
        assert agent.write(f"Ana takes {SECRET}", derived_from=[memory_id], **fields).data
        lowered = agent.write(SECRET, sensitivity=sensitivity).id
        assert admin.patch(lowered, sensitivity="public", content={"statement": "Ana"}).data
        held = {"memory_id": memory_id, "patch": {"content": {"statement": f"Ana stopped {SECRET}"}}}
        review_id = agent.call("ext/review/submit", operation="update", payload=held).data["review_id"]
        queries += [{"id": each} for each in (memory_id, lowered, review_id)]
    visitor, queries = sign_in(), [*queries, {"id": "ana"}]
    for path, response in crawl(visitor, queries):
        assert SECRET not in response.text.lower(), path
    assert SECRET in visitor.post("/memories/reveal", id=lowered).text
    assert {path for path, response in submit(visitor, queries) if SECRET in response.text.lower()} == REVEALING


def test_every_view_needs_a_session_and_every_change_its_token(site, sign_in):
    stranger, visitor, other = Visitor(site), sign_in(), sign_in()
    for method, path in ROUTES:
        assert stranger.http.request(method, f"/console{path}").headers["location"].startswith("/console/sign-in")
    for path in (*CHANGES, "/sign-in", "/sign-out", "/tenants", "/theme"):
        for token, site_header in (("", "same-origin"), (other.csrf, "same-origin"), (visitor.csrf, "same-site")):
            refused = visitor.http.post(
                f"/console{path}", data={"csrf": token}, headers={"Sec-Fetch-Site": site_header}
            )
            assert refused.status_code == 403 and "Nothing was done" in refused.text, path


@pytest.mark.parametrize(
    ("role", "bindings"), [("reviewer", {}), ("auditor", {}), ("admin", {"subject": "ana"}), ("admin", {"agent": "a"})]
)
def test_the_navigation_offers_only_pages_that_open(sign_in, role, bindings):
    visitor = sign_in(role, **bindings)
    navigation = visitor.get("/").text.partition('<nav aria-label="Console">')[2].partition("</nav>")[0]
    links = Document(navigation).values("a", "href")
    assert links and all(visitor.http.get(link).status_code == 200 for link in links)
