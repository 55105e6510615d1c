"""One gateway and one browser serve all of the console's tests. Each test has a tenant of its own."""

import os
import shutil
from uuid import uuid4

import pytest

from ..support.servers import shared_gateway
from .visitors import Visitor

BROWSER_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="session")
def site(tmp_path_factory, sqlite_template):
    """A test that moves the clock, or needs other settings, starts a gateway of its own."""
    with shared_gateway(tmp_path_factory.mktemp("console"), sqlite_template) as gateway:
        yield gateway


@pytest.fixture
def tenant():
    return f"t-{uuid4().hex[:8]}"


@pytest.fixture
def sign_in(site, tenant):
    """Returns a `Visitor` with a new key of that role, in the test's tenant unless another is named."""
    visitors = []

    def sign_in(role="admin", *, gateway=site, tenant=tenant, key=None, **bindings):
        visitors.append(visitor := Visitor(gateway))
        assert visitor.sign_in(key=key or gateway.key(role, tenant, **bindings)).status_code == 303
        return visitor

    yield sign_in
    for visitor in visitors:
        visitor.http.close()


# Playwright keeps an event loop running in this thread, so it must stop before other folders' async tests start.
@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=BROWSER_FLAGS)


@pytest.fixture
def tab(browser):
    """A page that is not signed in. An error in its console fails the test, unless it is taken out of `tab.errors`."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(30_000)
    page = context.new_page()
    page.errors = []
    page.on("console", lambda message: page.errors.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    yield page
    context.close()
    assert not page.errors


@pytest.fixture
def browse(tab, sign_in):
    """Opens a path below /console in the browser, signed in as by `sign_in`."""

    def browse(path, role="admin", **options):
        visitor = sign_in(role, **options)
        cookies = [{"name": name, "value": value, "url": visitor.url} for name, value in visitor.http.cookies.items()]
        tab.context.add_cookies(cookies)
        tab.goto(f"{visitor.url}/console{path}")
        return tab

    return browse
