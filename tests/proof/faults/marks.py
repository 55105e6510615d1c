import pytest


def soak(*values):
    """A case that only `make soak` runs."""
    return pytest.param(*values, marks=pytest.mark.soak)
