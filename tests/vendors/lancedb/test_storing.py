import shutil

import lancedb
import pytest

from memwarden import BackendError
from memwarden_adapters.interface import AdapterUnavailable
from memwarden_adapters.vendors.lancedb.tables import MOST_VERSIONS


def test_many_small_writes_are_merged_and_indexed(open_store, tmp_path):
    store = open_store()
    handles = [store.add(store.record())[0] for _ in range(3 * MOST_VERSIONS)]
    table = lancedb.connect(tmp_path / "lancedb").open_table(f"memwarden_{store.home}")
    (index,) = table.list_indices()
    assert len(table.list_versions()) <= MOST_VERSIONS
    assert len(list((tmp_path / "lancedb").glob("*/data/*"))) <= MOST_VERSIONS + 1
    assert table.index_stats(index.name).num_unindexed_rows <= MOST_VERSIONS
    store.check_search(handles, limit=100)


def test_adding_a_record_again_makes_no_twin(open_store):
    store = open_store()
    record = store.record()
    assert store.add(record) == store.add(record) == [stored.handle for stored in store.scan()]


def test_reading_makes_no_table(open_store, tmp_path):
    store = open_store()
    store.remove(["00"])
    assert (store.fetch(["00"]), store.scan(), store.found()) == ({}, [], [])
    assert not list(tmp_path.rglob("*.lance"))


@pytest.mark.parametrize("name", ["with space", "100%25", "a#b", "a?b=c", "花生"])
def test_any_folder_name_is_used_as_it_is_and_is_private(open_store, tmp_path, name):
    (tmp_path / name).mkdir(mode=0o755)
    store = open_store(location=tmp_path / name)
    store.check_search(store.add(store.record()))
    assert {path.name for path in tmp_path.iterdir()} == {name, "lancedb.used"}
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / name).iterdir()} == {0}


def test_a_lost_folder_is_an_error_and_not_an_empty_store(open_store, tmp_path):
    store = open_store()
    handles = store.add(store.record())
    shutil.rmtree(tmp_path / "lancedb")
    for call in (store.adapter.check, store.adapter.scrub, lambda: store.adapter.remove(store.home, handles)):
        with pytest.raises(BackendError) as raised:
            store.run(call())
        assert raised.value.details == {"reason": "folder_missing", "retryable": True}
    with pytest.raises(AdapterUnavailable, match="--lancedb-dir"):
        open_store()


def test_a_later_format_is_refused(open_store, tmp_path):
    open_store()
    (tmp_path / "lancedb" / "memwarden.format").write_text("lancedb 2\n")
    with pytest.raises(AdapterUnavailable, match="later Memwarden"):
        open_store()


@pytest.mark.parametrize(
    ("options", "named"),
    [({"search": "vector"}, "--embedding-model"), ({"search": "fuzzy"}, "search"), ({"url": "x"}, "url")],
)
def test_a_bad_option_is_named(open_store, options, named):
    with pytest.raises(AdapterUnavailable, match=named):
        open_store(**options)
