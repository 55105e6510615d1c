"""For the protocols in which null stands for a field that is left out."""

from typing import Any

from pydantic import model_validator


class NullIsAbsent:
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given
