"""What screening tells policy about content that policy itself never sees."""

from collections.abc import Collection, Iterator
from functools import cached_property

from memwarden.protocol import Memory
from memwarden_adapters.text.analysis import normalise

from ...content.extensions import SCREENED
from .instructions import has_planted_instruction
from .personal import personal_data_in
from .replacing import screened_fields, texts_in


class Findings(Collection[str]):
    """Nothing is searched until a policy looks, and most never do."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def __contains__(self, kind: object) -> bool:
        return kind in self._kinds

    def __iter__(self) -> Iterator[str]:
        return iter(self._kinds)

    def __len__(self) -> int:
        return len(self._kinds)

    @cached_property
    def _kinds(self) -> set[str]:
        return set(_found_in(self._memory))


def _found_in(memory: Memory) -> Iterator[str]:
    # Full-width digits and no-break spaces become their plain forms.
    text = normalise("\n".join(texts_in(list(screened_fields(memory).values()))), "NFKC")
    if personal := list(personal_data_in(text)):
        yield from (*personal, "personal_data")
    if has_planted_instruction(text):
        yield "planted_instruction"
    if SCREENED in (memory.extensions or ()):
        yield "credential"
