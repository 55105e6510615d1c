import json

import pytest

from memwarden_gateway.dialects.amp import reading

from .clients import InScope, Rest


def test_nothing_exports_and_imports_as_nothing(amp):
    assert amp("export") == {"ndjson": "", "count": 0}
    assert amp("import", ndjson="") == {"imported": 0, "skipped": 0, "failed": 0}


def test_pages_go_by_time_and_then_by_id(amp, other):
    ids = ["mxf-1", "mxf-10", "mxf-2", "a/b", "Ω", "z"]
    amp.load(*map(amp.row, ids), amp.row("zz", timestamp="2024-05-01T11:00:00+02:00"))
    pages = [amp("export", page_size=3)]
    while cursor := pages[-1].get("next_cursor"):
        pages.append(amp("export", page_size=2, cursor=cursor))
    assert [page["count"] for page in pages] == [3, 2, 2] and "next_cursor" not in pages[-1]
    assert [json.loads(line)["id"] for page in pages for line in page["ndjson"].splitlines()] == ["zz", *sorted(ids)]
    assert "cursor" in other.invalid("export", cursor=pages[0]["next_cursor"])
    for bad in ({"cursor": "nonsense"}, {"cursor": ""}, {"cursor": "é."}, {"page_size": 0}, {"page_size": "2"}):
        assert amp.invalid("export", **bad).startswith(*bad)


def test_a_page_stays_within_its_size(gateway, tenant, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST_PAGE", 10_000)
    amp = InScope(Rest(gateway, tenant), agent_id="a")
    ids = [amp.store('"' * size) for size in (500, 500, 500, 5000, 10)]
    pages = [amp("export")]
    while cursor := pages[-1].get("next_cursor"):
        pages.append(amp("export", cursor=cursor))
    assert [page["count"] for page in pages] == [2, 1, 1, 1]
    assert [json.loads(line)["id"] for page in pages for line in page["ndjson"].splitlines()] == ids


def test_rows_move_to_another_scope_under_the_same_ids(amp, other):
    first = amp.store("tea\u2028\x85\nleaf", source="crm", metadata={"a": [1]})
    amp("pin", id=amp.store())
    amp.store(metadata={"amp.ttl": 0})
    rows = amp.rows() + amp.rows(status="archived")
    assert amp.load(*rows) == (0, 3, []) and other.load(*rows) == (0, 0, [1, 2, 3])
    moved = [row | {"scope": other.scope} for row in rows]
    assert other.load(*moved) == (3, 0, []) and other.load(*moved) == (0, 3, [])
    assert other.rows() + other.rows(status="archived") == moved
    assert other("forget", id=first) == {"status": "forgotten"} and (amp.count(), other.count()) == (3, 2)
    assert other.load(*moved) == (1, 2, [])


def test_overwriting(amp):
    encoded = amp.store(metadata={"a": 1})
    amp.load(amp.row("pinned", status="pinned"), amp.row("twin"), amp.row("old", status="archived"))
    rows = [amp.row(name, "coffee") for name in (encoded, "pinned", "new", "old")]
    assert amp.load(*rows, amp.row("new", "cocoa"), on_conflict="overwrite") == (4, 0, [4])
    shown = {row["id"]: (row["content"], row["status"], row["metadata"]) for row in amp.rows()}
    contents = {encoded: "coffee", "pinned": "coffee", "new": "cocoa", "twin": "Ana likes tea"}
    assert shown == {name: (content, "active", {}) for name, content in contents.items()}
    assert amp.load(amp.row("twin", "mate", status="archived"), on_conflict="overwrite") == (1, 0, [])
    assert amp.ids(status="archived") == ["old", "twin"]


def test_bad_rows_fail_alone(amp):
    changes = [
        {"id": None},
        {"id": ""},
        {"content": " "},
        {"content": "a\0"},
        {"timestamp": "soon"},
        {"status": "gone"},
    ]
    changes += [{"metadata": {"k": "x" * 70_000}}, {"scope": "a"}, {"redacted": "masked"}, {"id": "x" * 481}]
    bad = ["{", "[]", *(amp.row(f"bad-{number}") | change for number, change in enumerate(changes))]
    first = "\ufeff" + json.dumps(amp.row("a")) + "\r"
    assert amp.load(first, "", *bad, amp.row("b"), amp.row("b"), "") == (2, 1, list(range(3, 3 + len(bad))))
    assert amp.rows()[0]["timestamp"] == "2024-05-01T10:00:00+00:00"
    for given in ({"on_conflict": "merge"}, {"scope_remap": "force"}, {"ndjson": "{}\n" * 10_001}):
        amp.invalid("import", **{"ndjson": "", **given})


@pytest.mark.parametrize("mode", ["fail_fast", "fail_atomic"])
@pytest.mark.parametrize(
    "bad", [{"content": None}, {"content": "a\0"}, {"content": "x" * 2**20}, {"id": "old"}, {"id": "a"}], ids=range(5)
)
def test_stopping_at_the_first_bad_row(amp, mode, bad):
    amp.load(amp.row("old"))
    kept = ["a"] if mode == "fail_fast" else []
    assert amp.load(amp.row("a"), amp.row("b") | bad, amp.row("c"), on_conflict=mode) == (len(kept), 0, [2])
    assert amp.ids() == [*kept, "old"]


def test_an_atomic_import_takes_one_agent_and_one_user(amp):
    rows = [amp.row("a", status="archived"), amp.within(user_id="ana").row("b"), amp.within(group_id="g").row("c")]
    ndjson = "\n".join(map(json.dumps, [*rows, amp.within(user_id="bo").row("d")]))
    error = amp.client.refusal("import", scope=amp.scope, ndjson=ndjson, on_conflict="fail_atomic")
    assert (error["amp_error_code"], amp.count()) == ("not_supported", 0)
    assert amp.load(*rows, on_conflict="fail_atomic") == (3, 0, []) and amp.ids() == ["b", "c"]


def test_scope_remap(amp, name):
    narrow = amp.within(user_id=name)
    rows = [amp.row("lacks"), amp.row("none", scope=None), amp.within(user_id="bo").row("contradicts")]
    assert narrow.load(*rows, narrow.within(app_id="a").row("adds")) == (1, 0, [1, 2, 3])
    assert narrow.load(*rows, scope_remap="inherit") == (2, 0, [3])
    assert [row["scope"] for row in amp.rows()] == [narrow.scope | {"app_id": "a"}, narrow.scope, narrow.scope]


def test_an_id_in_two_narrower_scopes_must_be_told_apart(amp):
    ana, bo = amp.within(user_id="ana"), amp.within(user_id="bo")
    assert amp.load(ana.row("same"), bo.row("same")) == (2, 0, [])
    assert "several" in amp.invalid("forget", id="same")
    assert ana("forget", id="same") == {"status": "forgotten"} and bo.ids() == ["same"]


@pytest.mark.parametrize("mode", ["skip", "fail_fast", "fail_atomic"])
def test_lineage_survives_an_import(amp, mode):
    child = amp.row("child", metadata={"amp.lineage.parent_ids": ["parent"]})
    assert amp.load(amp.row("parent"), child, on_conflict=mode) == (2, 0, [])
    amp("forget", id="parent")
    assert amp.count() == 0
