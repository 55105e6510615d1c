"""`memwarden remember`, `recall` and `forget`."""

from typing import Annotated, Any

import typer

from .connection import (
    DEFAULT_AGENT,
    DEFAULT_SUBJECT,
    Agent,
    ApiKey,
    AsJson,
    Connection,
    DataDir,
    SubjectId,
    Tenant,
    Url,
)
from .output import print_json, print_table, say

_OUTCOMES = {"created": "Remembered", "deduped": "Already known as"}


def remember(
    statement: Annotated[str, typer.Argument(help="What to remember.")],
    subject: SubjectId = DEFAULT_SUBJECT,
    key: Annotated[str | None, typer.Option(help="A later statement under the same key supersedes this one.")] = None,
    type: Annotated[str, typer.Option(help="An MGP memory type, such as preference.")] = "semantic_fact",
    scope: Annotated[str, typer.Option(help="org and shared_team are readable across the tenant.")] = "user",
    sensitivity: Annotated[str | None, typer.Option(help="public, internal, confidential or restricted.")] = None,
    ttl: Annotated[int | None, typer.Option(min=0, help="Seconds until it expires.")] = None,
    tenant: Tenant = None,
    agent: Agent = DEFAULT_AGENT,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Store a statement."""
    # The gateway judges the labels, and its message lists the allowed values.
    labels: dict[str, Any] = {
        "type": type.lower(),
        "scope": scope.lower(),
        "sensitivity": sensitivity and sensitivity.lower(),
    }
    written = Connection(url, api_key, data_dir, tenant, as_json).run(
        lambda client: client.bind(agent=agent, subject=subject, tenant=tenant).remember(
            statement, key=key, ttl_seconds=ttl, **labels
        )
    )
    if as_json:
        print_json(written.to_wire())
    else:
        say(f"{_OUTCOMES.get(written.resolution, written.resolution.capitalize())} {written.memory_id}")


def recall(
    query: Annotated[str, typer.Argument(help="What to look for.")],
    subject: SubjectId = DEFAULT_SUBJECT,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="The most results to show.")] = 10,
    tenant: Tenant = None,
    agent: Agent = DEFAULT_AGENT,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Search a subject's memories, and those shared across the tenant."""
    results = Connection(url, api_key, data_dir, tenant, as_json).run(
        lambda client: client.bind(agent=agent, subject=subject, tenant=tenant).recall(query, limit=limit)
    )
    if as_json:
        print_json([result.to_wire() for result in results])
    elif results:
        rows = [(result.memory_id, f"{result.score:.2f}", result.consumable_text) for result in results]
        print_table(("Id", "Score", "Memory"), rows, whole=("Id", "Score"))
    else:
        say(f"Nothing found for the subject {subject!r}.")


def forget(
    memory_id: Annotated[str, typer.Argument(help="The id that remember or recall printed.")],
    subject: SubjectId = DEFAULT_SUBJECT,
    reason: Annotated[str | None, typer.Option(help="Kept in the audit log.")] = None,
    tenant: Tenant = None,
    agent: Agent = DEFAULT_AGENT,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Purge a memory, its earlier versions and whatever was derived from it. This cannot be undone."""
    Connection(url, api_key, data_dir, tenant, as_json).run(
        lambda client: client.bind(agent=agent, subject=subject, tenant=tenant).forget(memory_id, reason=reason)
    )
    if as_json:
        print_json({"memory_id": memory_id, "state": "purged"})
    else:
        say(f"Purged {memory_id}")
