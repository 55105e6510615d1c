"""What a refusal needs of JSON-RPC, without loading the `mcp` package."""

from pydantic_core import from_json

SERVER_ERROR = -32000
_ID_WITHIN_BYTES = 64 * 1024


def id_near_start(frame: bytes) -> int | str | None:
    """Of a frame that may be too large to read whole."""
    try:
        found = from_json(frame[:_ID_WITHIN_BYTES], allow_partial=True)["id"]
    except (ValueError, TypeError, KeyError):
        return None
    return found if type(found) in (int, str) else None
