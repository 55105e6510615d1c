from .visitors import text_of


def test_a_key_signs_in_and_out(site, sign_in):
    visitor = sign_in(key=site.admin_key)
    assert "now in the tenant zz" in text_of(visitor.post("/tenants", tenant="zz")) or "zz" in visitor.read("/tenants")
    assert visitor.get("/static/console.css").status_code == 200
    assert "Sign in" in text_of(visitor.post("/sign-out"))
