import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from memwarden_gateway.governance.access.sign_in_links import make_link

from ..support.agents import in_parallel
from ..support.servers import clean_environment
from .visitors import Visitor, text_of


def link_token(gateway, key=None):
    return urlsplit(make_link(gateway.url, key or gateway.admin_key, gateway.clock())).fragment


def is_signed_in(visitor):
    return visitor.get("/no-such-page").status_code == 404


def sign_in_events(gateway, tenant):
    entries = [entry for entry in gateway.admin(tenant=tenant).entries() if entry["operation"].startswith("console/")]
    return [(entry["operation"], entry["role"], entry["event"]["decision"]["reason_code"]) for entry in entries]


@pytest.mark.parametrize("role", ["admin", "reviewer", "auditor"])
def test_a_key_signs_in_and_out(site, sign_in, tenant, role):
    visitor = sign_in(key=f"\ufeff{site.key(role, tenant)}\r\n")
    assert tenant in visitor.read("/")
    cookies = dict(visitor.http.cookies)
    assert "Sign in" in text_of(visitor.post("/sign-out"))
    visitor.http.cookies.update(cookies)
    assert not is_signed_in(visitor)
    assert sign_in_events(site, tenant) == [
        ("console/sign-in", role, "signed_in_by_key"),
        ("console/sign-out", role, "signed_out"),
    ]


def test_failed_sign_ins_are_refused_and_audited(start_gateway):
    gateway = start_gateway()
    visitor = Visitor(gateway)
    assert visitor.sign_in(key=gateway.key("agent")).status_code == 403
    for fields in ({"key": "mwk_wrong"}, {"key": ""}, {"link": "é.1"}, {"link": link_token(gateway, "another key")}):
        assert visitor.sign_in(**fields).status_code == 401
    assert not is_signed_in(visitor)
    assert sign_in_events(gateway, "acme") == [("console/sign-in", "agent", "role_required")]
    assert sign_in_events(gateway, "default") == [("console/sign-in", "none", "unauthenticated")] * 4


def test_gateways_on_one_store_share_sessions_and_honour_a_link_once(start_gateway):
    one = start_gateway()
    other = start_gateway(one.data_dir)
    token, visitors = link_token(one), [Visitor(gateway) for gateway in (one, other) * 3]
    statuses = in_parallel(lambda visitor: visitor.sign_in(link=token).status_code, visitors)
    assert sorted(statuses) == [303, *[401] * 5]

    winner = visitors[statuses.index(303)]
    elsewhere = Visitor(other if winner.url == one.url else one)
    here, there = (str(urlsplit(visitor.url).port) for visitor in (winner, elsewhere))
    elsewhere.http.cookies.update({name.replace(here, there): value for name, value in winner.http.cookies.items()})
    assert is_signed_in(elsewhere)
    winner.post("/sign-out")
    assert not is_signed_in(elsewhere)


def test_links_and_sessions_expire_and_leave_nothing_behind(start_gateway, sign_in):
    gateway = start_gateway()
    visitor, late = Visitor(gateway), link_token(gateway)
    assert visitor.sign_in(link=link_token(gateway)).status_code == 303
    gateway.clock.advance(15 * 60 + 1)
    assert "memwarden console" in text_of(refused := Visitor(gateway).sign_in(link=late))
    assert refused.status_code == 401
    assert is_signed_in(visitor)
    assert not any(map(gateway.files_holding, visitor.http.cookies.values()))
    gateway.clock.advance(8 * 3600)
    assert not is_signed_in(visitor)
    sign_in(gateway=gateway)
    assert gateway.sql("SELECT count(*) FROM meta WHERE name LIKE 'sign_in:%'") == [(1,)]


def test_a_used_link_does_not_outlive_a_ledger_in_memory(start_gateway):
    gateway = start_gateway(adapter="memory")
    token = link_token(gateway)
    assert Visitor(gateway).sign_in(link=token).status_code == 303
    gateway.clock.advance(5)
    gateway.restart()
    assert Visitor(gateway).sign_in(link=token).status_code == 401


def test_a_session_in_postgresql(start_gateway):
    gateway = start_gateway(adapter="postgres")
    visitor, token = Visitor(gateway), link_token(gateway)
    assert [visitor.sign_in(link=token).status_code for _ in range(2)] == [303, 401]
    assert "now in the tenant acme" in text_of(visitor.post("/tenants", tenant="acme"))
    visitor.post("/sign-out")
    assert not is_signed_in(visitor)


def test_revoking_a_key_ends_its_session_at_once(site, sign_in, tenant):
    admin = site.admin(tenant=tenant)
    created = admin.call("ext/keys/create", role="reviewer").data
    visitor = sign_in(key=created["secret"])
    assert is_signed_in(visitor)
    admin.call("ext/keys/revoke", key_id=created["key"]["key_id"])
    assert not is_signed_in(visitor)


def test_only_an_unbound_key_switches_tenant_and_its_open_forms_then_lapse(site, sign_in, tenant):
    memory_id = site.agent(tenant=tenant).write("Ana likes tea").id
    bound = sign_in(tenant="another")
    assert "Switch tenant" not in bound.get("/").text
    assert [bound.get("/tenants").status_code, bound.post("/tenants", tenant=tenant).status_code] == [403, 403]

    unbound = sign_in(key=site.admin_key)
    unbound.post("/tenants", tenant="another")
    earlier = unbound.csrf
    assert f"now in the tenant {tenant}" in text_of(unbound.post("/tenants", tenant=tenant))
    assert "Ana likes tea" in unbound.read("/memories")
    assert unbound.post("/memories/act", id=memory_id, action="delete", csrf=earlier).status_code == 403
    assert unbound.post("/tenants", tenant="").status_code == 400


def test_an_unbound_key_starts_in_a_tenant_that_has_memories(start_gateway, sign_in):
    gateway = start_gateway()
    gateway.agent().write("Ana likes tea")
    assert "Ana likes tea" in sign_in(gateway=gateway, key=gateway.admin_key).read("/memories")


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/console/memories?q=tea", "/console/memories?q=tea"),
        *((other, "/console/") for other in ("//example.invalid/console/", "/console/../docs", "/console/\\..\\..\\x")),
    ],
)
def test_signing_in_returns_only_to_the_console(site, tenant, wanted, reached):
    assert Visitor(site).sign_in(key=site.key("admin", tenant), next=wanted).headers["location"] == reached


@pytest.mark.parametrize("headers", [{}, {"X-Forwarded-Proto": "https"}])
def test_the_cookie_is_kept_from_scripts_and_other_sites(site, tenant, headers):
    visitor = Visitor(site)
    visitor.get("/sign-in")
    visitor.http.cookies = dict(visitor.http.cookies)
    visitor.http.headers.update(headers)
    flags = visitor.sign_in(key=site.key("admin", tenant)).headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=strict", "Path=/console"} <= {*flags}
    assert ("Secure" in flags) == bool(headers)


def test_the_printed_link_signs_a_browser_in_once_and_is_not_logged(tmp_path, tab):
    command, place = [sys.executable, "-m", "memwarden_gateway"], ["--data-dir", tmp_path]
    options = {"text": True, "env": clean_environment(), "cwd": tmp_path}
    serve = [*command, "serve", "--port", "0", *place]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        try:
            link = process.stdout.readline().split()[-1]
            url, token = link.split("/console/sign-in#")
            sent = []
            tab.on("request", lambda request: sent.append(f"{request.url} {request.headers}"))
            tab.goto(link)
            # The first page's own requests would fail after the sign-out.
            tab.wait_for_url("**/console/overview", wait_until="networkidle")
            tab.get_by_role("button", name="Sign out").click()
            tab.get_by_label("Key").wait_for()
            tab.goto(link)
            assert "has been used" in tab.get_by_role("alert").inner_text()
            assert "401" in tab.errors.pop()

            tab.goto(subprocess.check_output([*command, "console", "--url", url, *place], **options).strip())
            tab.get_by_role("button", name="Sign out").wait_for()
            tab.close()
        finally:
            process.terminate()
        assert token not in f"{process.stderr.read()} {sent}"


def test_a_browser_signs_in_by_key_and_keeps_its_theme(site, tenant, tab):
    tab.goto(f"{site.url}/console/memories?q=tea")
    tab.get_by_label("Key").fill(site.key("reviewer", tenant))
    tab.get_by_role("button", name="Sign in").click()
    assert tab.get_by_label("Search memories").input_value() == "tea"
    light = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    with tab.expect_response("**/console/theme"):
        tab.get_by_role("button", name="Switch between light and dark").click()
    tab.reload()
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert tab.evaluate("document.cookie") == ""
