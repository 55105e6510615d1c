"""What an adapter must also do if it says that it has a graph."""

from typing import Any

from memwarden_adapters import Anchor

from ._driver import Driver
from ._suite import AdapterSuite


def _linked(store: Driver, anchors: list[Anchor], query: str = "walrus", **fields: Any) -> list[list[str]]:
    store.settle()
    hits = store.run(store.adapter.linked(anchors, store.request(query, **fields)))
    return [[hit.handle for hit in hits.get(anchor, ())] for anchor in anchors]


class GraphTests:
    def test_each_anchor_finds_the_records_with_one_of_its_nodes(self, store: Driver) -> None:
        assert store.adapter.describe().has_graph
        nodes = [("a",), ("b", "it's 花生"), ("A",), ("ab",), ()]
        handles = store.add(*(store.record(nodes=own) for own in nodes))
        anchors = [Anchor(nodes=("a", "b", "it's 花生")), Anchor(nodes=("it's 花生",)), Anchor(nodes=("none",))]
        assert [sorted(found) for found in _linked(store, anchors)] == [sorted(handles[:2]), [handles[1]], []]

    def test_a_name_finds_the_records_that_hold_all_its_words(self, store: Driver) -> None:
        handles = store.add(store.record("the mill by the river"), store.record("a mill"), store.record("a river"))
        assert _linked(store, [Anchor(nodes=("none",), name="River Mill")]) == [handles[:1]]

    def test_linked_records_come_by_match_and_then_newest_first(self, store: Driver) -> None:
        (match,), (older,), (newer,) = (
            store.add(store.record(text, nodes=("a",))) for text in ("walrus", "tea", "tea")
        )
        assert _linked(store, [Anchor(nodes=("a",))]) == [[match, newer, older]]
        assert _linked(store, [Anchor(nodes=("a",))], limit=2) == [[match, newer]]

    def test_links_stay_in_their_partition_and_go_with_their_record(self, store: Driver) -> None:
        gone, kept = store.add(store.record(nodes=("a",)), store.record(nodes=("a",)))
        store.add(store.record(nodes=("a",), partition=store.other))
        store.remove([gone])
        assert _linked(store, [Anchor(nodes=("a",))]) == [[kept]]


class GraphAdapterSuite(AdapterSuite, GraphTests):
    """`AdapterSuite`, and the tests of `linked`."""
