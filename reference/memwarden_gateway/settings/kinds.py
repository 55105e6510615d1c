"""The types of settings."""

from pathlib import Path
from typing import Annotated, TypeAlias, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

T = TypeVar("T")

Choice: TypeAlias = Annotated[T, BeforeValidator(lambda value: str(value).strip().lower().replace("-", "_"))]
UserPath: TypeAlias = Annotated[Path, AfterValidator(Path.expanduser)]
Size: TypeAlias = Annotated[int, Field(ge=1, le=2**40)]
