"""What `merge_content` makes of several memories. This is a pure function of them."""

from memwarden.protocol import Json, Memory

from ...clock import parse_time
from ..content.texts import prompt_text
from ..writing.merging import deep_merge, united_support

_METADATA = ":metadata"


def joined(survivor: Memory, losers: list[Memory]) -> Json:
    result, everyone = survivor.to_wire(), [survivor, *losers]
    statements = dict.fromkeys(prompt_text(each.content) for each in everyone)
    result["content"] = {**survivor.content, "statement": "\n".join(statements)}
    sources = [each.to_wire() for each in losers]
    support = {
        name: [item for each in sources for item in each.get(name, ())] for name in ("evidence", "evidence_refs")
    }
    result |= united_support(result, {**support, "derived_from": [each.memory_id for each in losers]})
    if stated := [each.confidence for each in everyone if each.confidence is not None]:
        result["confidence"] = max(stated)
    if bags := _united_metadata(everyone):
        result["extensions"] = (survivor.extensions or {}) | bags
    return result


def _united_metadata(everyone: list[Memory]) -> Json:
    """The newer wins. Other extensions may say whose the survivor is, and so stay its own."""
    united: Json = {}
    for each in sorted(everyone, key=lambda memory: parse_time(memory.created_at)):
        bags = {key: value for key, value in (each.extensions or {}).items() if key.endswith(_METADATA)}
        united = deep_merge(united, bags)
    return united
