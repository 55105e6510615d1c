"""What every dialect reads from the gateway's answers."""

from memwarden.protocol import Json

from ..governance.content.extensions import REVIEW_ID


def redaction_of(view: Json) -> str | None:
    """The return mode, unless the view is raw."""
    return None if view["return_mode"] == "raw" else str(view["return_mode"])


def object_under(memory: Json, extension: str) -> Json:
    """Any MGP client can put anything under a dialect's keys."""
    value = memory.get("extensions", {}).get(extension)
    return value if isinstance(value, dict) else {}


def review_of(written: Json) -> str | None:
    """The id of the review, if the write is held."""
    is_held = written.get("resolution") == "pending_review"
    return written["memory"]["backend_ref"][REVIEW_ID] if is_held else None
