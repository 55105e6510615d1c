"""Files each record under its nodes, and looks records up by them. What a node means is the gateway's business."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import bindparam, delete, insert, select

from ..interface import Anchor, Hit, Record, SearchRequest
from ..sql.session import Session, Statement, among
from ..text.analysis import analyse, parse_query
from ..text.ranking import rank
from .corpus import SqlCorpus
from .tables import nodes, records

# The gateway checks each hit against the whole name, so a few of its terms are enough to narrow the field.
_MOST_TERMS = 8

_ADD = Statement(insert(nodes))
# Given the bare column, SQLite would rather read the partition's every node than use the index of keys.
_REMOVE = Statement(delete(nodes).where(among(nodes.c.key, "keys"), nodes.c.partition + "" == bindparam("partition")))
_NUMBER = select(records.c.id).where(records.c.partition == nodes.c.partition, records.c.key == nodes.c.key)
_FILED = Statement(
    select(nodes.c.node, nodes.c.key, _NUMBER.scalar_subquery()).where(
        among(nodes.c.partition, "names"), among(nodes.c.node, "nodes")
    )
)
_IDENTITIES = Statement(select(records.c.id, records.c.key, records.c.memory_id).where(among(records.c.id, "numbers")))


def add(session: Session, added: Sequence[Record]) -> None:
    session.run_many(_ADD, sorted((record.partition, node, record.key) for record in added for node in record.nodes))


def remove(session: Session, partition: str, keys: Sequence[str]) -> None:
    session.run(_REMOVE, partition=partition, keys=session.listed(keys))


def linked(session: Session, anchors: Sequence[Anchor], request: SearchRequest) -> dict[Anchor, list[Hit]]:
    wanted = session.listed({node for anchor in anchors for node in anchor.nodes})
    filed: dict[str, list[int]] = defaultdict(list)
    for node, key, number in session.all(_FILED, names=session.listed(request.partitions), nodes=wanted):
        if key not in request.hidden:
            filed[node].append(number)
    corpus = SqlCorpus(session, request)
    scores = dict(rank(corpus, parse_query(request.query), corpus.size))
    best: dict[Anchor, list[int]] = {}
    for anchor in anchors:
        if found := _holding(corpus, anchor.name).union(*(filed.get(node, ()) for node in anchor.nodes)):
            best[anchor] = heapq.nlargest(request.limit, found, key=lambda number: (scores.get(number, 0.0), number))
    hits = {
        number: Hit(handle=key, memory_id=memory_id, score=scores.get(number, 0.0))
        for number, key, memory_id in session.all(_IDENTITIES, numbers=session.listed(set().union(*best.values())))
    }
    return {anchor: [hits[number] for number in numbers] for anchor, numbers in best.items()}


def _holding(corpus: SqlCorpus, name: str) -> set[int]:
    terms = list(analyse(name).counts)[:_MOST_TERMS] if name else []
    holders = [{posting[0] for posting in corpus.postings(term)} for term in terms]
    return set.intersection(*holders) if holders else set()
