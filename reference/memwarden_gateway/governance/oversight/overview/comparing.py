"""Finds the memories of one subject that say nearly the same, or that contradict each other."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from memwarden_adapters.text.analysis import Analyser

from ...core.describing import slot_of
from .survey import Sighting

Sets: TypeAlias = list[list[Sighting]]

_ALIKE = 0.7
_CHARS_COMPARED = 1000
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|without)\b|n['’]t\b", re.IGNORECASE)


def compare(newest_first: Sequence[Sighting], analyser: Analyser) -> tuple[Sets, Sets]:
    """The sets of duplicates and the sets of conflicts, each newest first. A memory is in one set at most."""
    duplicates: Sets = []
    conflicts = _rival_answers(newest_first)
    taken = {each.entry.memory_id for rivals in conflicts for each in rivals}
    kin = defaultdict(list)
    for each in newest_first:
        entry = each.entry
        # Two long texts that begin alike may still end differently.
        if entry.memory_id not in taken and len(each.text or "") <= _CHARS_COMPARED:
            kin[entry.subject_hash, entry.scope, entry.type, entry.bound_to].append(each)
    for group in kin.values():
        for alike in _alike(group, analyser):
            by_claim = defaultdict(list)
            for each in alike:
                by_claim[_claim(each)].append(each)
            # Events that differ in a number are two events, and answers to two keys are two facts.
            keys = {key for key, _, _ in by_claim if key}
            if len(by_claim) == 1 or alike[0].entry.type == "episodic_event" or len(keys) > 1:
                duplicates += [same for same in by_claim.values() if len(same) > 1]
            else:
                (conflicts if len({claim[1:] for claim in by_claim}) > 1 else duplicates).append(alike)
    return duplicates, conflicts


def _rival_answers(sightings: Sequence[Sighting]) -> Sets:
    """A write settles these within one partition, but not between a private memory and a shared one."""
    by_key = defaultdict(list)
    for each in sightings:
        assert each.memory
        key, value = slot_of(each.memory)
        if key:
            answer = value or (each.text or "").casefold()
            by_key[each.entry.subject_hash, each.entry.bound_to, key].append((answer, each))
    return [[each for _, each in given] for given in by_key.values() if len({answer for answer, _ in given}) > 1]


def _claim(sighting: Sighting) -> tuple[str, tuple[str, ...], bool]:
    assert sighting.memory and sighting.text
    return slot_of(sighting.memory)[0], tuple(_NUMBER.findall(sighting.text)), bool(_NEGATION.search(sighting.text))


def _alike(group: Sequence[Sighting], analyser: Analyser) -> Iterator[list[Sighting]]:
    """Each memory with the older ones whose words overlap its own, by Jaccard's measure."""
    words = [set(analyser.analyse(_NEGATION.sub("", _NUMBER.sub("", each.text or ""))).counts) for each in group]
    holders = defaultdict(list)
    for place, held in enumerate(words):
        for word in held:
            holders[word].append(place)
    places = {word: np.array(found) for word, found in holders.items()}
    sizes, is_free = np.array(list(map(len, words))), np.ones(len(group), np.bool_)
    for place, held in enumerate(words):
        if held and is_free[place]:
            shared = np.bincount(np.concatenate([places[word] for word in held]), minlength=len(group))
            alike = (is_free & (shared / (sizes + len(held) - shared) >= _ALIKE)).nonzero()[0]
            is_free[alike] = False
            if alike.size > 1:
                yield [group[other] for other in alike]
