"""The console's forms, as its pages hold them, with an awkward value in one field."""

from hypothesis import strategies as st

from ...console.visitors import Document, Visitor
from .damage import TEXTS
from .world import World

PAGES = ("/memories", "/audit", "/policy", "/keys", "/people/show?id=ana", "/people/hold?id=ana")
TYPED = [
    *("9" * 5000, "-1", "1e999", "nan", "0001-01-01T00:00+23:59", "9999-12-31", "1000y", "a=b", "[" * 3000),
    *(text for text in TEXTS if text != "\ud800"),
]


def forms_in(html):
    forms, chosen = [], None
    for tag, attributes in Document(html).elements:
        if tag == "form":
            forms.append((attributes.get("method", "get").upper(), attributes.get("action"), {}))
        elif tag in ("input", "select", "textarea") and forms and (name := attributes.get("name")):
            forms[-1][2].setdefault(name, attributes.get("value") or "")
            chosen = name if tag == "select" else None
        elif tag == "option" and forms and chosen:
            forms[-1][2][chosen], chosen = attributes.get("value") or "", None
    return forms


def test_no_field_breaks_a_page(fuzz, gateway):
    visitor, tenant = Visitor(gateway), World(gateway).admin.context["tenant_id"]
    assert visitor.sign_in(key=gateway.key("admin", tenant)).is_redirect
    first = visitor.get("/memories")
    detail = next(link for link in Document(first.text).values("a", "href") if "tea-0" in link)
    fields = {}
    for page in (*PAGES, detail.removeprefix("/console")):
        shown = visitor.get(page)
        assert shown.status_code == 200, page
        for method, action, values in forms_in(shown.text):
            place = action or shown.url.path
            fields |= {(method, place, name): values for name in values if name != "csrf" and "sign-" not in place}
    assert len(fields) > 30

    @fuzz(st.sampled_from(sorted(fields)), st.sampled_from(TYPED), examples=20)
    def _(field, text):
        method, place, name = field
        values = {"params" if method == "GET" else "data": fields[field] | {name: text}}
        reply = visitor.http.request(method, place, **values, follow_redirects=True)
        fuzz.tally[f"status {reply.status_code}"] += 1
        assert reply.status_code < 500, field
