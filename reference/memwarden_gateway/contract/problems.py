"""The errors for input that is malformed or too large. They name the place and never quote the value."""

from collections.abc import Iterable

from pydantic import ValidationError

from memwarden import InvalidObjectError

_LONGEST_PATH = 300


def field_path(steps: Iterable[str | int]) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).removeprefix(".")
    return path[:_LONGEST_PATH].encode(errors="backslashreplace").decode() or "body"


def invalid(field: str, problem: str) -> InvalidObjectError:
    return InvalidObjectError(f"{field}: {problem}", {"field": field, "reason": "invalid_field"})


def first_problem(error: ValidationError, whole: str = "body", if_unknown: str | None = None) -> InvalidObjectError:
    """`whole` names the document, and `if_unknown` is what to say of a field that the model does not have."""
    problem = error.errors()[0]
    message = if_unknown if if_unknown and problem["type"] == "extra_forbidden" else problem["msg"]
    return invalid(field_path(problem["loc"] or [whole]), message)


def over_limit(field: str, setting: str, limit: int, unit: str, *, status: int = 400) -> InvalidObjectError:
    details = {"field": field, "reason": "over_limit", "setting": setting, "limit": limit}
    return InvalidObjectError(f"{field}: over the limit of {limit} {unit} ({setting})", details, status=status)
