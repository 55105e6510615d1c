"""Keeps held requests' content in the holding store, and removes it when they end or its memory is destroyed."""

from functools import partial

from memwarden.protocol import Json, Memory, PolicyContext
from memwarden.protocol._review import Review
from memwarden_adapters import Record
from memwarden_adapters.calling import backend_error
from memwarden_adapters.router import HOLDING
from memwarden_adapters.sql.session import Session

from ...clock import format_time
from ...ids import new_key
from ...ledger.commits import Stale
from ...ledger.memories.catalog import Entry
from ...ledger.work import reviews
from ...ledger.work.reviews import ReviewRow
from ..content.debts import owe_scrub
from ..content.extensions import SCREENED
from ..content.stored_form import decode, encode
from ..core import reach
from ..core.describing import Origin, describe
from ..core.operation import Operation
from ..core.services import Services

# It is only shown, so the session or task that it would be bound to does not matter.
_ANY_BINDING = "held"


class HeldRequests:
    def __init__(self, services: Services) -> None:
        self._holding = services.content.holding
        self._services = services
        self._hasher = services.ledger.hasher

    def add(self, op: Operation, review: ReviewRow, proposed: Memory | None, sources: list[Entry]) -> None:
        """A purge of its memory, or of one of `sources`, will withdraw it."""
        if proposed:
            body = encode(proposed)
            review = review._replace(handle=new_key())
            record = Record(partition=self._home(review), key=review.handle or "", memory_id="", text="", body=body)
            store = self._holding.stage_add([record])
            op.pending.change.content_bytes += len(body)
            op.on_commit(lambda session, _: store(session))
        tied = [self._tie(source.memory_id, source.subject_hash) for source in sources]
        tied.append(self._tie(review.memory_id, review.subject_hash))
        op.on_commit(lambda session, sequence: reviews.add(session, review._replace(sequence=sequence), tied))

    async def proposed(self, op: Operation, review: ReviewRow) -> Memory | None:
        if review.handle is None:
            return None
        if bodies := await self._services.router.fetch(HOLDING, self._home(review), [review.handle]):
            return decode(bodies[review.handle])
        if await op.read(partial(reviews.get, tenant=op.tenant, review_id=review.review_id)) != review:
            raise Stale
        raise backend_error(HOLDING, "damaged_record", "The held content is missing.", retryable=False)

    def close(self, session: Session, review: ReviewRow, closed: ReviewRow) -> None:
        if review.handle:
            self._holding.stage_remove(self._home(review), [review.handle])(session)
            if closed.status != "approved":
                owe_scrub(session)
        reviews.close(session, closed)

    def drop_for_memory(self, session: Session, entry: Entry) -> None:
        for review in reviews.tied_to(session, entry.tenant, self._tie(entry.memory_id, entry.subject_hash)):
            self._withdraw(session, review)

    async def withdraw_own(self, op: Operation, memory_id: str) -> bool:
        """For a purge of an id that is only held. The caller must name the subject of that proposal."""
        own: list[ReviewRow] = []
        for subject_hash in reach.subjects_by_hash(self._hasher, op.caller):
            tie = self._tie(memory_id, subject_hash)
            own += await op.rely_on(partial(reviews.tied_to, tenant=op.tenant, memory_hash=tie))
        proposals = [(review, proposed) for review in own if (proposed := await self.proposed(op, review))]
        for review, proposed in proposals:
            op.require("purge", labels_of(op, review, proposed))

        def withdraw(session: Session, _: int) -> None:
            for review, _proposed in proposals:
                self._withdraw(session, review)

        op.on_commit(withdraw)
        return bool(proposals)

    def _withdraw(self, session: Session, review: ReviewRow) -> None:
        self.close(session, review, review.closed("withdrawn", self._services.clock()))

    def _tie(self, memory_id: str, subject_hash: bytes) -> bytes:
        return self._hasher.digest("tie", memory_id, subject_hash.hex())

    def _home(self, review: ReviewRow) -> str:
        return f"review-{self._hasher.digest('reviews', review.tenant).hex()}"


def context_of(review: ReviewRow) -> PolicyContext:
    return PolicyContext.model_validate_json(review.context)


def labels_of(op: Operation, review: ReviewRow, proposed: Memory) -> Entry:
    return describe(op, proposed, origin=Origin(context_of(review).actor_agent, _ANY_BINDING))


def shown(op: Operation, review: ReviewRow, proposed: Memory) -> Memory:
    entry = labels_of(op, review, proposed)
    return op.show(entry, proposed, op.decide("view", entry), if_expired=True).memory


def screened_in(op: Operation) -> Json | None:
    """Which credentials were replaced in the memory that the operation drafted."""
    entry = op.draft.entries.get(op.event.target)
    drafted = op.pending.additions.get(entry.handle) if entry else None
    return (drafted.memory.extensions or {}).get(SCREENED) if drafted else None


def summary_of(review: ReviewRow, proposed: Memory | None = None) -> Review:
    context = context_of(review)
    return Review(
        review_id=review.review_id,
        status=review.status,
        operation=review.operation,
        memory_id=review.memory_id,
        cause=review.cause,
        request_id=review.request_id,
        requested_by=context.actor_agent,
        acting_for=context.acting_for_subject,
        created_at=format_time(review.created_at),
        reason=review.reason,
        proposed=proposed,
        decided_at=None if review.decided_at is None else format_time(review.decided_at),
        decided_by=review.decided_by,
        decision_reason=review.decision_reason,
    )
