"""The adapter contract, on each built-in adapter."""

import asyncio
import json
from contextlib import asynccontextmanager, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memwarden_adapters import AdapterContext, Anchor, Record, SearchRequest, TextIndex
from memwarden_adapters.registry import load_adapter
from memwarden_adapters.sql.database import Database
from memwarden_adapters.text.analysis import analyse, matched_words, normalise, parse_query
from memwarden_gateway.ledger.migrations import migrate

WORDS = ["tea", "teas", "the", "a-b", "to-do", "b", "Café", "花生", "过敏", "\n", "x" * 80, "1", "01"]
texts = st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join)


# The PostgreSQL adapter needs a server, and has tests of its own.
EMBEDDED = ["memory", "sqlite", "file", "graph"]


@asynccontextmanager
async def opened(name):
    with TemporaryDirectory() as data_dir, closing(Database(None)) as database:
        if name == "sqlite":
            migrate(database)
        store = load_adapter(name).open(AdapterContext(data_dir=Path(data_dir), _database=database))
        try:
            yield store
        finally:
            await store.close()


def run_on(name, check):
    async def run():
        async with opened(name) as store:
            return await check(store)

    return asyncio.run(run())


def record(number, text="tea", partition="aa"):
    return Record(
        partition=partition, key=f"{number:04x}", memory_id=f"m{number}", text=text, body=f"[{number}]", nodes=("all",)
    )


@pytest.mark.parametrize("name", EMBEDDED)
def test_records_are_added_fetched_scanned_and_removed_by_partition(name):
    async def check(store):
        assert not store.describe().has_search
        handles = await store.add([record(n) for n in range(5)])
        await store.add([record(9, partition="bb")])
        assert await store.fetch("aa", [handles[1], "absent"]) == {handles[1]: "[1]"}
        assert await store.fetch("bb", handles) == {}
        await store.remove("bb", handles)
        await store.remove("aa", [handles[0], "absent"])
        bodies, cursor = [], None
        while (page := await store.scan("aa", cursor, 2)).records:
            bodies += [stored.body for stored in page.records]
            if (cursor := page.cursor) is None:
                break
        assert bodies == ["[1]", "[2]", "[3]", "[4]"]
        assert [await store.find_handle("aa", record(n).key) for n in (0, 1, 9)] == [None, handles[1], None]

    run_on(name, check)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(texts, min_size=3, max_size=12), st.sampled_from([1, 40]), texts)
def test_the_graph_and_the_text_index_rank_alike_and_find_exactly_what_matches(documents, copies, query):
    # Enough copies seal some of the graph's blocks and leave others open.
    documents = documents * copies
    gone, hidden, *rest = (record(n, text, "aa" if n % 3 else "bb") for n, text in enumerate(documents))
    request = SearchRequest(partitions=["aa", "bb"], query=query, limit=999, hidden=frozenset([hidden.key]))

    async def matching_links(store):
        await store.add([gone, hidden, *rest])
        await store.remove(gone.partition, [gone.key])
        (hits,) = (await store.linked([Anchor(nodes=("all",))], request)).values()
        return [hit for hit in hits if hit.score]

    index = TextIndex()
    for each in (gone, hidden, *rest):
        index.add(each.partition, each.key, each.memory_id, each.text)
    index.remove(gone.partition, gone.key)
    hits = index.search(request)
    assert run_on("graph", matching_links) == hits
    assert {hit.handle for hit in hits} == {each.key for each in rest if matched_words(parse_query(query), each.text)}


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.text())
def test_any_text_matches_itself_and_no_term_needs_quoting(text):
    assert matched_words(parse_query(text), text) == [clause.word for clause in parse_query(text)]
    assert all(
        term and " " not in term and json.dumps(term, ensure_ascii=False)[1:-1] == term for term in analyse(text).counts
    )


def test_a_run_of_combining_marks_is_cut_before_it_is_normalised():
    assert len(normalise("x" + "\u0301" * 500 + "\u0316" * 500 + "y", "NFC")) == 32


def test_removing_records_from_sealed_blocks_leaves_none_of_their_terms():
    async def terms_after_removals(store):
        handles = await store.add([record(n, f"shared own{n} own{n}") for n in range(200)])
        terms = []
        for doomed in ([], handles[1:], handles[:1]):
            await store.remove("aa", doomed)
            terms.append({row[0] for row in store.database._writer.execute("SELECT term FROM content_postings")})
        return terms

    before, one_left, none_left = run_on("graph", terms_after_removals)
    assert (len(before), one_left, none_left) == (1 + 3 * 64, {"share", "own0"}, set())
