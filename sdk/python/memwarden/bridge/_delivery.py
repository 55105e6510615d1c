"""Sends one spooled commit. Its memory's id is fixed beforehand, so sending it again can store nothing more."""

import json
import logging
from datetime import UTC, datetime, timedelta

from .._client import MGPClient
from .._errors import GatewayUnreachableError, MGPError
from .._exchange import _worth_retrying

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_OUTCOMES = {"already_delivered": "delivered", "erased_since": "erased", "purged_since": "purged"}
_NOT_ITS_FAULT = (": this header is required", "extensions.memwarden:queued: ")
log = logging.getLogger("memwarden.bridge")


def deliver(client: MGPClient, accepted_at: int, body: bytes) -> str:
    """Returns the outcome, or raises the error of an attempt that is to be repeated."""
    commit = json.loads(body)
    memory = commit["memory"] | {
        "created_at": (_EPOCH + timedelta(microseconds=accepted_at)).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        "extensions": {"memwarden:queued": True},
    }
    try:
        client.write_memory(commit["context"], memory, merge_hint=commit["hint"], request_id=memory["memory_id"])
    except MGPError as error:
        reason = error.details.get("reason", error.code)
        # A wrong address or key, a missing header or an older gateway is no fault of the commit, and can be put right.
        is_misconfigured = (
            error.status == 401 or reason == "foreign_origin" or any(each in error.message for each in _NOT_ITS_FAULT)
        )
        if is_misconfigured or isinstance(error, GatewayUnreachableError) or _worth_retrying(error):
            raise
        if reason not in _OUTCOMES:
            log.warning("The gateway refused the commit %s: %s", memory["memory_id"], reason)
        return _OUTCOMES.get(reason, "refused")
    return "delivered"
