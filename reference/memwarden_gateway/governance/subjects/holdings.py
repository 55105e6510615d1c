"""What the ledger holds on a subject at one moment, and the commit that takes all of it out of reach."""

from collections import Counter
from functools import cached_property

from pydantic_core import from_json

from memwarden_adapters.sql.session import Row, Session

from ...ids import new_key
from ...ledger.audit.naming import Name
from ...ledger.erasure import burial, legal_holds, subject_rows
from ...ledger.erasure.legal_holds import HoldRow
from ...ledger.erasure.subject_rows import Doomed
from ...ledger.memories import adoptions, catalog
from ...ledger.work import owed, reviews, tasks
from ...ledger.work.owed import Debt
from ...ledger.work.reviews import ReviewRow
from ...ledger.work.tasks import Item, TaskRow
from ..content.debts import REMOVAL_RETRY
from ..content.pending import home_of
from ..content.texts import strings_in
from ..core import reach
from ..core.services import Services
from ..ending.holds import covers_of
from ..waiting.held import HeldRequests
from ..waiting.import_queue import ImportQueue


class Holdings:
    """Valid for one use of a session. Each part is read when first asked for."""

    def __init__(self, services: Services, session: Session, name: Name) -> None:
        self._services = services
        self._session = session
        self._name = name
        self._tenant = name.tenant

    @cached_property
    def doomed(self) -> list[Doomed]:
        return subject_rows.doomed(self._session, self._name)

    @cached_property
    def derived(self) -> list[str]:
        """Other subjects' memories that go too."""
        return [each.memory_id for each in self.doomed if each.subject_hash != self._name.hash]

    @cached_property
    def unburied(self) -> set[str]:
        """The ids that are erased with the subject, but of which no tombstone will say so."""
        proposed = (review.memory_id for review in self._reviews if review.subject_hash == self._name.hash)
        return {*self.derived, *proposed, *(item.memory_id for item in self._items)}

    @cached_property
    def memory_ids(self) -> set[str]:
        buried = subject_rows.buried_ids(self._session, self._name)
        return {*(each.memory_id for each in self.doomed), *buried, *self.unburied}

    def holds(self) -> list[HoldRow]:
        if not legal_holds.page(self._session, self._tenant, "", 1):
            return []
        covered = {legal_holds.of_subject(self._name.hash), *covers_of(self._services.ledger.hasher, self.doomed)}
        return legal_holds.covering(self._session, self._tenant, covered)

    def counts(self) -> Counter[str]:
        return Counter(
            memories=len(self.doomed) - len(self.derived),
            derived_memories=len(self.derived),
            versions=len(self._copies),
            held_requests=sum(review.status == "pending" for review in self._reviews),
            queued_memories=sum(item.handle is not None for item in self._items),
            tasks=len(self._tasks),
            keys=len(self._key_ids),
        )

    def remove(self, sequence: int, now: int) -> Counter[str]:
        """Leaves stored content as removals owed, so that this commit is only the ledger's own rows."""
        session, tenant, name = self._session, self._tenant, self._name
        counts, memory_ids = self.counts(), self.memory_ids
        self._drop_reviews()
        self._drop_imports()
        self._owe_removals(now)
        if self.doomed:
            burial.bury(session, tenant, self.doomed, sequence)
        burial.replace_with_aliases(session, tenant, [each for each in memory_ids if name.out_of_id(each) != each])
        burial.erase_keys(session, name, self._key_ids, now)
        adoptions.drop_places(session, tenant, self._partition)
        return counts

    @cached_property
    def _partition(self) -> str:
        subject = self._name.subject
        return reach.private_partition(self._services.ledger.hasher, self._tenant, subject.kind, subject.id)

    @cached_property
    def _copies(self) -> list[Row]:
        return subject_rows.earlier_copies(self._session, self._name, (each.memory_id for each in self.doomed))

    @cached_property
    def _key_ids(self) -> list[str]:
        return subject_rows.key_ids(self._session, self._name)

    @cached_property
    def _items(self) -> list[Item]:
        return subject_rows.import_items(self._session, self._name)

    @cached_property
    def _mentioning_reviews(self) -> list[ReviewRow]:
        return subject_rows.reviews_that_may_name(self._session, self._name)

    @cached_property
    def _reviews(self) -> list[ReviewRow]:
        made_by = (review for review in self._mentioning_reviews if self._name.is_party_to(from_json(review.context)))
        return list({*reviews.of_subject(self._session, self._tenant, self._name.hash), *made_by})

    @cached_property
    def _tasks(self) -> list[TaskRow]:
        """Those made for the subject, and finished ones that list an id which names them."""

        def names_them(task: TaskRow) -> bool:
            listed = strings_in(from_json(text) for text in (task.result, task.error) if text)
            is_listed = any(self._name.is_in(each) and each in self.memory_ids for each in listed)
            return is_listed or self._name.is_party_to(from_json(task.context))

        return list(filter(names_them, subject_rows.tasks_that_may_name(self._session, self._name)))

    def _drop_reviews(self) -> None:
        session, name, held = self._session, self._name, HeldRequests(self._services)
        for review in self._reviews:
            held.close(session, review, review.closed("withdrawn", 0))
            reviews.drop(session, review)
        for review in set(self._mentioning_reviews).difference(self._reviews):
            if review.memory_id in self.memory_ids and name.is_in(review.memory_id):
                held.close(session, review, review.closed("withdrawn", 0))
                reviews.drop(session, review)
            elif review.decided_by == name.subject.id:
                reviews.close(session, review._replace(decided_by=name.out_of(review.decided_by)))
        if reviews.page(session, self._tenant, "pending", 0, 1):
            for entry in catalog.get_many(session, self._tenant, (each.memory_id for each in self.doomed)).values():
                held.drop_for_memory(session, entry)

    def _drop_imports(self) -> None:
        session, queue = self._session, ImportQueue(self._services)
        queue.drop(session, self._tenant, [item for item in self._items if item.handle is not None])
        tasks.drop_items(session, self._tenant, [item for item in self._items if item.handle is None])
        for task in self._tasks:
            queue.drop_rest(session, task)
            tasks.drop(session, task)

    def _owe_removals(self, now: int) -> None:
        session, name = self._session, self._name
        owed.claim_for_erasure(session, self._tenant, self.memory_ids, self._partition, name.handle)
        # In the order of their handles, which is roughly that of their blocks in an index.
        places = sorted([*((each.backend, each.partition, each.handle) for each in self.doomed), *self._copies])
        batch, due_at = new_key(), now + REMOVAL_RETRY
        debts = (
            Debt(
                self._tenant, f"{batch}{n:08x}", "", backend, home_of(backend, home), handle, name.handle, True, due_at
            )
            for n, (backend, home, handle) in enumerate(places)
        )
        owed.put(session, debts)
