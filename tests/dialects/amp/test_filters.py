import pytest

from .clients import InScope

VALUES = {"one": 1, "half": 1.5, "yes": True, "text": "1 tea", "list": ["tea", 1], "null": None, "object": {"b": 1}}


def predicate(operator, value, key="a.b"):
    return {"key": key, "operator": operator, "value": value}


@pytest.fixture(scope="module")
def varied(server):
    amp = InScope(server, agent_id="varied")
    entries = [{"content": f"tea {name}", "metadata": {"a.b": value}} for name, value in VALUES.items()]
    amp(
        "batch_encode",
        entries=[*entries, {"content": "tea nested", "metadata": {"a": {"b": 1}}}, {"content": "tea none"}],
    )
    return amp


@pytest.mark.parametrize(
    ("predicates", "expected"),
    [
        ([], " ".join([*VALUES, "nested none"])),
        ([("eq", 1.0)], "one"),
        ([("eq", True)], "yes"),
        ([("eq", "1")], ""),
        ([("ne", 1)], "half"),
        ([("ne", False)], "yes"),
        ([("ne", "")], "text"),
        ([("gt", 1)], "half"),
        ([("gte", 1)], "one half"),
        ([("lt", 1.5)], "one"),
        ([("lte", 1.5)], "one half"),
        ([("gt", "0")], "text"),
        ([("gt", False)], "yes"),
        ([("in", [1, "1 tea"])], "one text"),
        ([("in", [])], ""),
        ([("contains", "tea")], "text list"),
        ([("contains", "te")], "text"),
        ([("contains", 1)], "list"),
        ([("contains", True)], ""),
        ([("gte", 1), ("lt", 1.5)] * 16, "one"),
    ],
)
def test_operators(varied, predicates, expected):
    filters = {"metadata_filters": [predicate(*each) for each in predicates]}
    for rows in (varied.rows(**filters), varied("recall", query="tea", filters=filters)["results"]):
        assert {row["content"].split()[1] for row in rows} == set(expected.split())


@pytest.mark.parametrize(
    "filters",
    [
        *({"metadata_filters": [predicate(*bad)]} for bad in [("like", 1), ("eq", None), ("eq", [1]), ("gt", {})]),
        *({"metadata_filters": [predicate("in", bad)]} for bad in (1, "a", [None], [[1]], [{}])),
        *({"metadata_filters": [predicate("eq", 1) | {field: None}]} for field in ("key", "operator")),
        *({"metadata_filters": bad} for bad in ([{"key": "a", "operator": "eq"}], predicate("eq", 1), "a", [1])),
        {"metadata_filters": [predicate("contains", ["a"])]},
        *({"timestamp_after": "yesterday"}, {"timestamp_before": ""}, {"timestamp_after": 5}),
        *({"status": "gone"}, {"colour": "red"}),
    ],
)
def test_a_bad_filter_is_refused(amp, filters):
    assert amp.invalid("recall", query="tea", filters=filters) == amp.invalid("export", filters=filters)


def test_at_most_32_predicates(amp):
    assert "32" in amp.invalid("recall", query="tea", filters={"metadata_filters": [predicate("eq", 1)] * 33})


def test_a_value_can_be_as_long_as_a_query(amp):
    memory_id = amp.store(metadata={"a.b": (text := "x" * 32_000)})
    assert amp.ids(metadata_filters=[predicate("eq", text), predicate("in", [text])]) == [memory_id]
    for field, long in (("value", predicate("eq", text + "x")), ("key", predicate("eq", 1, "k" * 513))):
        said = amp.invalid("export", filters={"metadata_filters": [long]})
        assert said.startswith(f"filters.metadata_filters[0].{field}: over the limit")


def test_filters_apply_before_the_cut(amp):
    amp("batch_encode", entries=[{"content": "tea", "force": True}] * 40)
    weak = amp.store("tea among a great many other longer words", source="crm", metadata={"a.b": 1})
    for filters in ({"source": "crm"}, {"metadata_filters": [predicate("eq", 1)]}):
        assert amp.recalled(top_k=1, filters=filters) == [weak]
    assert amp.recalled(filters={"source": "direct", "metadata_filters": [predicate("eq", 1)]}) == []


@pytest.mark.parametrize(
    ("after", "before", "expected"),
    [
        ("2024-01-01T00:00:00Z", None, "23"),
        (None, "2024-01-03", "12"),
        ("2024-01-02T00:30:00+01:00", "2024-01-02 00:00:01", "2"),
        ("2024-01-03", "2024-01-01", ""),
        ("0001-01-01", "9999-12-31T23:59:59.999999", "123"),
        (None, "0001-01-01", ""),
    ],
)
def test_time_bounds(amp, after, before, expected):
    amp.load(*(amp.row(day, timestamp=f"2024-01-0{day}T00:00:00") for day in "123"))
    filters = {"timestamp_after": after, "timestamp_before": before}
    assert amp.ids(**filters) == sorted(amp.recalled(filters=filters)) == list(expected)
