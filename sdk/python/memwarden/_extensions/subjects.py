"""All that is held on a person: access, erasure and legal holds."""

from __future__ import annotations

from .._calling import Calling, Context, Reply, as_payload
from .._requests import without_none
from .._steps import operation
from ..protocol import Json, Subject, _subjects
from ..protocol._subjects import ErasureResult, HoldPage, LegalHold, SubjectExportPage


class SubjectsOperations(Calling):
    @operation
    def export_subject(
        self,
        policy_context: Context,
        subject: Subject | Json,
        *,
        limit: int | None = None,
        pagination_token: str | None = None,
        request_id: str | None = None,
    ) -> Reply[SubjectExportPage]:
        """Return one page of all that is held on a subject. Go on until a page has no `next_token`."""
        payload = without_none(subject=as_payload(subject), limit=limit, pagination_token=pagination_token)
        return self._call(_subjects.EXPORT_SUBJECT, policy_context, payload, request_id)

    @operation
    def erase_subject(
        self,
        policy_context: Context,
        subject: Subject | Json,
        *,
        dry_run: bool | None = None,
        reason: str | None = None,
        request_id: str | None = None,
    ) -> Reply[ErasureResult]:
        """Erase a subject. Keep the receipt, since the gateway does not. If it is pending, repeat for a newer one."""
        payload = without_none(subject=as_payload(subject), dry_run=dry_run, reason=reason)
        return self._call(_subjects.ERASE_SUBJECT, policy_context, payload, request_id)

    @operation
    def place_hold(
        self,
        policy_context: Context,
        reason: str,
        *,
        subject: Subject | Json | None = None,
        memory_id: str | None = None,
        request_id: str | None = None,
    ) -> Reply[LegalHold]:
        """Block the purge and erasure of a subject's memories, or of one memory."""
        whose = None if subject is None else as_payload(subject)
        payload = without_none(subject=whose, memory_id=memory_id, reason=reason)
        return self._call(_subjects.PLACE_HOLD, policy_context, payload, request_id)

    @operation
    def list_holds(
        self,
        policy_context: Context,
        *,
        limit: int | None = None,
        pagination_token: str | None = None,
        request_id: str | None = None,
    ) -> Reply[HoldPage]:
        """Return one page of the tenant's legal holds, oldest first."""
        payload = without_none(limit=limit, pagination_token=pagination_token)
        return self._call(_subjects.LIST_HOLDS, policy_context, payload, request_id)

    @operation
    def release_hold(
        self, policy_context: Context, hold_id: str, *, reason: str | None = None, request_id: str | None = None
    ) -> Reply[LegalHold]:
        """End a legal hold, and return it as it was."""
        payload = without_none(hold_id=hold_id, reason=reason)
        return self._call(_subjects.RELEASE_HOLD, policy_context, payload, request_id)
