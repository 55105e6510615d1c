"""Follows one tenant's chain, from a store or a file, and names the first event that is wrong."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic_core import from_json

from memwarden.protocol import Json

from ..audit.audit_log import Stored
from ..audit.events import FORMAT, GENESIS, digest_of, link_hash
from .checkpoints import Checkpoint

ERASURE = "ext/subject/erase"


@dataclass(frozen=True)
class ChainReport:
    tenant: str
    events: int
    problem: str | None


class ChainCheck:
    def __init__(self, tenant: str, checkpoints: Iterable[Checkpoint] = ()) -> None:
        self.tenant = tenant
        self.last = (0, GENESIS)
        """The sequence and hash of the last event before any break."""
        self._seen = 0
        self._is_broken = False
        self._first: tuple[int, str] | None = None
        self._missing: int | None = None
        # A byte for each event up to the last blank one, set until an erasure lists it.
        self._unexplained = bytearray()
        self._ahead = sorted((each for each in checkpoints if each.sequence > 0), reverse=True)
        self._vouched_for = 0

    def add(self, event: Stored) -> Json | None:
        """Returns the header, if the chain holds up to here."""
        self._seen += 1
        header = _parsed(event.header)
        # Past a break, events are still read for the erasures and the misplaced event that they may hold.
        self._excuse_blanks(header)
        if not self._is_broken:
            self._follow(event, header)
        elif self._missing and (header.get("tenant"), header.get("sequence")) == (self.tenant, self._missing):
            self._reconsider(self._missing, f"event {self._missing} was reordered: it comes after a later one")
        return None if self._is_broken else header

    def flag(self, sequence: int, problem: str) -> None:
        if self._first is None or sequence < self._first[0]:
            self._first = (sequence, problem)

    def break_off(self, problem: str) -> None:
        """For a fault at the place of the next event."""
        self.flag(self.last[0] + 1, problem)
        self._is_broken = True

    def report(self, events: int | None = None, ending: str | None = None) -> ChainReport:
        """`ending` is what is wrong with the store's or the file's own record of where the chain ends."""
        if (blank := self._unexplained.find(1)) > 0:
            self.flag(blank, f"event {blank} was blanked, and no erasure accounts for it")
        if self._ahead and not self._is_broken:
            latest = self._ahead[0]
            found = f"the log ends at event {self.last[0]}" if self._seen else "the tenant's whole log is missing"
            cause = ": it was truncated, or copied before then" if self._seen else ""
            self.break_off(f"{found}, but the checkpoint of {latest.timestamp} is of event {latest.sequence}{cause}")
        problem = self._first[1] if self._first else ending
        return ChainReport(self.tenant, self._seen if events is None else events, problem)

    def _reconsider(self, sequence: int, problem: str) -> None:
        if self._first and self._first[0] == sequence:
            self._first = (sequence, problem)

    def _follow(self, event: Stored, header: Json) -> None:
        expected, claimed = self.last[0] + 1, header.get("sequence")
        if not (isinstance(event.header, str) and link_hash(self.last[1], event.header) == event.hash):
            self._explain_break(event, claimed)
        elif (header.get("tenant"), claimed) != (self.tenant, expected):
            self.break_off(f"event {expected} belongs elsewhere")
        elif event.sequence != expected:
            self.break_off(f"event {expected} was renumbered as {event.sequence}")
        elif header.get("format") != FORMAT:
            self.break_off(f"event {expected} is in a format that this release cannot check")
        else:
            self.last = (expected, event.hash)
            self._check_details(event, header)
            self._check_against_checkpoints()

    def _explain_break(self, event: Stored, claimed: object) -> None:
        expected = self.last[0] + 1
        if not isinstance(claimed, int) or claimed == expected:
            # The two cannot be told apart: either way this link is the first that fails.
            other = f", or event {expected - 1} was and its hash recomputed" if expected > 1 else ""
            self.break_off(f"event {expected} was edited{other}")
            return
        renumbered = event.header.replace(f'"sequence":{claimed},', f'"sequence":{expected},', 1)
        if link_hash(self.last[1], renumbered) == event.hash:
            self.break_off(f"event {expected} was edited")
        elif claimed < expected:
            self.break_off(f"event {claimed} appears again, after event {expected - 1}")
        else:
            self._missing = expected
            self.break_off(f"event {expected} is missing")

    def _check_details(self, event: Stored, header: Json) -> None:
        if event.details is None:
            self._unexplained += bytes(event.sequence - len(self._unexplained)) + b"\1"
        elif not isinstance(event.details, str) or digest_of(event.details) != header.get("details_digest"):
            self.flag(event.sequence, f"the details of event {event.sequence} were edited")

    def _check_against_checkpoints(self) -> None:
        sequence, last_hash = self.last
        while self._ahead and self._ahead[-1].sequence == sequence:
            checkpoint = self._ahead.pop()
            if checkpoint.hash == last_hash:
                self._vouched_for = sequence
            else:
                first = min(self._vouched_for + 1, sequence)
                place = f"at event {first}" if first == sequence else f"somewhere in events {first} to {sequence}"
                self.flag(sequence, f"the log was rewritten {place}: the checkpoint of {checkpoint.timestamp} differs")

    def _excuse_blanks(self, header: Json) -> None:
        match header:
            case {"blanks": list(blanks), "operation": operation, "decision": {"decision": decision}}:
                if operation == ERASURE and decision != "deny":
                    for sequence in blanks:
                        if isinstance(sequence, int) and 0 < sequence < len(self._unexplained):
                            self._unexplained[sequence] = 0


def _parsed(header_json: str) -> Json:
    try:
        header = from_json(header_json) if isinstance(header_json, str) else None
    except ValueError:
        return {}
    return header if isinstance(header, dict) else {}
