"""The errors for input that is malformed or too large. They name the place and never quote the value."""

from collections.abc import Iterable

from memwarden import InvalidObjectError

_LONGEST_PATH = 300


def field_path(steps: Iterable[str | int]) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).removeprefix(".")
    return path[:_LONGEST_PATH].encode(errors="backslashreplace").decode() or "body"


def invalid(field: str, problem: str) -> InvalidObjectError:
    return InvalidObjectError(f"{field}: {problem}", {"field": field, "reason": "invalid_field"})


def over_limit(field: str, setting: str, limit: int, unit: str, *, status: int = 400) -> InvalidObjectError:
    details = {"field": field, "reason": "over_limit", "setting": setting, "limit": limit}
    return InvalidObjectError(f"{field}: over the limit of {limit} {unit} ({setting})", details, status=status)
