"""Recognises recalled text when it comes back in a commit."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence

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
        self._undigested: deque[tuple[PolicyContextBuilder, Sequence[SearchResult]]] = deque(maxlen=10_000)

    def note(self, caller: PolicyContextBuilder, shown: Sequence[SearchResult]) -> None:
        """Leaves all the work for later, since a reply is waiting."""
        self._undigested.append((caller, shown))

    def save(self) -> None:
        with self._lock:
            digests = set(self._caught_up())
        if digests:
            self._spool.add_echoes(digests)
            with self._lock:
                self._unsaved -= digests

    def remove_from(self, caller: PolicyContextBuilder, text: str) -> str:
        text = without_blocks(text)
        lines = text.split("\n")
        whole, *digests = (self._digest(caller, each) for each in (text, *lines))
        with self._lock:
            known = self._caught_up() & {whole, *digests}
        known |= self._spool.echoes_among({whole, *digests})
        if whole in known:
            return ""
        return "\n".join(line for line, digest in zip(lines, digests, strict=True) if digest not in known)

    def _caught_up(self) -> set[bytes]:
        while self._undigested:
            caller, shown = self._undigested.popleft()
            self._unsaved.update(self._digest(caller, text) for result in shown for text in _forms_of(result))
        return self._unsaved

    def _digest(self, caller: PolicyContextBuilder, text: str) -> bytes:
        return self._spool.digest(caller.tenant_id, caller.subject_kind, caller.subject_id, text.casefold().split())


def _forms_of(result: SearchResult) -> Iterator[str]:
    yield from (result.consumable_text, line_of(result))
    said = result.consumable_text.partition(": ")[2]
    if result.memory.type == "episodic_event" and len(said) >= _FEWEST_CHARACTERS:
        yield said
