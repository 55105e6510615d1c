"""The subject export: all that is held on a person, one kind after another, in pages."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeAlias

from memwarden.protocol import AuditEntry
from memwarden.protocol._subjects import (
    EarlierVersion,
    QueuedMemory,
    SubjectAccess,
    SubjectExportPage,
    SubjectExportQuery,
)
from memwarden_adapters.router import HOLDING
from memwarden_adapters.sql.session import Session

from ...clock import format_time
from ...ledger.audit import audit_log, mentions
from ...ledger.audit.naming import Name
from ...ledger.commits import Stale
from ...ledger.erasure import subject_rows
from ...ledger.memories import catalog
from ...ledger.work import reviews
from ..content.store import damaged
from ..content.stored_form import decode
from ..core.describing import Origin, describe
from ..core.discretion import speak_of
from ..core.operation import Operation
from ..core.tokens import place_in, token_at
from ..history.earlier import as_labelled, load_versions, view_of_version
from ..transfer.placeholders import for_damaged
from ..waiting.held import HeldRequests, shown, summary_of
from ..waiting.import_queue import ImportQueue

# Given the position after which to go on, or None, it adds to the page. It returns the next position if it has more.
Section: TypeAlias = Callable[[Any], Awaitable[Any]]

_DEFAULT_LIMIT = 100
# A queued memory is only shown, so whose it will be, and in which session, does not matter.
_NOT_YET_STORED = Origin("queued", "queued")


async def export_subject(op: Operation, query: SubjectExportQuery) -> SubjectExportPage:
    name = speak_of(op, query.subject)
    decision, asked = op.require("subject_access"), name.handle + (query.only or "")
    if query.pagination_token:
        until, first, after = json.loads(place_in(op, query.pagination_token, asked))
    else:
        # The end is fixed, or paging would chase the events that its own requests add.
        until, first, after = (await op.read(partial(audit_log.head, tenant=op.tenant)))[0], 0, None
    filling = _Filling(op, name, op.page_size(query.limit or _DEFAULT_LIMIT), until)
    sections = [section for title, section in filling.sections.items() if query.only in (None, title)]
    for place, section in list(enumerate(sections))[first:]:
        if filling.is_full or (after := await section(after)) is not None:
            filling.page.next_token = token_at(op, json.dumps([until, place, after]), asked)
            break
    op.event.decision, op.event.result_count = decision, filling.size
    op.event.disclosed = {name.out_of_id(memory_id): mode for memory_id, mode in op.event.disclosed.items()}
    return filling.page


class _Filling:
    def __init__(self, op: Operation, name: Name, limit: int, until: int) -> None:
        self._op = op
        self._name = name
        self._limit = limit
        self._until = until
        self._bytes_left = op.services.settings.max_body_bytes
        self.size = 0
        self.page = SubjectExportPage(memories=[], versions=[], held=[], queued=[], accesses=[])
        self.sections: dict[str, Section] = {
            "memories": self._memories,
            "versions": self._versions,
            "held": self._held,
            "queued": self._queued,
            "accesses": self._accesses,
        }

    @property
    def is_full(self) -> bool:
        return self.size >= self._limit or self._bytes_left <= 0

    def _count(self, size: int) -> None:
        self.size += 1
        self._bytes_left -= size

    async def _memories(self, after: str | None) -> str | None:
        op, entries = self._op, []
        read = partial(subject_rows.entries_after, name=self._name, after=after or "", limit=self._limit + 1)
        found = await op.read(read, heavy=True)
        for entry in found:
            if not self.is_full:
                entries.append(entry)
                self._count(entry.size)
        stored = await op.load_intact(entries)
        for entry in entries:
            if memory := stored.get(entry.memory_id):
                view = op.show(entry, memory, op.decide("view", entry), if_expired=True, if_withdrawn=True)
            self.page.memories.append(view.memory if memory else for_damaged(op, entry))
        op.rely_on_standing(entries)
        return entries[-1].memory_id if len(found) > len(entries) else None

    async def _versions(self, after: Any) -> Any:
        op, (after_id, version) = self._op, after or ("", 0)
        read = partial(subject_rows.stamps_after, name=self._name, after=after_id, version=version)
        stamps = await op.read(partial(read, limit=self._limit + 1), heavy=True)
        entries = await op.entries({stamp.memory_id for stamp in stamps})
        op.rely_on_standing(entries.values())
        for stamp in stamps:
            if self.is_full:
                return after
            entry = entries.get(stamp.memory_id)
            if entry is None or entry.subject_hash != self._name.hash:
                raise Stale
            if (memory := (await load_versions(op, entry, [stamp])).get(stamp.version)) is None:
                raise damaged(op.services.router, entry)
            labelled = as_labelled(entry, stamp, memory)
            view = op.show(labelled, memory, view_of_version(op, entry, labelled), if_expired=True, if_withdrawn=True)
            stored_at = format_time(stamp.stored_at)
            earlier = EarlierVersion(
                version=stamp.version, stored_at=stored_at, writer=stamp.writer, memory=view.memory
            )
            self.page.versions.append(earlier)
            self._count(len(earlier.model_dump_json()))
            after = (stamp.memory_id, stamp.version)
        return None

    async def _held(self, after: int | None) -> int | None:
        op, held = self._op, HeldRequests(self._op.services)
        found = await op.read(partial(reviews.of_subject, tenant=op.tenant, subject_hash=self._name.hash), heavy=True)
        for review in (review for review in found if review.sequence > (after or 0)):
            if self.is_full:
                return after
            # What was proposed about somebody else is not this subject's to have.
            proposed = await held.proposed(op, review) if review.subject_hash == self._name.hash else None
            self.page.held.append(summary_of(review, proposed and shown(op, review, proposed)))
            self._count(len(self.page.held[-1].model_dump_json()))
            after = review.sequence
        return None

    async def _queued(self, after: Any) -> Any:
        op, queue, start = self._op, ImportQueue(self._op.services), tuple(after or ("", 0))
        items = await op.read(partial(subject_rows.import_items, name=self._name), heavy=True)
        for item in (item for item in items if item.handle and (item.task_id, item.place) > start):
            if self.is_full:
                return after
            # It is gone if its task has applied it meanwhile.
            for body in (await op.services.router.fetch(HOLDING, queue.home_of(item.task_id), [item.handle])).values():
                labels = describe(op, memory := decode(body), origin=_NOT_YET_STORED)
                view = op.show(labels, memory, op.decide("view", labels), if_expired=True)
                self.page.queued.append(QueuedMemory(task_id=item.task_id, memory=view.memory))
                self._count(len(body))
            after = (item.task_id, item.place)
        return None

    async def _accesses(self, after: int | None) -> int | None:
        name, tag, room = self._name, self._op.hasher.tag, self._limit - self.size
        kind, subject_id = name.subject.kind, name.subject.id

        def read(session: Session) -> tuple[list[SubjectAccess], int | None]:
            buried = set(subject_rows.buried_ids(session, name))
            # An id that another subject has taken since is no longer a way to this one's events.
            ids = {
                *subject_rows.live_ids(session, name),
                *(buried - catalog.get_many(session, name.tenant, buried).keys()),
            }
            known_as = {name.out_of_id(each): each for each in ids} | {each: each for each in ids}
            wanted = [tag("subject", kind, subject_id), *(tag("memory", each) for each in (name.handle, *known_as))]
            wanted += [tag("actor", subject_id)] if kind == "agent" else []
            found = subject_rows.tagged(session, name, wanted, after or 0, self._until, room + 1)
            entries = sorted(mentions.entries_at(session, name.tenant, found[:room]), key=lambda entry: entry.sequence)
            return [_access(entry, known_as) for entry in entries], found[room - 1] if len(found) > room else None

        self.page.accesses, position = await self._op.read(read, heavy=True)
        self.size += len(self.page.accesses)
        return position


def _access(entry: AuditEntry, known_as: dict[str, str]) -> SubjectAccess:
    event = entry.event
    involved = (event.target_memory_id, *(event.lineage_refs or ()))
    return SubjectAccess(
        sequence=entry.sequence,
        timestamp=event.timestamp,
        operation=entry.operation,
        action=event.action,
        decision=event.decision.decision,
        role=entry.role,
        agent=event.actor.id,
        acting_for=event.policy_context.acting_for_subject,
        memory_ids=[known_as[each] for each in involved if each in known_as],
        disclosed={known_as[each]: mode for each, mode in entry.disclosed.items() if each in known_as},
    )
