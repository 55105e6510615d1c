"""After an erasure no file of a running gateway holds the person."""

import random
import subprocess

import pytest

from memwarden_adapters.text.analysis import analyse
from memwarden_gateway.ledger.verifying.verification import verify_store

from ..support.servers import eventually
from .helpers import PERSON, erase, reaches


def is_verified(gateway):
    return [report.problem for report in verify_store(gateway.data_dir)] == [None]


@pytest.mark.parametrize("kind", ["sqlite", "file", "graph"])
def test_neither_text_nor_terms_nor_the_id_are_left_in_a_file_or_the_log(start_process, kind):
    gateway = start_process("--adapter", kind)
    her, bo, text = gateway.agent(PERSON), gateway.agent("bo"), "Zymurgically Quaffingly"
    terms = list(analyse(text).counts)
    assert len(terms) == 2
    assert not any(term in text for term in terms)
    # Enough to seal a block of the graph's index, in a partition of her own and in one that stays.
    for scope in ("user", "org"):
        her.load([her.memory(f"{text} {n}", scope=scope, memory_id=f"{PERSON}-{scope}-{n}") for n in range(50)])
        bo.load([bo.memory(f"Bo's {n}", scope=scope) for n in range(20)])
        her.load([her.memory(f"{text} more {n}", scope=scope) for n in range(20)])
    her.patch(f"{PERSON}-user-0", content={"statement": "changed"})
    assert bo.found(text)
    traces = [text, *terms, PERSON]
    # Only the graph stores terms.
    assert [bool(gateway.files_holding(trace)) for trace in traces] == [True, *[kind == "graph"] * 2, True]

    result = erase(gateway.admin(PERSON)).data
    eventually(lambda: not any(map(gateway.files_holding, traces)), seconds=2)
    assert reaches(result) == {"ledger": "bytes_gone", kind: "bytes_gone"}
    assert not any(trace in "".join([*gateway.log, *map(str, gateway.data_dir.rglob("*"))]) for trace in traces)
    assert (gateway.process.poll(), len(bo.found("Bo", limit=100)), is_verified(gateway)) == (None, 40, True)


# SQLite leaves residue only once it has to rearrange many pages. A folder's records share nothing.
@pytest.mark.parametrize(("kind", "size"), [("sqlite", 20_000), ("graph", 20_000), ("file", 2000)])
def test_none_of_thousands_of_markers_is_left(start_process, kind, size):
    gateway, chance = start_process("--adapter", kind), random.Random(7)
    admin, her, bo = gateway.admin(), gateway.agent(PERSON), gateway.agent("bo")
    # Doomed and kept memories alternate in one partition, so that they share pages and index blocks.
    words = [f"{'doomed' if n % 10 < 3 else 'kept'}{chance.getrandbits(48):015}" for n in range(size)]
    memories = [(her if word.startswith("doomed") else bo).memory(word, scope="org") for word in words]
    for start in range(0, size, 1000):
        assert admin.load(memories[start : start + 1000]).status == 200
    doomed = {word for word in words if word.startswith("doomed")}
    assert all(list(analyse(word).counts) == [word] for word in doomed)

    def markers_found():
        found = subprocess.run(["grep", "-rhaoE", "doomed[0-9]{15}", gateway.data_dir], capture_output=True, text=True)
        return set(found.stdout.split())

    assert markers_found() >= doomed
    assert erase(admin).data["counts"]["memories"] == len(doomed)
    eventually(lambda: not (gateway.files_holding("doomed") or gateway.files_holding(PERSON)), seconds=2)
    assert (bo.found(words[3]), is_verified(gateway)) == ([words[3]], True)
