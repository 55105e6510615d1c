"""An error's message, with AMP's name for the field in place of the gateway's."""

import re

from memwarden import MGPError

_MEMORY = r"(?:payload\.)?(?:memory|patch|memories\[\d+\])\."
_NAMES = {
    _MEMORY + r"content\.statement": "content",
    _MEMORY + r"extensions\.amp:(metadata|scope|source)": r"\1",
    _MEMORY + r"source\.ref": "source",
    _MEMORY + "derived_from": "metadata.amp.lineage.parent_ids",
    r"policy_context\.actor_agent": "agent_id",
    r"policy_context\.acting_for_subject(?:\.id)?": "scope",
    r"payload\.where(\[\d+\])\.value": r"filters.metadata_filters\1.value",
    r"payload\.where(\[\d+\])\.path\[\d+\]": r"filters.metadata_filters\1.key",
    r"payload\.query": "query",
}


def message_of(error: MGPError) -> str:
    for pattern, name in _NAMES.items():
        if field := re.match(pattern, error.message):
            return field.expand(name) + error.message[field.end() :]
    return error.message
