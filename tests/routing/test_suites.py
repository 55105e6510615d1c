"""The adapter suite on routers over three, flat and nested."""

from dataclasses import replace

import pytest

from memwarden_adapters import AdapterContext
from memwarden_adapters.interface import Labels
from memwarden_adapters.memory import MemoryAdapter
from memwarden_adapters.routing.adapter import RouterAdapter
from memwarden_adapters.routing.handles import Key, join, split
from memwarden_adapters.routing.routes import Route
from memwarden_adapters.sql.own_file import SqliteFileAdapter
from memwarden_compliance.adapters import AdapterSuite
from memwarden_compliance.adapters._suite import StorageTests

from ..support.searching import SearchingAdapter


class Spreading(RouterAdapter):
    """The suite's records have no labels, so their keys choose among three tenants."""

    async def add(self, records):
        return await super().add([replace(r, _labels=Labels("abc"[int(r.key, 16) % 3], "", "", None)) for r in records])


class TestMirrored(AdapterSuite):
    @pytest.fixture(params=["flat", "nested"])
    def adapter(self, request):
        a, b, c = (SearchingAdapter() for _ in range(3))
        if request.param == "flat":
            return RouterAdapter({"a": a, "b": b, "c": c}, [Route(to="a", mirrors=["b", "c"])])
        inner = RouterAdapter({"b": b, "c": c}, [Route(to="b", mirrors=["c"])], fusion="max")
        return RouterAdapter({"a": a, "inner": inner}, [Route(to="a", mirrors=["inner"])], fusion="weighted")


class TestSpread(StorageTests):
    @pytest.fixture(params=["searching", "storing"])
    def adapter(self, request, tmp_path):
        if request.param == "searching":
            a, b, c = (SearchingAdapter() for _ in range(3))
        else:
            a, b, c = SqliteFileAdapter.open(AdapterContext(data_dir=tmp_path)), MemoryAdapter(), MemoryAdapter()
        inner = RouterAdapter({"b": b, "c": c}, [Route(tenant=["b"], to="b"), Route(to="c", mirrors=["b"])])
        return Spreading({"a": a, "inner": inner}, [Route(tenant=["a"], to="a"), Route(to="inner")])


@pytest.mark.parametrize("own", ["plain", "a|b=c", "?x", "%7C", "100%25", "花生 ="])
def test_a_members_handle_may_be_any_text(own):
    copies = {"a": own, "b": Key("0f")}
    assert split(join(copies)) == copies


def test_the_stored_form_of_a_handle():
    assert join({"local": "0|1", "cloud": Key("ab")}) == "r1|cloud=?ab|local=0%7C1"
