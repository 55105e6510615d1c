from urllib.parse import parse_qs, urlsplit

from ..oversight.test_map import write_topics

MARKUP = '<img src=x onerror="alert(1)">'
ODD_ID = "a/../b?c#d"
AT_REST = "#map[aria-busy=false]"
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def test_the_data_is_one_tenants_and_veiled(site, tenant, sign_in):
    site.agent(tenant=tenant).write("tea")
    site.agent("bo", tenant=tenant).write("narwhal", sensitivity="confidential")
    site.agent(tenant=f"not-{tenant}").write("walrus")
    admin = sign_in()
    assert [node.get("text") for node in admin.get("/map/data").json()["nodes"]] == ["tea", None]
    assert [node["subject"]["id"] for node in admin.get("/map/data", subject=" bo ").json()["nodes"]] == ["bo"]
    assert "kind" in admin.get("/map/data", subject="bo", kind="planet").json()["message"]
    assert sign_in("auditor").get("/map/data").status_code == 403


def test_a_walk_of_the_map(site, tenant, browse):
    ana = site.agent(tenant=tenant)
    write_topics(ana)
    ana.write(f"tea kettle {MARKUP}", memory_id=ODD_ID, derived_from=["chess-1"])
    ana.write("tea at noon", scope="org", subject={"kind": "org", "id": "acme"})
    page = browse("/map?subject=nobody")
    page.get_by_text("Nothing to map").wait_for()
    page.get_by_role("link", name="Show everyone").click()
    page.get_by_text("38 memories").wait_for()
    for kind, suggested in (("org", ["acme"]), ("user", ["ana"])):
        page.get_by_label("Kind of subject").select_option(kind)
        assert page.locator("#subjects option").evaluate_all("all => all.map(each => each.value)") == suggested
    canvas, tip = page.locator("canvas"), page.locator(".tip")

    def picture():
        page.evaluate(NEXT_FRAME)
        return canvas.evaluate("(canvas) => canvas.toDataURL()")

    fitted, box = picture(), canvas.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + 30

    def drag():
        page.mouse.down()
        page.mouse.move(x + 50, y + 10)
        page.mouse.up()

    def pinch():
        touch = page.context.new_cdp_session(page)
        for kind, spread in (("touchStart", 20), ("touchMove", 50), ("touchMove", 80), ("touchEnd", None)):
            points = [{"x": x + side * spread, "y": y, "id": side + 1} for side in (-1, 1)] if spread else []
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    page.mouse.move(x, y)
    zoom_in = page.get_by_role("button", name="Zoom in").click
    for gesture in (lambda: page.mouse.wheel(0, -200), drag, pinch, zoom_in, lambda: canvas.press("ArrowLeft")):
        gesture()
        assert picture() != fitted, gesture
        canvas.press("0")
        assert picture() == fitted, gesture

    page.emulate_media(reduced_motion="reduce")
    page.get_by_role("button", name="Force").click()
    assert picture() != fitted
    page.emulate_media(reduced_motion="no-preference")
    page.get_by_role("button", name="Galaxy").click()
    page.wait_for_selector(AT_REST)
    page.get_by_role("button", name="Switch between light and dark").click()
    dark = picture()
    assert dark != fitted

    page.get_by_role("searchbox").fill("ONERROR")
    page.get_by_text("1 match").wait_for()
    assert picture() != dark
    canvas.press("n")
    page.evaluate(NEXT_FRAME)
    assert MARKUP in tip.inner_text()
    assert page.locator("#map img").count() == 0

    # The tip hangs from its memory, which says where to point.
    corner = tip.bounding_box()
    canvas.press("Escape")
    tip.wait_for(state="hidden")
    page.mouse.move(corner["x"] - 14, corner["y"] - 16)
    tip.get_by_text("kettle <img").wait_for()
    page.mouse.down()
    page.mouse.up()
    page.wait_for_url("**/memories/show?*")
    assert parse_qs(urlsplit(page.url).query) == {"id": [ODD_ID]}
