"""Recognises recalled text when it comes back in a commit."""

import threading
from collections.abc import Iterable

from .._requests import PolicyContextBuilder
from ..protocol import SearchResult
from ._fence import line_of, without_blocks
from ._spool import Spool

# A shorter turn, such as "yes", is said again without being an echo.
_FEWEST_CHARACTERS = 12


class Echoes:
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._lock = threading.Lock()
        self._unsaved: set[bytes] = set()

    def note(self, caller: PolicyContextBuilder, shown: Iterable[SearchResult]) -> None:
        """Touches no disk, since a reply is waiting."""
        texts = []
        for result in shown:
            text = result.consumable_text
            texts += [text, line_of(result)]
            if result.memory.type == "episodic_event" and len(said := text.partition(": ")[2]) >= _FEWEST_CHARACTERS:
                texts.append(said)
        digests = [self._digest(caller, text) for text in texts]
        with self._lock:
            self._unsaved.update(digests)

    def save(self) -> None:
        with self._lock:
            digests = set(self._unsaved)
        if digests:
            self._spool.add_echoes(digests)
            with self._lock:
                self._unsaved -= digests

    def remove_from(self, caller: PolicyContextBuilder, text: str) -> str:
        text = without_blocks(text)
        lines = text.split("\n")
        whole, *digests = (self._digest(caller, each) for each in (text, *lines))
        with self._lock:
            known = self._unsaved & {whole, *digests}
        known |= self._spool.echoes_among({whole, *digests})
        if whole in known:
            return ""
        return "\n".join(line for line, digest in zip(lines, digests, strict=True) if digest not in known)

    def _digest(self, caller: PolicyContextBuilder, text: str) -> bytes:
        return self._spool.digest(caller.tenant_id, caller.subject_kind, caller.subject_id, text.casefold().split())
