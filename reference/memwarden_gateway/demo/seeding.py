"""Plays a few weeks of an imaginary airship line through the governed operations."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterator
from random import Random

from ..assembly import open_gateway
from ..governance.core.identity import DEFAULT_TENANT
from ..settings import Settings
from .everyday import LIGHTHOUSE, PASSENGERS, TOPICS
from .stage import Actor, PastClock
from .stories import STORIES, Crew

OTHER_TENANT = "lighthouse"

_DAYS = 21
_CHOICE = re.compile(r"\{(.*?)\}")
_QUESTIONS = ("tea at breakfast", "which cabin", "next flight", "pet dragon", "unpaid invoice", "comet", "luggage")
# On this day an agent keeps asking for what is not its passenger's.
_DAY_OF_PRYING = 5
_TWO_DAYS_SECONDS = 2 * 86_400


async def seed(settings: Settings) -> None:
    clock, chance = PastClock(), Random(7)
    clock.go_back(max(STORIES) + 1)
    async with open_gateway(settings, clock=clock) as gateway:
        admin = Actor(gateway, DEFAULT_TENANT)
        crew = {name: await admin.hire(name) for name in dict.fromkeys(topic.agent for topic in TOPICS)}
        crew |= {role: await admin.hire(f"duty-{role}", role) for role in ("reviewer", "auditor")}
        retired = await admin.hire("old-ticket-machine")
        await admin.call("ext/keys/revoke", key_id=retired.identity.key_id, reason="Replaced by the purser")

        remarks = defaultdict(list)
        for remark in _remarks(chance):
            remarks[chance.randrange(_DAYS)].append(remark)
        for day in sorted({*STORIES, *range(_DAYS)}, reverse=True):
            clock.go_back(day + 0.01)
            if story := STORIES.get(day):
                await story(crew)
            # Requests that arrive together share a commit.
            await asyncio.gather(*(_note(crew, chance, *remark) for remark in remarks[day]))
            if day < _DAYS:
                await _ask_around(crew, chance, day)

        keeper = await Actor(gateway, OTHER_TENANT).hire("keeper")
        for person, statements in LIGHTHOUSE.items():
            for number, statement in enumerate(statements, 1):
                await keeper.serving(person).write(f"{person}-{number}", statement)


def _remarks(chance: Random) -> Iterator[tuple[str, str, str, str, str]]:
    """Each one's agent, person, id, type and statement."""
    for person in PASSENGERS:
        sentences = ((t.agent, kind, each) for t in TOPICS for kind, some in t.sentences.items() for each in some)
        for number, (agent, kind, sentence) in enumerate(sentences, 1):
            if chance.random() < 0.85:
                words = _CHOICE.sub(lambda choice: chance.choice(choice[1].split("|")), sentence)
                yield agent, person, f"{person}-{number}", kind, f"{person.title()} {words}"


async def _note(crew: Crew, chance: Random, agent: str, person: str, memory_id: str, kind: str, statement: str) -> None:
    sensitivity = chance.choices(["public", "internal", "confidential"], [22, 75, 3])[0]
    lapsing = {"ttl_seconds": _TWO_DAYS_SECONDS} if kind == "episodic_event" and chance.random() < 0.2 else {}
    fields = {"type": kind, "sensitivity": sensitivity, "confidence": chance.randrange(60, 100) / 100, **lapsing}
    await crew[agent].serving(person).write(memory_id, statement, None, **fields)


async def _ask_around(crew: Crew, chance: Random, day: int) -> None:
    concierge, prying = crew["concierge"], crew["porter"].serving("barnaby")
    searches = [
        concierge.serving(chance.choice(PASSENGERS)).call("search", query=chance.choice(_QUESTIONS), limit=2)
        for _ in range(chance.randrange(3, 16))
    ]
    denials = 14 if day == _DAY_OF_PRYING else chance.choice([0, 0, 1, 2, 3])
    await asyncio.gather(*searches, *(prying.attempt("get", memory_id="marigold-crown") for _ in range(denials)))
    if day % 6 == 0:
        await concierge.serving("juniper").call("get", memory_id="juniper-cabin")
        await crew["auditor"].attempt("search", query="dragon")
