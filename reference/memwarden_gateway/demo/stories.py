"""The memories that are there to show something: versions, lineage, endings, reviews, and what needs tidying."""

from collections.abc import Awaitable, Callable, Mapping
from typing import TypeAlias

from .stage import Actor

Crew: TypeAlias = Mapping[str, Actor]

_BOARDING = {
    "name": "Boarding a dragon",
    "initial": "at_gate",
    "states": ["at_gate", "permit_checked", "fireproofed", "aboard", "turned_away"],
    "transitions": [
        {"trigger": "check_permit", "source": "at_gate", "dest": "permit_checked"},
        {"trigger": "fit_muzzle", "source": "permit_checked", "dest": "fireproofed"},
        {"trigger": "board", "source": "fireproofed", "dest": "aboard"},
        {"trigger": "sneeze", "source": "fireproofed", "dest": "permit_checked"},
        {"trigger": "refuse", "source": "at_gate", "dest": "turned_away"},
    ],
}
_RELATIONSHIPS = (
    ("juniper", "shares a cabin with", "Pip"),
    ("pip", "walks the dragon of", "Marigold"),
    ("marigold", "conducts the orchestra with", "Otto"),
    ("otto", "lends a telescope to", "Juniper"),
    ("wren", "takes tea with", "Fennel"),
    ("fennel", "pays the invoice of", "Barnaby"),
    ("clementine", "dances the waltz with", "Wren"),
)


async def _long_ago(crew: Crew) -> None:
    await crew["porter"].serving("otto").write("otto-skis", "Otto stores a pair of cloud skis in the attic")
    await crew["galley"].serving("wren").write("wren-turnips", "Wren is eating only turnips this month")
    await crew["navigator"].serving("pip").write("pip-regatta", "Pip hopes to see the Cloudhaven regatta")


async def _facts(crew: Crew) -> None:
    concierge = crew["concierge"]
    juniper = concierge.serving("juniper")
    await juniper.write("juniper-cabin", "Juniper's usual cabin is number 4, on the lower deck", confidence=0.7)
    port = {"fact_key": "home_port", "fact_value": "Upper Drizzle"}
    await juniper.write("juniper-old-port", "Juniper starts every flight from Upper Drizzle", port)
    await concierge.write(
        "boarding-a-dragon",
        "Boarding a dragon: check the pet permit, fit the fireproof muzzle, then lead it to the kennel",
        {"fsm": _BOARDING},
        type="procedural_rule",
        scope="org",
        subject={"kind": "org", "id": "thistledown-airships"},
        sensitivity="public",
    )
    for person, relation, other in _RELATIONSHIPS:
        ends = {"subject_entity": person.title(), "relation": relation, "object_entity": other}
        statement = f"{person.title()} {relation} {other}"
        await concierge.serving(person).write(f"{person}-and-{other.lower()}", statement, ends, type="relationship")
    for person, sensitivity, topic, statement in (
        ("juniper", "confidential", "allergy", "Juniper is allergic to moonflower pollen"),
        ("pip", "confidential", "heights", "Pip is secretly afraid of heights"),
        ("otto", "confidential", "debt", "Otto owes the purser four hundred acorns"),
        ("wren", "confidential", "surprise", "Wren is planning a surprise party for Clementine"),
        ("fennel", "confidential", "sleep", "Fennel sleepwalks along the promenade deck"),
        ("marigold", "restricted", "crown", "Marigold is the Queen of Upper Drizzle, travelling in disguise"),
        ("barnaby", "restricted", "moon", "Barnaby turns into a heron at the full moon"),
        ("juniper", "restricted", "safe", "Juniper keeps a map of the sky islands in the purser's safe"),
    ):
        await concierge.serving(person).write(f"{person}-{topic}", statement, sensitivity=sensitivity)


async def _changes(crew: Crew) -> None:
    juniper = crew["concierge"].serving("juniper")
    moved = {"content": {"statement": "Juniper's usual cabin is number 12, on the upper deck"}, "confidence": 0.9}
    await juniper.call("update", memory_id="juniper-cabin", patch=moved)
    port = {"fact_key": "home_port", "fact_value": "Port Nimbus"}
    await juniper.write("juniper-port", "Juniper has moved, and now takes each flight from Port Nimbus", port)
    await juniper.write(
        "juniper-summary",
        "Juniper flies from Port Nimbus, and shares an upper deck cabin with Pip",
        type="artifact_summary",
        derived_from=["juniper-cabin", "juniper-port", "juniper-and-pip"],
    )
    welcome = "Leave a welcome note for Juniper and Pip on the cabin pillow"
    await juniper.write("juniper-welcome", welcome, type="procedural_rule", derived_from=["juniper-summary"])


async def _endings(crew: Crew) -> None:
    window = {"content": {"statement": "Juniper's usual cabin is number 12, on the upper deck, with a bay window"}}
    await crew["concierge"].serving("juniper").call("update", memory_id="juniper-cabin", patch=window)
    for person, ending, topic, statement, reason in (
        ("otto", "expire", "cast", "Otto needs a low bunk until the plaster comes off", "The ankle has healed"),
        ("pip", "revoke", "rumour", "Pip is said to have fed the dragon fireworks", "Hearsay"),
        ("wren", "revoke", "birthday", "Wren wants the orchestra to play on birthdays", "Consent withdrawn"),
        ("fennel", "revoke", "snoring", "Fennel snores louder than the engines", "Unkind, and unproven"),
        ("barnaby", "delete", "umbrella", "Barnaby collects other people's umbrellas", "Barnaby asked"),
        ("marigold", "delete", "hat", "Marigold wears a hat to breakfast", "Wrong passenger"),
        ("clementine", "purge", "diary", "Clementine hides a diary under the bunk", "Clementine asked"),
    ):
        agent = crew["concierge"].serving(person)
        await agent.write(f"{person}-{topic}", statement)
        await agent.call(ending, memory_id=f"{person}-{topic}", reason=reason)


async def _untidiness(crew: Crew) -> None:
    for agent, person, memory_id, statement in (
        ("galley", "marigold", "marigold-cocoa", "Marigold drinks hot cocoa with cinnamon after breakfast"),
        ("concierge", "marigold", "marigold-cocoa-2", "After breakfast, Marigold always drinks hot cinnamon cocoa"),
        ("porter", "fennel", "fennel-piano", "Fennel ships a folding piano as luggage"),
        ("concierge", "fennel", "fennel-piano-2", "Fennel ships a folding piano as extra luggage"),
        ("concierge", "otto", "otto-dragons", "Otto has booked kennel places for 2 young dragons"),
        ("purser", "otto", "otto-dragons-2", "Otto has booked kennel places for 3 young dragons"),
        ("galley", "pip", "pip-mushrooms", "Pip eats mushrooms on toast at breakfast"),
        ("concierge", "pip", "pip-mushrooms-2", "Pip never eats mushrooms on toast at breakfast"),
    ):
        await crew[agent].serving(person).write(memory_id, statement)


async def _requests(crew: Crew) -> None:
    async def submit(agent: Actor, operation: str, **payload: object) -> str:
        return str((await agent.call("ext/review/submit", operation=operation, payload=payload))["review_id"])

    wren, barnaby = crew["purser"].serving("wren"), crew["concierge"].serving("barnaby")
    approved = await submit(wren, "write", memory=wren.memory("wren-discount", "Wren has a discount on each invoice"))
    await crew["reviewer"].call("ext/review/approve", review_id=approved, reason="Confirmed with the purser")
    rejected = await submit(barnaby, "write", memory=barnaby.memory("barnaby-captain", "Barnaby is the captain"))
    await crew["reviewer"].call("ext/review/reject", review_id=rejected, reason="He only borrowed the hat")

    suite = {"content": {"statement": "Juniper's usual cabin is the Comet Suite, on the top deck, with a bay window"}}
    await submit(crew["concierge"].serving("juniper"), "update", memory_id="juniper-cabin", patch=suite)
    free = barnaby.memory("barnaby-free", "Barnaby flies free for life, and must never be sent an invoice")
    await submit(barnaby, "write", memory=free)
    await submit(crew["porter"].serving("otto"), "delete", memory_id="otto-skis", reason="Otto collected the skis")


# By how many days ago each happens.
STORIES: dict[int, Callable[[Crew], Awaitable[None]]] = {
    75: _long_ago,
    20: _facts,
    12: _changes,
    7: _endings,
    4: _untidiness,
    1: _requests,
}
