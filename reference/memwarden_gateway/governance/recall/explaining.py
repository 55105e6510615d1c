"""Says in a sentence why a memory scored as it did."""

from collections.abc import Mapping


def explain(parts: Mapping[str, float], matched: int, asked: int) -> str:
    """`parts` is empty where the backend gave the score. It must quote nothing of any memory."""
    return f"Matched {matched} of {asked} query terms."
