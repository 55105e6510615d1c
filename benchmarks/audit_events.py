"""A long audit log, and queries that find as many events in it whatever its length."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from memwarden.protocol import AccessDecision, Action, Json, PolicyContext, Subject
from memwarden_gateway.assembly import open_gateway
from memwarden_gateway.clock import SECOND, format_time, parse_time
from memwarden_gateway.ledger.audit.events import Event
from memwarden_gateway.ledger.commits import Change
from memwarden_gateway.policy.hook import denial
from memwarden_gateway.settings import Settings

from . import servers

SHORTEST = 1000

_PAGE = 50
_RARE = 10
_SUBJECTS = 20
_AGENTS = 5
_EVENTS_PER_MEMORY = 10
_EVENTS_PER_CORRELATION = 5
_BATCH = 10_000
_START = parse_time("2024-01-01T00:00:00Z")
_ACTIONS: tuple[Action, ...] = ("read", "search", "write")
_ALLOWED = AccessDecision(decision="allow", reason_code="allowed", applied_rules=["use-memory"], return_mode="raw")


class Query(NamedTuple):
    path: str
    payload: Json
    events: int


def queries(count: int) -> dict[str, Query]:
    middle, subject = count // 2, {"kind": "user", "id": "user-0"}
    minute = {"since": format_time(_time_of(middle)), "until": format_time(_time_of(middle + 60))}
    memory, correlation = middle // _EVENTS_PER_MEMORY, middle // _EVENTS_PER_CORRELATION
    return {
        "No filter": Query("audit/query", {}, _PAGE),
        "A request": Query("audit/query", {"request_id": f"request-{middle}"}, 1),
        "A correlation id": Query("audit/query", {"correlation_id": f"flow-{correlation}"}, _EVENTS_PER_CORRELATION),
        "A memory": Query("audit/query", {"target_memory_id": f"memory-{memory}"}, _EVENTS_PER_MEMORY),
        "An agent": Query("audit/query", {"actor_id": "agent-0"}, _PAGE),
        "An action": Query("audit/query", {"action": "write"}, _PAGE),
        "An agent's rare action": Query("audit/query", {"actor_id": "agent-0", "action": "delete"}, _RARE),
        "A subject's newest": Query("ext/audit/tail", {"subject": subject}, _PAGE),
        "Denials": Query("ext/audit/tail", {"decision": "deny"}, _RARE),
        "A subject's denials": Query("ext/audit/tail", {"subject": subject, "decision": "deny"}, _RARE),
        "One minute": Query("ext/audit/tail", minute, _PAGE),
    }


def write_log(folder: Path, count: int, postgres_dsn: str | None = None) -> None:
    """The gateway's own ledger chains and indexes the events. Only the requests that would cause them are left out."""
    adapter = "postgres" if postgres_dsn else "sqlite"
    settings = Settings(data_dir=servers.data_dir(folder), adapter=adapter, postgres_dsn=postgres_dsn)
    rare = {place * count // _RARE for place in range(_RARE)}

    async def write() -> None:
        async with open_gateway(settings) as gateway:
            for first in range(0, count, _BATCH):
                events = [_event(number, number in rare) for number in range(first, min(first + _BATCH, count))]
                await gateway.services.ledger.commit(Change("default", events=events))

    asyncio.run(write())


def _time_of(number: int) -> int:
    return _START + number * SECOND


def _event(number: int, is_rare: bool) -> Event:
    """A rare one is a denied deletion, by the first agent for the first subject."""
    action: Action = "delete" if is_rare else _ACTIONS[number % len(_ACTIONS)]
    turn = 0 if is_rare else number
    context = PolicyContext(
        actor_agent=f"agent-{turn % _AGENTS}",
        acting_for_subject=Subject(kind="user", id=f"user-{turn % _SUBJECTS}"),
        requested_action=action,
        correlation_id=f"flow-{number // _EVENTS_PER_CORRELATION}",
    )
    return Event(
        recorded_at=_time_of(number),
        operation="get" if action == "read" else action,
        action=action,
        role="agent",
        credential="none",
        policy_version="default",
        backend="sqlite",
        request_id=f"request-{number}",
        context=context,
        target=f"memory-{number // _EVENTS_PER_MEMORY}",
        decision=denial("not_found", []) if is_rare else _ALLOWED,
    )
