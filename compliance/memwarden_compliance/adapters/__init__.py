"""The adapter contract as pytest tests. This is the only part of the package that needs pytest."""

import pytest

# pytest explains a failed `assert` only in modules that it was told about before their import.
pytest.register_assert_rewrite(*(f"{__name__}._{name}" for name in ("suite", "search_suite", "graph_suite", "driver")))

from ._graph_suite import GraphAdapterSuite  # noqa: E402
from ._suite import AdapterSuite  # noqa: E402

__all__ = ["AdapterSuite", "GraphAdapterSuite"]
