"""The types of settings."""

import re
from pathlib import Path
from typing import Annotated, TypeAlias, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

T = TypeVar("T")


def user_path(given: Path | str) -> Path:
    # Between TOML's double quotes, C:\temp holds a tab.
    if re.search(r"[\x00-\x1f]", text := str(given)):
        raise ValueError(f"{text!r} holds a control character: in TOML, a path with \\ needs 'single quotes'")
    try:
        return Path(given).expanduser()
    except RuntimeError:
        raise ValueError(f"{text!r} names no user's home folder: yours is ~/") from None


Choice: TypeAlias = Annotated[T, BeforeValidator(lambda value: str(value).strip().lower().replace("-", "_"))]
UserPath: TypeAlias = Annotated[Path, AfterValidator(user_path)]
Size: TypeAlias = Annotated[int, Field(ge=1, le=2**40)]
