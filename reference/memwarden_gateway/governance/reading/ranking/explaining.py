"""Says in a sentence why a memory scored as it did."""

from collections.abc import Mapping


def explain(parts: Mapping[str, float], matched: int, asked: int) -> str:
    """`parts` is empty where the backend or the graph gave the score. It must quote nothing of any memory."""
    words = f"Matched {matched} of {asked} query terms."
    if not parts:
        return words
    shares = ", ".join([f"{name} {round(100 * share)}%" for name, share in parts.items()])
    return f"{words} Scored {round(100 * sum(parts.values()))}%: {shares}."
