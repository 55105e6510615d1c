"""Files as people save them give the same memories as clean ones, or a message with the line and the fix."""

import io
import json

import pytest

from memwarden_gateway.cli.formats import BadRow, TableOptions, json_text, read_rows

CLEAN = """\
id,subject,statement,type,created_at,ttl_seconds,confidence
m1,ana,"Likes tea, not coffee",semantic_fact,2024-01-31T09:00:00Z,86400,0.8
m2,bo,"Said ""olé""
twice",preference,2024-02-13T00:00:00Z,,
"""
HEADER, BODY = CLEAN.split("\n", 1)
OBJECTS = [{"memory_id": "a", "content": {"statement": 'x ] } "\u2028'}}, {"memory_id": "b", "list": [{"c": 1}]}]
LINES = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in OBJECTS)


def read(text, notes=None, **options):
    stream = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8-sig")
    return list(read_rows(stream, TableOptions("me", **options), [] if notes is None else notes))


def memories(text, **options):
    return [row.memory for row in read(text, **options)]


def cell(column, text, **options):
    (row,) = read(f"statement;{column}\ntea;{text}\n", **options)
    return row.problem if isinstance(row, BadRow) else row.memory[column]


def divided_by(delimiter):
    return CLEAN.replace(",", delimiter).replace(f"tea{delimiter}", "tea,")


def test_a_clean_table():
    first, second = read(CLEAN)
    assert first.memory == {
        "memory_id": "m1",
        "subject": {"kind": "user", "id": "ana"},
        "scope": "user",
        "type": "semantic_fact",
        "content": {"statement": "Likes tea, not coffee"},
        "source": {"kind": "external", "ref": "csv"},
        "created_at": "2024-01-31T09:00:00Z",
        "ttl_seconds": 86400,
        "confidence": 0.8,
    }
    assert (first.line, second.line, second.memory["content"]) == (2, 3, {"statement": 'Said "olé"\ntwice'})


TABLES = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "semicolons": divided_by(";"),
    "tabs": divided_by("\t"),
    "bars": divided_by("|"),
    "spaces after commas": divided_by(", "),
    "sep line": "sep=;\n" + divided_by(";"),
    "headings": "Memory ID, User , STATEMENT,Type,createdAt,TTL-Seconds,Confidence\n" + BODY,
    "empty rows": f"\n{HEADER}\n,,,,,,\n\n{BODY} \n,,,,,,\n",
    "title": 'Statement, "March\n[draft] {2},,\n\n' + CLEAN,
    "empty columns": CLEAN.replace("confidence\n", "confidence,,\n").replace("0.8\n", "0.8,,\n"),
    "short rows": CLEAN.replace("Z,,\n", "Z\n"),
    "header again": CLEAN + "\ufeff" + HEADER,
    "labels": CLEAN.replace("semantic_fact", "Semantic Fact").replace("preference", "PREFERENCE"),
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_saved_another_way(kind):
    assert memories(TABLES[kind]) == memories(CLEAN)


@pytest.mark.parametrize(
    ("column", "value", "spellings"),
    [
        (
            "created_at",
            "2024-01-31T00:00:00Z",
            "2024-01-31|2024/1/31|31/01/2024|1/31/2024|31.01.2024|31 Jan 2024|January 31, 2024|31-Jan-2024|20240131",
        ),
        (
            "created_at",
            "2024-01-31T13:05:00Z",
            "2024-01-31 13:05|1/31/2024 1:05 PM|2024-01-31T15:05:00+02:00|2024-01-31 13:05:00 UTC"
            "|Wed, 31 Jan 2024 13:05:00 GMT|31 Jan 2024 15:05 GMT+2|2024-01-31t13:05:00.000z",
        ),
        ("ttl_seconds", 86400, "86400|86,400|86.400|86 400|86\xa0400|86'400|86400.0|86,400.00|86.400,00"),
        ("confidence", 0.855, "0.855|0,855|.855|85.5%|85,5 %|8.55E-01|０．８５５"),
    ],
)
def test_other_spellings_of_a_value(column, value, spellings):
    assert {text: cell(column, text) for text in spellings.split("|")} == dict.fromkeys(spellings.split("|"), value)


@pytest.mark.parametrize(
    ("column", "text", "fix"),
    [
        ("created_at", "01/02/2024", "--date-order"),
        ("created_at", "24/01/31", "2024-01-31"),
        ("created_at", "March 2024", "2024-01-31"),
        ("created_at", "45322", "2024-01-31"),
        ("created_at", "1701011200000", "2024-01-31"),
        ("created_at", "2024-02-30", "2024-01-31"),
        ("created_at", "2024-13-01", "2024-01-31"),
        ("created_at", "2024-01-31 09:00 CST", "+01:00"),
        ("ttl_seconds", "1.000", "without a separator"),
        ("ttl_seconds", "1.5", "whole number"),
        ("confidence", "80", "80%"),
        ("confidence", "nan", "0 to 1"),
    ],
)
def test_an_unclear_value_is_named_with_its_fix(column, text, fix):
    problem = cell(column, text)
    assert (problem.startswith(f"{column}: {text!r}"), fix in problem) == (True, True), problem


def test_the_date_order_settles_a_date_and_is_never_overruled():
    assert cell("created_at", "01/02/2024", date_order="dmy") == "2024-02-01T00:00:00Z"
    assert cell("created_at", "1/2/24 9:30", date_order="mdy") == "2024-01-02T09:30:00Z"
    assert "no month 13" in cell("created_at", "13/02/2024", date_order="mdy")


def test_one_column_keeps_its_commas():
    found = memories('Statement\nTea, not coffee; ever\n"Quoted, too"\n')
    assert [memory["content"]["statement"] for memory in found] == ["Tea, not coffee; ever", "Quoted, too"]


def test_other_columns_and_a_title_are_owned_up_to():
    notes = []
    (row,) = read("Notes\nstatement,Sales Region\ntea,=1+1\n", notes)
    assert row.memory["extensions"] == {"csv:sales_region": "=1+1"}
    assert ("line 2" in notes[0], "csv:sales_region" in notes[1]) == (True, True)


def test_a_derived_id_never_changes_and_follows_what_the_memory_is():
    rows = "statement,subject,confidence\ntea,ana,\ntea,ana,0.5\ntea,bo,\ncake,ana,\n"
    ids = [memory["memory_id"] for memory in memories(rows)]
    assert (ids[0], ids[1], len(set(ids))) == ("csv_a32d8798013cc54e7f96e047b077fcc9", ids[0], 3)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("statement,sensitivty\ntea,restricted\n", 1, "looks like sensitivity"),
        ("statement,id,memory_id\ntea,a,b\n", 1, "two columns mean memory_id"),
        ("text,subject\ntea,ana\n", 1, "a column named statement"),
        ('statement,subject\n"two\nlines",ana\ntea, not coffee,ana\n', 4, "cell 3 has no heading"),
        ("statement,subject\ntea,\n", 2, "--subject"),
        ("statement,subject\n,ana\n", 2, "statement: is empty"),
        ("statement,type\ntea,\nTotal: 1 row\n", 3, "has one cell"),
        ('statement,subject\n"never closed,ana\ncake,bo\n', 2, "is not CSV"),
        (LINES + '{"a": 1,}\n' + LINES, 3, "is not JSON"),
        ("text,kind\ntea,statement\ncake,question\n", 1, "a column named statement"),
        ("statement,confidence\ntea,n/a\n", 2, "confidence: 'n/a'"),
        ("// a comment\n" + json.dumps(OBJECTS, indent=1), 1, "remove the text above line 2"),
        ("oops\n" + LINES, 1, "is not JSON"),
        ('{"a": 1,\n' + LINES, 1, "is not JSON"),
        (LINES + '{"a": NaN}\n', 3, "is not JSON"),
        ('[\n{"a": 1},\n{"a":\n oops}\n]', 4, "is not JSON"),
        ('[\n{"a": 1}\n{"a": 2}]', 3, "a comma"),
        ('[\n{"a": 1},\n', 3, "closing ]"),
        ('[{"a":' + "[" * 100_000, 1, "too deeply"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_row_is_reported_by_line(text, line, words):
    (bad,) = (row for row in read(text) if isinstance(row, BadRow))
    assert (bad.line, words in bad.problem) == (line, True), bad


JSON_FILES = {
    "lines": LINES,
    "lines from Windows": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "joined files": LINES.replace("\n{", "\n\ufeff{"),
    "array": json.dumps(OBJECTS),
    "indented array": "\ufeff\n" + json.dumps(OBJECTS, indent=2),
    "last comma": json.dumps(OBJECTS)[:-1] + ",]",
    "indented objects": "\n".join(json.dumps(each, indent="\t") for each in OBJECTS),
}


@pytest.mark.parametrize("kind", JSON_FILES)
def test_json_saved_another_way(kind):
    assert memories(JSON_FILES[kind]) == OBJECTS


def test_an_array_is_streamed_with_true_line_numbers():
    values = [{"text": "é" * (number * 37 % 900), "number": number} for number in range(2000)]
    stream = io.StringIO(json.dumps(values, indent=1))
    rows = read_rows(stream, TableOptions("me"), [])
    first = next(rows)
    assert stream.tell() < len(stream.getvalue()) / 10
    assert [row[:2] for row in (first, *rows)] == [(2 + 4 * number, value) for number, value in enumerate(values)]


@pytest.mark.parametrize("start", ['{"a": "', '[{"a": "'])
def test_an_endless_row_is_refused(start, monkeypatch):
    monkeypatch.setattr(json_text, "LONGEST_ROW", 100_000)
    (bad,) = read(start + "x" * 1_000_000)
    assert "is longer than" in bad.problem
