"""`memwarden remember`, `recall` and `forget`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .connection import Connection, connected
from .options import DEFAULT_AGENT, DEFAULT_SUBJECT, Agent, Reason, SubjectId
from .output import print_json, print_table, say

if TYPE_CHECKING:
    from memwarden import MGPClient
    from memwarden.protocol import SearchResult

_OUTCOMES = {"created": "Remembered", "deduped": "Already known as"}


@connected()
def remember(
    connection: Connection,
    statement: Annotated[str, typer.Argument(help="What to remember.")],
    subject: SubjectId = DEFAULT_SUBJECT,
    key: Annotated[str | None, typer.Option(help="A later statement under the same key supersedes this one.")] = None,
    type: Annotated[str, typer.Option(help="An MGP memory type, such as preference.")] = "semantic_fact",
    scope: Annotated[str, typer.Option(help="org and shared_team are readable across the tenant.")] = "user",
    sensitivity: Annotated[str | None, typer.Option(help="public, internal, confidential or restricted.")] = None,
    ttl: Annotated[int | None, typer.Option(min=0, help="Seconds until it expires.")] = None,
    agent: Agent = DEFAULT_AGENT,
) -> None:
    """Store a statement."""
    # The gateway judges the labels, and its message lists the allowed values.
    labels: dict[str, Any] = {
        "type": type.lower(),
        "scope": scope.lower(),
        "sensitivity": sensitivity and sensitivity.lower(),
    }
    written = connection.run(
        lambda client: client.bind(agent=agent, subject=subject, tenant=connection.tenant).remember(
            statement, key=key, ttl_seconds=ttl, **labels
        )
    )
    if connection.as_json:
        print_json(written.to_wire())
    else:
        say(f"{_OUTCOMES.get(written.resolution, written.resolution.capitalize())} {written.memory_id}")


@connected()
def recall(
    connection: Connection,
    query: Annotated[str, typer.Argument(help="What to look for.")],
    subject: SubjectId = DEFAULT_SUBJECT,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="The most results to show.")] = 10,
    turns: Annotated[
        int, typer.Option(min=0, max=10, help="Show this many turns of conversation before and after each episode.")
    ] = 0,
    explain: Annotated[bool, typer.Option("--explain", help="Say why each result has its score.")] = False,
    agent: Agent = DEFAULT_AGENT,
) -> None:
    """Search a subject's memories, and those shared across the tenant."""

    def search(client: "MGPClient") -> "Sequence[SearchResult]":
        memories = client.bind(agent=agent, subject=subject, tenant=connection.tenant)
        if turns:
            return memories.recall_with_turns(query, limit=limit, turns_before=turns, turns_after=turns)
        # Any MGP gateway answers this one.
        return memories.recall(query, limit=limit)

    results = connection.run(search)
    if connection.as_json:
        print_json([result.to_wire() for result in results])
    elif results:
        rows = [row for result in results for row in _rows(result, explain)]
        print_table(("Id", "Score", "Memory"), rows, whole=("Id", "Score"))
    else:
        say(f"Nothing found for the subject {subject!r}.")


def _rows(result: "SearchResult", explain: bool) -> Iterator[tuple[str, str, str]]:
    def number(score: float) -> str:
        return f"{score:.0%}" if result.score_kind == "normalized" else f"{score:.2f}"

    yield from ((turn.memory_id, "before", turn.consumable_text) for turn in getattr(result, "before", ()))
    yield result.memory_id, number(result.score), result.consumable_text
    if explain:
        yield "", "why", result.explanation or ""
    yield from ((turn.memory_id, "after", turn.consumable_text) for turn in getattr(result, "after", ()))


@connected()
def forget(
    connection: Connection,
    memory_id: Annotated[str, typer.Argument(help="The id that remember or recall printed.")],
    subject: SubjectId = DEFAULT_SUBJECT,
    reason: Reason = None,
    agent: Agent = DEFAULT_AGENT,
) -> None:
    """Purge a memory, its earlier versions and whatever was derived from it. This cannot be undone."""
    connection.run(
        lambda client: client.bind(agent=agent, subject=subject, tenant=connection.tenant).forget(
            memory_id, reason=reason
        )
    )
    if connection.as_json:
        print_json({"memory_id": memory_id, "state": "purged"})
    else:
        say(f"Purged {memory_id}")
