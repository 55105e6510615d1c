"""Sends one spooled commit. Its memory's id is fixed beforehand, so sending it again can store nothing more."""

import json
import logging
from datetime import UTC, datetime, timedelta

from .._client import MGPClient
from .._errors import GatewayUnreachableError, MGPError
from .._exchange import is_worth_retrying

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_OUTCOMES = {"already_delivered": "delivered", "erased_since": "erased", "purged_since": "purged"}
_PARKED_FOR = timedelta(days=7)
log = logging.getLogger("memwarden.bridge")


def deliver(client: MGPClient, accepted_at: int, body: bytes) -> str | None:
    """Returns the outcome, or None if it takes other settings. Raises if the attempt is to be repeated."""
    commit, accepted = json.loads(body), _EPOCH + timedelta(microseconds=accepted_at)
    memory = commit["memory"] | {
        "created_at": accepted.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        "extensions": {"memwarden:queued": True},
    }
    try:
        client.write_memory(commit["context"], memory, merge_hint=commit["hint"], request_id=memory["memory_id"])
    except MGPError as error:
        reason = reason_of(error)
        # A wrong address or key, or an older gateway, is no fault of the commit, and can be put right.
        is_misconfigured = (
            error.status == 401
            or reason in ("foreign_origin", "no_such_route")
            or error.details.get("field") == "extensions.memwarden:queued"
        )
        if is_misconfigured or isinstance(error, GatewayUnreachableError) or is_worth_retrying(error):
            raise
        needs_other_settings = reason.endswith("_mismatch") or error.message.endswith("this header is required")
        if needs_other_settings and datetime.now(UTC) - accepted < _PARKED_FOR:
            log.warning("The commit %s is set aside until the next start: %s", memory["memory_id"], error.message)
            return None
        if reason not in _OUTCOMES:
            log.warning("The gateway refused the commit %s: %s", memory["memory_id"], reason)
        return _OUTCOMES.get(reason, "refused")
    return "delivered"


def reason_of(error: MGPError) -> str:
    return str(error.details.get("reason", error.code))
