import json
from datetime import UTC, datetime

import pytest

LIMIT = 64 * 1024


def bag_of(size, letter="x"):
    return {"k": letter * ((size - len('{"k":""}')) // len(letter.encode()))}


def test_a_memory_is_recalled_at_once_as_it_was_given(amp):
    before, content = datetime.now(UTC), '  Ana likes "tea" <b>\r\n\t\u2028🍵 '
    metadata = {"z": None, "a": {"b": [1, 1.0, True, None]}, "fact_key": "k", "memwarden:pinned": True, "": 10**20}
    memory_id = amp("encode", content=content, metadata=metadata)["id"]
    (result,) = amp("recall", query="tea")["results"]
    assert 0 < result.pop("score") <= 1 and before <= datetime.fromisoformat(result.pop("timestamp")) <= datetime.now(
        UTC
    )
    expected = {"id": memory_id, "content": content, "status": "active", "scope": amp.scope, "source": "direct"}
    assert result == expected | {"metadata": metadata} and json.dumps(result["metadata"]) == json.dumps(metadata)


@pytest.mark.parametrize(
    "given",
    [
        *({"content": ""}, {"content": " \n"}, {"content": "a\0"}, {"content": "x" * 2**20}, {"force": "yes"}),
        *({"force": 1}, {"metadata": []}, {"metadata": "{}"}, {"source": 1}, {"private": "no"}),
        *({"source": "a\0"}, {"metadata": {"a": ["\0"]}}),
    ],
    ids=lambda given: repr(given)[:30],
)
def test_a_bad_encode_stores_nothing(amp, given):
    assert amp.invalid("encode", **{"content": "tea", **given}).startswith((*given, "memory: over the limit"))
    assert amp.count() == 0


def test_a_repeat_is_a_duplicate_unless_it_is_forced_or_adds_something(amp):
    first = amp.store()
    assert amp("encode", content="Ana likes tea") == {"status": "duplicate", "id": first} and amp.count() == 1
    assert amp.store() != first
    for place, given in [(amp, {"metadata": {"a": 1}}), (amp, {"source": "inferred"}), (amp.within(app_id="a"), {})]:
        assert place("encode", content="Ana likes tea", **given)["status"] == "stored"
    assert amp.count() == 5
    amp("update", id=first, content="Ana likes coffee")
    assert amp("encode", content="Ana likes coffee") == {"status": "duplicate", "id": first}
    amp("forget", id=first)
    assert amp("encode", content="Ana likes coffee")["status"] == "stored"


@pytest.mark.parametrize(
    ("content", "query"),
    [
        ("marker abc_1f2e here", "abc"),
        ("marker abc_1f2e here", "abc_1f2e"),
        ("Η Άννα πίνει τσάι", "τσάι"),
        ("alpha beta gamma", "gamma alpha"),
        ("zxqvflorp", "ZXQVFLORP"),
        ("To be or not to be", "to be"),
        ("她喜欢喝茶", "喝茶"),
        ("tea " * 100_000 + "needle", "needle"),
        ("drop table", '\'; DROP TABLE "x" -- * ('),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_recall_finds(amp, content, query):
    amp.store("Something unrelated")
    amp.store(content)
    assert [result["content"] for result in amp("recall", query=query)["results"]] == [content]


def test_scores_descend_and_top_k_cuts(amp):
    amp("batch_encode", entries=[{"content": "tea " + "leaf " * number} for number in range(12)])
    scores = [result["score"] for result in amp("recall", query="tea")["results"]]
    assert scores == sorted(scores, reverse=True) and len(set(scores)) == 10
    assert [len(amp.recalled(top_k=top_k)) for top_k in (0, 1, 10**30)] == [0, 1, 12]
    assert amp.recalled("?!") == []
    for given in ({"top_k": -1}, {"top_k": "3"}, {"top_k": True}, {"query": ""}, {"query": "\0"}, {"filters": []}):
        assert amp.invalid("recall", **{"query": "tea", **given}).startswith(*given)


def test_pinning_and_forgetting(amp, server):
    kept, pinned = amp.store(), amp.store()
    assert amp("pin", id=pinned) == amp("pin", id=pinned) == {"status": "pinned"}
    assert (amp.ids(), amp.ids(status="active"), amp.ids(status="pinned")) == ([kept, pinned], [kept], [pinned])
    counts = {"pinned_count": 1, "archived_count": 0}
    assert amp("stats") == {"memory_count": 2, "unconsolidated_count": 0, "metadata": counts}
    for depth in ({}, {"depth": "full"}, {"depth": "light"}):
        assert amp("consolidate", **depth) == {"status": "ok", "memories_processed": 0}
    amp.invalid("consolidate", depth="deep")
    amp.invalid("forget", id="")
    assert [amp("forget", id=pinned)["status"] for _ in range(2)] == ["forgotten", "not_found"]
    assert (amp.count(), amp.recalled(), amp.ids(status="archived")) == (1, [kept], [])


def test_legacy_fields_are_echoed_and_restrict_nothing(amp):
    answers = [amp("encode", content=f"tea {given}", **given) for given in ({"private": True}, {"private": False}, {})]
    assert [answer.get("visibility") for answer in answers] == ["private", "shared", None]
    assert ["visibility" in result for result in amp("recall", query="tea")["results"]] == [False] * 3
    results = amp("recall", query="tea", filters={"visibility": "private"})["results"]
    assert {each["id"]: each["visibility"] for each in results} == {
        each["id"]: each.get("visibility", "shared") for each in answers
    }


@pytest.mark.parametrize("letter", "xé")
def test_metadata_is_limited_before_and_after_a_merge(amp, letter):
    memory_id = amp.store(metadata=bag_of(LIMIT, letter))
    assert "64 KiB" in amp.invalid("encode", content="tea", metadata=bag_of(LIMIT + 2, letter))
    assert "64 KiB" in amp.invalid("update", id=memory_id, content="coffee", metadata={"a": 1})
    assert [(row["content"], row["metadata"]) for row in amp.rows()] == [("Ana likes tea", bag_of(LIMIT, letter))]
    assert amp("update", id=memory_id, metadata={"k": None, "a": "x" * 60_000})["status"] == "updated"


@pytest.mark.parametrize(
    "metadata",
    [
        {
            "amp.ttl": 3600,
            "amp.confidence": 1,
            "amp.entities": ["Ana"],
            "amp.categories": ["drink"],
            "amp.summary": "s",
        },
        {"amp.relations": [{"subject": "Ana", "predicate": "likes", "object": "tea"}], "amp.ttl": 10**30},
        {"amp.provenance.message_id": "m", "amp.provenance.run_id": "r", "amp.lineage.parent_ids": ["nobody", ""]},
        {"amp.ttl": "soon", "amp.confidence": "high", "amp.lineage.parent_ids": "x", "amp.entities": 3},
        {"amp.ttl": False, "amp.confidence": 7, "amp.lineage.parent_ids": [1, None, {}]},
        {"amp.ttl": -1, "token": "abc", "api_key": "none", "secret": True, "trace": "0af7651916cd43dd8448eb211c80319c"},
    ],
)
def test_reserved_keys_come_back_unchanged(amp, metadata):
    amp.store(metadata=metadata)
    assert amp("recall", query="tea")["results"][0]["metadata"] == metadata


def test_a_lapsed_ttl_archives(amp):
    memory_id = amp.store(metadata={"amp.ttl": 0})
    assert (amp.recalled(), amp.recalled(filters={"status": "archived"}), amp.count()) == ([], [memory_id], 1)
    assert amp("pin", id=memory_id) == {"status": "not_supported"}
    for change in ({"content": "coffee"}, {"metadata": {"amp.ttl": None, "a": 1}}):
        assert amp("update", id=memory_id, **change)["status"] == "updated"
    assert [(row["content"], row["metadata"]) for row in amp.rows(status="archived")] == [("coffee", {"a": 1})]
    assert amp("forget", id=memory_id) == {"status": "forgotten"} and amp.count() == 0


def test_forgetting_a_parent_takes_its_children_in_the_scope(amp, other):
    parent = amp.store()
    lineage = {"amp.lineage.parent_ids": [parent]}
    amp.store("A summary", metadata=lineage)
    other.store("Only names it", metadata=lineage)
    amp("forget", id=parent)
    assert (amp.count(), other.count()) == (0, 1)
    assert amp("encode", content="Later", metadata=lineage)["status"] == "stored"


def test_an_update_keeps_all_but_content_and_metadata(amp):
    memory_id = amp.store(source="crm", metadata={"a": 1})
    amp("pin", id=memory_id)
    (before,) = amp.rows()
    assert amp("update", id=memory_id, content="Ana likes coffee") == {"status": "updated", "id": memory_id}
    assert (amp.recalled("tea"), amp.recalled("coffee")) == ([], [memory_id])
    amp("update", id=memory_id, content=None, metadata={"b": 2})
    assert amp.rows() == [before | {"content": "Ana likes coffee", "metadata": {"a": 1, "b": 2}}]
    for same in ({}, {"content": "Ana likes coffee"}, {"metadata": {}}, {"metadata": {"a": 1, "c": None}}):
        assert amp("update", id=memory_id, **same) == {"status": "no_change", "id": memory_id}
    for bad in (
        {"content": ""},
        {"metadata_mode": "add"},
        {"metadata": [1]},
        {"content": "x", "metadata": {"a": "\0"}},
    ):
        assert amp.invalid("update", id=memory_id, **bad).startswith(tuple(bad))
    assert amp.rows()[0]["content"] == "Ana likes coffee"


@pytest.mark.parametrize(
    ("mode", "before", "change", "after"),
    [
        ("merge", {"a": {"b": 1, "c": 2}, "d": 3}, {"a": {"b": None, "e": 4}, "d": None}, {"a": {"c": 2, "e": 4}}),
        ("merge", {"a": 1}, {"a": {"b": {"c": None}}, "d": {"e": None}}, {"a": {"b": {}}, "d": {}}),
        ("merge", {"a": [1, 2]}, {"a": [None]}, {"a": [None]}),
        ("merge", {"a": 1}, {"a": True}, {"a": True}),
        ("replace", {"a": 1}, {"b": None}, {"b": None}),
        ("replace", {"a": 1}, {}, {}),
    ],
)
def test_metadata_modes(amp, mode, before, change, after):
    memory_id = amp.store(metadata=before)
    assert amp("update", id=memory_id, metadata=change, metadata_mode=mode)["status"] == "updated"
    assert json.dumps(amp.rows()[0]["metadata"]) == json.dumps(after)


def test_each_row_of_a_batch_has_its_own_outcome(amp):
    bad = [{"content": " "}, {"content": None}, {}, "tea", None, {"content": "a\0"}, {"content": "a", "force": None}]
    extras = {
        "force": "true",
        "source": "crm",
        "metadata": bag_of(LIMIT + 1),
        "scope": {},
        "agent_id": "a",
        "private": False,
    }
    bad += [{"content": "tea", key: value} for key, value in extras.items()]
    good = [{"content": "tea"}, {"content": "tea"}, {"content": "tea", "force": True}]
    answer = amp(
        "batch_encode", entries=[good[0], *bad, *good[1:], {"content": "x", "source": "inferred", "metadata": {"a": 1}}]
    )
    first, *failed, repeat, forced, last = answer["results"]
    assert all(each["status"] == "invalid_request" and each["message"] and "id" not in each for each in failed)
    assert failed[5]["message"].startswith("content: holds a NUL")
    assert repeat == {"status": "duplicate", "id": first["id"]}
    assert answer["summary"] == {"stored": 3, "below_threshold": 0, "duplicate": 1, "failed": len(bad)}
    assert amp.ids() == [first["id"], forced["id"], last["id"]]
    assert (amp.rows()[2]["source"], amp.rows()[2]["metadata"]) == ("inferred", {"a": 1})


def test_a_batch_has_from_none_to_a_thousand_rows(amp):
    summary = {"stored": 0, "below_threshold": 0, "duplicate": 0, "failed": 0}
    assert amp("batch_encode", entries=[]) == {"results": [], "summary": summary}
    entries = [{"content": f"tea {number}"} for number in range(1001)]
    assert "1000" in amp.invalid("batch_encode", entries=entries)
    amp.invalid("batch_encode", entries=entries[0])
    ids = [result["id"] for result in amp("batch_encode", entries=entries[:1000])["results"]]
    assert [*ids, amp.store()] == amp.ids()
