"""A vector is content: it comes and goes in the same commit as its version."""

import subprocess
import sys

import pytest

from ..support.agents import user
from ..support.servers import eventually
from .helpers import indexed

FIND_BYTES = """
import pathlib, sys
print(sum(bytes.fromhex(sys.argv[1]) in pathlib.Path(name).read_bytes() for name in sys.argv[2:]))
"""


def files_holding(gateway, data):
    # Another process reads, since closing a file here would drop this process's SQLite locks on it.
    return int(subprocess.check_output([sys.executable, "-c", FIND_BYTES, data.hex(), *gateway.data_dir.glob("*.db*")]))


def erase(gateway, name):
    return gateway.admin().call("ext/subject/erase", subject=user(name), reason="asked").data


def test_vectors_follow_each_change_at_once(start_remote, adapter, no_indexer):
    gateway = start_remote(adapter=adapter)
    ana, bo = gateway.agent(), gateway.agent("bo")
    kept, elsewhere = ana.write("tea").id, gateway.agent(tenant="other")
    assert ana.found("chai") == ["tea"]
    ana.patch(kept, content={"statement": "coffee"})
    assert (ana.found("chai"), ana.found("espresso")) == ([], ["coffee"])
    elsewhere.write("car", memory_id=kept)
    elsewhere.end("purge", kept)
    for ending in ("revoke", "delete", "purge"):
        ended = ana.write("car").id
        assert ana.found("automobile") == ["car"]
        ana.end(ending, ended)
        assert (indexed(gateway), ana.found("automobile")) == ({kept}, [])
    bo.write("car")
    erase(gateway, "bo")
    assert (indexed(gateway), ana.found("espresso")) == ({kept}, ["coffee"])


def test_a_restored_memory_is_found_again(start_remote, no_indexer):
    gateway = start_remote(adapter="memory")
    ana = gateway.agent()
    ana.end("revoke", revoked := ana.write("tea").id)
    assert gateway.admin().call("ext/reinstate", memory_id=revoked).status == 200
    assert ana.found("chai") == ["tea"]


@pytest.mark.parametrize("ending", ["purge", "erase"])
def test_a_gateway_with_no_model_clears_a_vector_from_the_files(start_remote, start_gateway, ending):
    first = start_remote()
    doomed, kept = first.agent().write("tea").id, first.agent("bo").write("coffee").id
    ((vector,),) = first.sql("SELECT vector FROM vectors WHERE memory_id = ?", doomed)
    first.stop()
    first.is_tampered = True
    gateway = start_gateway(first.data_dir)
    assert files_holding(gateway, vector[:64])
    erase(gateway, "ana") if ending == "erase" else gateway.agent().end("purge", doomed)
    assert indexed(gateway) == {kept}
    eventually(lambda: gateway.sql("SELECT * FROM meta WHERE name = 'scrub_owed'") == [])
    assert not files_holding(gateway, vector[:64])


def test_the_cached_vectors_stay_in_step_through_many_changes(start_remote, no_indexer):
    ana = start_remote(adapter="memory").agent()
    ids = ana.write_many([ana.memory(f"word{number}") for number in range(8)])
    for number, memory_id in enumerate(ids * 2):
        ana.patch(memory_id, content={"statement": f"tea word{number}"})
        assert ana.found("chai", limit=20).count(f"tea word{number}") == 1
        assert len(ana.found("chai", limit=20)) == min(number + 1, 8)
