"""The merge operation: resolves ids and entity names, and has the gateway merge each subject's rows."""

from collections import defaultdict

from memwarden.protocol import Json, _tending

from ...contract.problems import invalid
from ..selections import field_test
from .agent import Agent
from .outcomes import Outcomes
from .records import METADATA, STORE, metadata_of
from .requests import Merge
from .selecting import selection_of


async def merge(agent: Agent, asked: Merge) -> Json:
    by_id, by_name = await _resolve(agent, [asked.canonical, *asked.duplicates])

    def rows(key: str) -> list[Json]:
        return [by_id[key]] if key in by_id else by_name[key]

    # One entity name may be in use for several people, whose memories must stay apart.
    canonicals: dict[tuple[str, str], Json] = {}
    for memory in rows(asked.canonical):
        canonicals.setdefault(_owner(memory), memory)
    if canonicals and any(_owner(by_id[key]) not in canonicals for key in asked.duplicates if key in by_id):
        raise invalid("duplicates", "names a memory of another user than the canonical one's")
    keys = asked.duplicates if asked.strategy == "keep_canonical" else [asked.canonical, *asked.duplicates]

    merged_count, outcomes = 0, Outcomes()
    for owner, canonical in canonicals.items():
        ids = dict.fromkeys(memory["memory_id"] for key in keys for memory in rows(key) if _owner(memory) == owner)
        ids.pop(canonical["memory_id"], None)
        if ids:
            with outcomes.of(canonical["memory_id"], is_only=len(canonicals) == 1):
                merged = await agent.acting_for(canonical).call(
                    _tending.MERGE,
                    canonical_id=canonical["memory_id"],
                    duplicate_ids=list(ids),
                    strategy=asked.strategy,
                )
                merged_count += len(merged["merged_ids"])
    answer = {"canonical": asked.canonical, "merged_count": merged_count, "strategy_used": asked.strategy}
    return {**answer, "stores": [STORE], **outcomes.shortfall(agent.failures)}


async def _resolve(agent: Agent, keys: list[str]) -> tuple[dict[str, Json], dict[str, list[Json]]]:
    selection, keys = selection_of(agent.id), list(dict.fromkeys(keys))
    by_id = {
        view["memory"]["memory_id"]: view["memory"]
        for some in (keys[:1], keys[1:])
        if some
        for view in await agent.listed(**selection, memory_ids=some)
    }
    by_name: dict[str, list[Json]] = defaultdict(list)
    if names := [key for key in keys if key not in by_id]:
        selection["where"].append(field_test(["extensions", METADATA, "entity_name"], "in", names))
        for view in await agent.listed(**selection, creator=agent.id):
            by_name[metadata_of(view["memory"])["entity_name"]].append(view["memory"])
    return by_id, by_name


def _owner(memory: Json) -> tuple[str, str]:
    return memory["subject"]["kind"], memory["subject"]["id"]
