"""The refusal of work for which there is no room now."""

from memwarden import BackendError

REASON = "overloaded"


def overloaded(full: str, limit: int, setting: str | None = None) -> BackendError:
    """`full` says what is counted. Nothing was done, so the caller may send the same again."""
    named = {"setting": setting} if setting else {}
    message = f"Too busy: at the limit of {limit} {full}{f' ({setting})' if setting else ''}. Try again in 1 s."
    details = {"backend": "gateway", "reason": REASON, "limit": limit, "retryable": True, "retry_after_seconds": 1}
    return BackendError(message, {**details, **named}, status=503)
