"""Makes mutants of a JSON document: a field dropped, added or replaced, at every place in it."""

from dataclasses import dataclass
from typing import Any

from hypothesis import strategies as st

from .samples import REPLIES, REQUESTS

DROP = object()

# Written out, not taken from the models, so that a word missing from a model is still tried.
WORDS = """
    user agent org task session custom shared_team chat tool document human system external
    profile preference episodic_event semantic_fact procedural_rule relationship checkpoint_pointer artifact_summary
    write search read update expire revoke delete purge export import sync raw summary masked metadata_only
    low medium high public internal confidential restricted asserted confirmed inferred derived imported observed
    chat_message tool_result document_excerpt external_record user_confirmation system_inference human_annotation
    assertion confirmation correction create dedupe upsert replace merge reinforce manual_review_required
    free_text fact_lookup preference_lookup relationship_lookup episodic_lookup semantic_lookup direct_lookup
    backend_local normalized comparable lexical semantic hybrid graph allow deny redact summarize
    ephemeral session_bound task_bound time_bound persistent active expired revoked deleted purged ok error ready
    stateless_http streamable_http core-memory governance interop lifecycle stateless stateful
    MGP_INVALID_OBJECT MGP_UNSUPPORTED_VERSION MGP_POLICY_DENIED MGP_SCOPE_VIOLATION MGP_MEMORY_NOT_FOUND
    MGP_TASK_NOT_FOUND MGP_CONFLICT_UNRESOLVED MGP_UNSUPPORTED_CAPABILITY MGP_BACKEND_ERROR
""".split()  # noqa: SIM905
TIMES = [
    *("2030-01-01T00:00:00Z", "2030-01-01T00:00:00.123456789+05:30", "2030-01-01t00:00:00z"),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0000-01-01T00:00:00Z", "2028-02-29T00:00:00-00:00"),
    *("2016-12-31T23:59:60Z", "2016-12-31T18:59:60-05:00", "2017-01-01T05:29:60+05:30"),
    *("2030-01-01T12:00:60Z", "2030-01-01T12:59:60Z"),
    *("2030-01-01", "2030-01-01T00:00:00", "2030-01-01 00:00:00Z", "2030-01-01T00:00Z", "2030-01-01T00:00:00+0100"),
    *("2030-02-29T00:00:00Z", "2030-13-01T00:00:00Z", "2030-01-01T24:00:00Z", "2030-01-01T00:00:00+24:00"),
    *("2030-01-01T00:00:00+01:60", "2030-01-01T00:00:00.Z", "2030-01-01T00:00:00Z\n", "２０３０-01-01T00:00:00Z"),
]
VERSIONS = ["0.1", "0.1.0", "v0.1.1", "V0.1.1", "10.20.30", "1", "0.1.1.1", "0.1.1-rc1", "0.1.1\n", "0.x", "٠.١"]
SHAPES = [
    *(None, True, False, 0, -1, 1, 2, 1001, 10**30, 0.0, 1.0, 1.5, -0.5, 1e30),
    *("", " ", "text", "1", "true", "茶", "x" * 600),
    *([], [""], ["text"], ["text", "text"], [1], [None], [[]], [{}], {}, {"unknown": 1}),
]


@dataclass(frozen=True)
class Mutation:
    path: tuple
    value: Any

    def applied_to(self, node, depth=0):
        """Copies only the containers on the path."""
        if depth == len(self.path):
            return self.value
        step, copy = self.path[depth], node.copy()
        if depth < len(self.path) - 1:
            copy[step] = self.applied_to(node[step], depth + 1)
        elif self.value is DROP:
            del copy[step]
        else:
            copy[step] = self.value
        return copy

    def __str__(self):
        place = ".".join(map(str, self.path)) or "body"
        return f"{place} dropped" if self.value is DROP else f"{place} = {self.value!r:.60}"


def places(node, path=()):
    yield path, node
    if isinstance(node, dict | list):
        for step, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from places(child, (*path, step))


# Each field of the protocol with a value that suits it, to be tried in the objects where it does not belong.
FIELDS = {
    "unknown": 1,
    **{
        path[-1]: node
        for path, node in places([*REPLIES.values(), *REQUESTS.values()])
        if path and isinstance(path[-1], str)
    },
}


def mutations_at(path, node):
    if path:
        yield Mutation(path, DROP)
    values = list(SHAPES)
    if isinstance(node, str):
        values += [*WORDS, *TIMES, *VERSIONS, node.upper()]
    elif isinstance(node, list):
        values += [node + node, node[0]] if node else []
    elif isinstance(node, dict):
        values.append([node])
        yield from (Mutation((*path, name), value) for name, value in FIELDS.items() if name not in node)
    yield from (Mutation(path, value) for value in values)


def mutants(document):
    """Every document that is one mutation away, each with its mutation."""
    for path, node in places(document):
        for mutation in mutations_at(path, node):
            yield mutation, mutation.applied_to(document)


@st.composite
def several_mutations_of(draw, documents):
    document = draw(st.sampled_from(documents))
    for _ in range(draw(st.integers(2, 5))):
        path, node = draw(st.sampled_from(list(places(document))[1:] or [((), document)]))
        choices = list(mutations_at(path, node))
        # Most replacements are invalid, and one invalid field hides the others, so drops are favoured.
        mutation = choices[0] if draw(st.integers(0, 2)) < 2 else draw(st.sampled_from(choices))
        document = mutation.applied_to(document)
    return document
