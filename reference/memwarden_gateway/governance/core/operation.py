"""One attempt at one operation: what it read, what it decided, and what it will commit."""

from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import structlog

from memwarden import MGPError, PolicyDeniedError
from memwarden.protocol import AccessDecision, Json, Link, Memory, Relation, View
from memwarden.protocol._endpoint import Endpoint
from memwarden_adapters.sql.session import Session

from ...ledger.audit.events import Event
from ...ledger.checks import still_standing
from ...ledger.commits import Change, Stale, Step
from ...ledger.memories import catalog, lineage
from ...ledger.memories.catalog import Entry, HashColumn
from ...ledger.memories.shelved import Stamp
from ...policy import AccessRequest, Question
from ...policy.cedar import MEMORY_LABELS
from ...policy.hook import MemoryFacts, denial, in_force
from ..content.pending import Pending
from ..content.store import damaged
from ..content.stored_form import decode
from . import reach
from .draft import Draft
from .identity import ANONYMOUS
from .request import Request
from .services import Services
from .veil import veiled
from .views import present, render

T = TypeVar("T")

log = structlog.get_logger()

REVIEW_REQUIRED = "review_required"

_LIGHT_LOOKUP = 200
_UNDECIDED = denial("undecided", [])


class RetryKey(NamedTuple):
    key_hash: bytes
    body_hash: bytes
    is_explicit: bool
    """An `idempotency_key` promises one body. A `request_id` may be reused for another."""


class Hold(NamedTuple):
    cause: str
    refusal: MGPError
    """What the caller is told where the request cannot be held."""


class Operation:
    # Few operations set these.
    holds: list[Hold] | None = None
    """Why the request must wait for a reviewer. None where it cannot be held."""
    is_approved = False
    refusal: MGPError | None = None
    """Raised once the change has been committed."""
    retry_key: RetryKey | None = None

    def __init__(self, services: Services, request: Request, *, is_hopeful: bool = False) -> None:
        self.services = services
        self.request = request
        self.caller = caller = request.caller
        self.tenant = caller.tenant
        self.hasher = services.ledger.hasher
        self.now = services.clock()
        # A policy that is reloaded meanwhile must not judge half of the operation.
        self.policy = in_force(services.policy)
        self.pending = Pending(Change(self.tenant))
        self.is_hopeful = is_hopeful
        self.draft = Draft()
        self.findings: Collection[str] = ()
        """What screening found in the content being judged."""
        self.deferred: list[Callable[[], Awaitable[None]]] = []
        """Rules that need the whole draft."""
        self.after_commit: list[Callable[[], Awaitable[None]]] = []
        self.event = Event(
            recorded_at=self.now,
            operation=request.endpoint.name,
            action=request.endpoint.action,
            role=caller.identity.role or "none",
            credential=caller.identity.credential,
            policy_version=self.policy.version,
            backend=services.router.serving,
            request_id=request.request_id,
            context=caller.context,
            target=request.target,
            decision=_UNDECIDED,
        )

    def page_size(self, asked: int) -> int:
        return min(asked, self.services.settings.max_page_size)

    async def read(self, query: Callable[[Session], T], *, heavy: bool = False) -> T:
        return await self.services.ledger.read(query, heavy=heavy)

    async def rely_on(self, query: Callable[[Session], T], *, heavy: bool = False) -> T:
        """Reads, and makes the commit depend on the answer being the same by then."""
        answer = await self.read(query, heavy=heavy)
        self.pending.change.checks.append(lambda session: query(session) == answer)
        return answer

    async def expect_nothing(self, query: Callable[[Session], T]) -> T | None:
        """`rely_on`, for a query that seldom finds anything. A hopeful attempt leaves it to the commit to look."""
        if not self.is_hopeful:
            return await self.rely_on(query)
        self.pending.change.checks.append(lambda session: not query(session))
        return None

    async def entry(self, memory_id: str, *, is_unlikely: bool = False) -> Entry | None:
        if self.draft.knows(memory_id):
            return self.draft.get(memory_id)
        look_up = self.expect_nothing if is_unlikely else self.rely_on
        return await look_up(lambda session: catalog.get(session, self.tenant, memory_id))

    async def read_ahead(self, ids: Collection[str]) -> None:
        """Answers many calls of `entry` with one query."""
        found = await self.rely_on(
            lambda session: catalog.get_many(session, self.tenant, ids), heavy=len(ids) > _LIGHT_LOOKUP
        )
        self.draft.read_ahead |= dict.fromkeys(ids) | found

    async def active_by(self, column: HashColumn, value: bytes, unless_value: bytes | None = None) -> Iterator[Entry]:
        """Newest first. For a slot, `unless_value` leaves out those that give that value."""
        if value not in self.draft.looked_up:
            stored = await self.rely_on(lambda session: catalog.active_by(session, self.tenant, column, value))
            self.draft.note_stored(value, stored)
        return self.draft.active_by(column, value, unless_value)

    async def entries(self, ids: Collection[str]) -> dict[str, Entry]:
        """Unlike `entry`, this does not make the commit depend on the answer."""
        return await self.read(
            lambda session: catalog.get_many(session, self.tenant, ids), heavy=len(ids) > _LIGHT_LOOKUP
        )

    async def existing_entry(self, memory_id: str, *, to_change: bool) -> Entry:
        lookup = self.rely_on if to_change else self.read
        entry = await lookup(lambda session: catalog.get(session, self.tenant, memory_id))
        if entry is None:
            raise await self.missing(memory_id)
        return entry

    async def missing(self, memory_id: str) -> Exception:
        """A caller who could claim any tenant learns nothing from a 403, and MGP clients expect one."""

        def is_elsewhere(session: Session) -> bool:
            was_here = catalog.buried_in(session, self.tenant, memory_id)
            return not was_here and catalog.exists_in_any_tenant(session, memory_id)

        if self.caller.identity == ANONYMOUS and await self.read(is_elsewhere):
            return PolicyDeniedError("The memory belongs to another tenant.", {"reason": "tenant_mismatch"})
        return reach.not_found(memory_id)

    async def was_purged(self, memory_id: str) -> bool:
        """Whether a memory that this caller could reach was purged under this id."""
        if memory_id in self.draft.purged:
            return True
        buried_in = await self.rely_on(lambda session: catalog.buried_in(session, self.tenant, memory_id))
        if not buried_in or self.caller.is_privileged:
            return bool(buried_in)
        return not buried_in.isdisjoint(reach.partitions_of(self.hasher, self.caller))

    async def load(self, entry: Entry) -> Memory:
        if drafted := self.pending.additions.get(entry.handle):
            return drafted.memory
        return await self.load_as(decode, entry)

    async def load_as(self, read: Callable[[str], T], entry: Entry) -> T:
        memories = await self.load_intact_as(read, [entry])
        if not memories:
            raise damaged(self.services.router, entry)
        return memories[entry.memory_id]

    async def load_intact(self, entries: Collection[Entry]) -> dict[str, Memory]:
        return await self.load_intact_as(decode, entries)

    async def load_intact_as(self, read: Callable[[str], T], entries: Collection[Entry]) -> dict[str, T]:
        memories = await self.services.content.load_as(read, entries)
        if len(memories) < len(entries):
            lost = {entry.memory_id: entry.handle for entry in entries if entry.memory_id not in memories}
            # Content also goes when another request replaces it, which is no damage.
            if {name: entry.handle for name, entry in (await self.entries(lost)).items()} != lost:
                raise Stale
        return memories

    def decide(self, question: Question, entry: MemoryFacts | None = None) -> AccessDecision:
        caller = self.caller
        assert caller.identity.role is not None
        if entry and caller.is_privileged and not reach.is_in_scope_as_agent(caller, entry):
            # The acting subject's own agents must not learn of other people's memories from this event.
            self.event.is_for_subject = False
        asked = AccessRequest(
            question=question,
            role=caller.identity.role,
            tenant=self.tenant,
            context=caller.context,
            memory=entry,
            findings=self.findings,
        )
        try:
            decision = self.policy.decide(asked)
        except Exception as error:
            log.error("the policy hook failed", cause=type(error).__name__)
            return denial("policy_error", [])
        if caller.identity.is_veiled and question == "view" and entry:
            return veiled(decision, entry.sensitivity)
        return decision

    @property
    def labels_read(self) -> tuple[str, ...]:
        """Memories that agree in these labels get the same decisions."""
        labels: tuple[str, ...] = getattr(self.policy, "labels_read", MEMORY_LABELS)
        return (*labels, "sensitivity") if self.caller.identity.is_veiled and "sensitivity" not in labels else labels

    def require(self, question: Question, entry: Entry | None = None) -> AccessDecision:
        decision = self.event.decision = self.decide(question, entry)
        if decision.decision == "deny":
            details = {"reason": decision.reason_code, "applied_rules": decision.applied_rules}
            rules = f" (forbidden by {', '.join(decision.applied_rules)})" if decision.applied_rules else ""
            message = f"Policy does not allow this caller to {question.replace('_', ' ')}{rules}."
            if decision.reason_code != REVIEW_REQUIRED or question == "view":
                raise PolicyDeniedError(message, details)
            self.hold("policy", PolicyDeniedError(message, details))
            self.allow("allowed", decision.applied_rules)
        return self.event.decision

    def hold(self, cause: str, refusal: MGPError) -> None:
        """Leaves the request to a reviewer. The operation goes on, so that its other checks are still made."""
        if self.is_approved:
            return
        if self.holds is None:
            raise refusal
        self.holds.append(Hold(cause, refusal))

    def allow(self, reason: str, rules: Sequence[str] = ()) -> None:
        """For an answer that policy did not give."""
        self.event.decision = AccessDecision(
            decision="allow", reason_code=reason, applied_rules=list(rules), return_mode="metadata_only"
        )

    def show(
        self,
        entry: Entry,
        memory: Memory,
        decision: AccessDecision,
        *,
        if_expired: bool = False,
        if_withdrawn: bool = False,
    ) -> View:
        """The only way from a stored memory to a reply, so the audit event knows all that was shown."""
        serving = self.services.router.serving
        view = present(memory, entry, decision, self.now, serving, if_expired=if_expired, if_withdrawn=if_withdrawn)
        self.event.disclosed[entry.memory_id] = view.return_mode
        return view

    def show_on_wire(
        self,
        entry: Entry,
        memory: Json,
        decision: AccessDecision,
        *,
        if_expired: bool = False,
        if_withdrawn: bool = False,
    ) -> Json:
        """`show`, without the cost of models."""
        serving = self.services.router.serving
        view = render(memory, entry, decision, self.now, serving, if_expired=if_expired, if_withdrawn=if_withdrawn)
        self.event.disclosed[entry.memory_id] = view["return_mode"]
        return view

    def rely_on_standing(self, entries: Collection[Entry], stamps: Mapping[str, Stamp] | None = None) -> None:
        """Keeps a read from answering with what was withdrawn while it waited for its audit record."""
        if entries:
            self.pending.change.checks.append(still_standing(self.tenant, entries, stamps))

    def on_commit(self, step: Step) -> None:
        self.pending.change.steps.append(step)

    def link(self, source: str, relation: Relation, target: str, *, was_seen: bool = True) -> None:
        link = Link(source_memory_id=source, relation=relation, target_memory_id=target)
        self.event.links.append(link)
        # The first word counts, so that an import restores what the writer saw and not what the importer sees.
        if (source, relation, target) not in self.draft.links:
            self.draft.links.add((source, relation, target))
            self.on_commit(lambda session, sequence: lineage.add(session, self.tenant, link, sequence, was_seen))

    def record_side_effect(self, **differences: Any) -> None:
        """Gives a memory that changes because of this request an audit event of its own."""
        self.pending.change.events.append(replace(self.event, disclosed={}, **differences))

    def rehearse(self, request: Request) -> Self:
        """An operation whose changes are never made. This one's commit depends on its reads."""
        trial = type(self)(self.services, request)
        trial.now, trial.policy, trial.pending.change.checks = self.now, self.policy, self.pending.change.checks
        trial.event.recorded_at, trial.event.policy_version = self.now, self.policy.version
        return trial

    def on_behalf_of(self, request: Request) -> Self:
        """An operation of another caller, whose changes this one commits."""
        other = self.rehearse(request)
        other.pending, other.draft, other.after_commit = self.pending, self.draft, self.after_commit
        return other

    def start_over(self) -> None:
        """Forgets every change. The commit still depends on what was read."""
        self.pending = Pending(Change(self.tenant, checks=self.pending.change.checks))
        self.draft, self.deferred, self.after_commit = Draft(), [], []
        self.event.disclosed = {}
        self.event.links = [link for link in self.event.links if link.relation == "conflicts_with"]

    async def run_deferred(self) -> None:
        rules, self.deferred = self.deferred, []
        for rule in rules:
            await rule()

    async def finished_change(self) -> Change:
        """Nothing reaches a backend before this, so an operation that is refused leaves nothing to take back."""
        if self.deferred:
            await self.run_deferred()
        if self.pending.additions or self.pending.discards:
            await self.services.content.place(self.pending)
        if self.draft.entries:
            entries = list(map(self.pending.as_placed, self.draft.entries.values()))
            self.on_commit(lambda session, sequence: catalog.put(session, entries, sequence))
        self.pending.change.events.append(self.event)
        return self.pending.change


Handler: TypeAlias = Callable[[Operation, Any], Awaitable[Any]]
Handlers: TypeAlias = dict[Endpoint[Any], Handler]
