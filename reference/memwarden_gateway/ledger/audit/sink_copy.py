"""Copies events to the sink ahead of their commit, and corrects the copy when the commit does not follow."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from memwarden.protocol import AccessDecision, AuditEvent
from memwarden_adapters.sql.base import SqlDatabase
from memwarden_adapters.sql.session import Session

from ..failures import ledger_error
from . import audit_log
from .events import Sealed, unseal
from .sink import AuditSink


class Appended(NamedTuple):
    tenant: str
    sequence: int
    sealed: Sealed

    @property
    def event(self) -> AuditEvent:
        return unseal(self.sealed.header, self.sealed.details).event

    def is_stored(self, session: Session) -> bool:
        return any(row.hash == self.sealed.hash for row in audit_log.stored(session, self.tenant, self.sequence - 1, 1))


class SinkCopy:
    """For one commit at a time."""

    def __init__(self, database: SqlDatabase, sink: AuditSink) -> None:
        self._database = database
        self._sink = sink
        self._corrections: list[AuditEvent] = []
        """Those that the sink has yet to take. No other event goes before them, so they never pile up."""
        self._written: list[Appended] = []
        self._may_have_committed = False

    async def write(self, appended: list[Appended]) -> None:
        """Call last in the transaction."""

        def write(_: Session) -> None:
            self._write_corrections()
            # A write that fails may still leave some whole lines.
            self._written = appended
            self._sink.write(each.event for each in appended)
            self._may_have_committed = True

        try:
            await self._database.write(write, heavy=True)
        except OSError as error:
            raise ledger_error(error, "audit log") from error

    def confirm(self) -> None:
        self._written, self._may_have_committed = [], False

    async def correct(self) -> None:
        """Call when the transaction has failed."""
        if self._written and (reason := await self._what_went_wrong(self._written[-1])):
            decision = AccessDecision(
                decision="deny", reason_code=reason, applied_rules=[], return_mode="metadata_only"
            )
            self._corrections = [each.event.model_copy(update={"decision": decision}) for each in self._written]
            with suppress(OSError):
                await asyncio.to_thread(self._write_corrections)
        self.confirm()

    async def _what_went_wrong(self, last: Appended) -> str | None:
        """A commit can succeed and still be reported as failed."""
        if not self._may_have_committed:
            return "not_committed"
        try:
            # As a writer, so as to wait for a commit that the server is still making.
            async with self._database.transaction([last.tenant]):
                is_stored = await self._database.write(last.is_stored)
        except self._database.Error:
            return "commit_unconfirmed"
        return None if is_stored else "not_committed"

    def _write_corrections(self) -> None:
        if self._corrections:
            self._sink.write(self._corrections)
            self._corrections = []
