import itertools
from datetime import UTC, datetime, timedelta

_chats = itertools.count()


def chat(agent, *turns, day="2024-01-10", **fields):
    start, source = datetime.fromisoformat(day).replace(tzinfo=UTC), {"kind": "chat", "ref": f"chat-{next(_chats)}"}
    times = [(start + timedelta(minutes=place)).isoformat() for place in range(len(turns))]
    fields = {"type": "episodic_event", "source": source, **fields}
    memories = [agent.memory(turn, created_at=time, **fields) for turn, time in zip(turns, times, strict=True)]
    # Backwards, since it is their times that order turns.
    return agent.write_many(memories[::-1])[::-1]


def facts(agent, *statements, **fields):
    agent.write_many([agent.memory(statement, **fields) for statement in statements])
