"""Marks that say which adapters a test needs. Unmarked, a test that takes `adapter` or `gateway` runs on all five.

`pytest --every-adapter` ignores them.
"""

import pytest

ADAPTERS = ["memory", "sqlite", "file", "graph", "postgres"]

# For rules that are settled before any store is asked.
any_adapter = pytest.mark.adapters("sqlite")
# For rules that rest on the ledger's SQL, and ask nothing of an adapter that other tests do not.
each_ledger = pytest.mark.adapters("sqlite", "postgres")
# Overrides a module's mark.
every_adapter = pytest.mark.adapters(*ADAPTERS)


def is_wanted(item):
    mark, parameters = item.get_closest_marker("adapters"), getattr(getattr(item, "callspec", None), "params", {})
    names_its_own = any("adapter" in own.args[0] for own in item.iter_markers("parametrize"))
    return mark is None or names_its_own or "adapter" not in parameters or parameters["adapter"] in mark.args
