"""Strategies that start from something good and damage it, since text drawn from nothing seldom gets far."""

from contextlib import suppress
from functools import reduce

from hypothesis import strategies as st

from ...contract.mutation import DROP, TIMES, Mutation, places

NUMBERS = [0, -1, 1, 2, 0.5, -0.0, 1e-320, 1e308, 2**31, 2**53, 2**63 - 1, 2**63, -(2**63) - 1, 10**12, 10**15, 10**400]
TEXTS = [
    *(
        "",
        " ",
        "\n",
        "\0",
        "\ud800",
        "\ufeff",
        "\u2028",
        "\x85",
        "*",
        ".",
        "..",
        "/",
        "\\",
        "%",
        "_",
        "'",
        '"',
        "~",
        "~x",
    ),
    *("ß", "İ", "ﷺ", "茶", "😀", "e\u0301", "²", "٣", "9" * 30, "NaN", "null", "{}", "[", "x" * 500, "x " * 300),
]
SHAPES = [True, False, [None], [[]], [{}], ["x", "x"], {"": {"": None}}]
_PIECES = [*TEXTS, *"0123456789-+:,;=\t\r{}]|TZe", "9" * 5000, "[" * 3000]


def _alike(value):
    """Values of the same type get past validation."""
    if isinstance(value, str):
        return TIMES if value[:2] == "20" else TEXTS
    return NUMBERS if type(value) in (int, float) else SHAPES


def mutations_of(document):
    return [
        Mutation(path, value)
        for path, node in places(document)
        if path
        for value in (*_alike(node), DROP, None, [], {}, 1, "x")
    ]


def mutated(document):
    """The JSON document with one or two values dropped or replaced."""

    def apply(node, mutation):
        # An earlier mutation may have taken the place away.
        with suppress(LookupError, TypeError, AttributeError):
            return mutation.applied_to(node)
        return node

    one = st.sampled_from(mutations_of(document))
    chosen = st.tuples(one) | st.tuples(one, one)
    return chosen.map(lambda mutations: reduce(apply, mutations, document))


def garbled(*samples):
    """One of the texts, with up to three stretches removed, replaced or added."""

    def apply(text, edit):
        place, length, piece = edit
        place %= len(text) + 1
        return text[:place] + piece + text[place + length :]

    edit = st.tuples(st.integers(0, 4095), st.integers(0, 4), st.sampled_from(_PIECES))
    return st.builds(reduce, st.just(apply), st.lists(edit, min_size=1, max_size=3), st.sampled_from(samples))


def as_saved(text):
    """A lone surrogate becomes bytes that are not UTF-8."""
    return text.encode(errors="surrogatepass")
