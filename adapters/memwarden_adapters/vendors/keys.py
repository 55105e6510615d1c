"""A vendor's API key, which must fit in a header. No message quotes it."""

import os
from typing import Annotated, TypeAlias

from pydantic import AfterValidator, SecretStr

from ..interface import AdapterUnavailable


def _without_spaces(key: SecretStr) -> SecretStr:
    if not all("!" <= character <= "~" for character in key.get_secret_value()):
        raise ValueError("it must be printable ASCII, with no spaces")
    return key


ApiKey: TypeAlias = Annotated[SecretStr, AfterValidator(_without_spaces)]


def key_in_environment(*variables: str) -> str | None:
    """The first that is set."""
    return next(filter(None, map(os.environ.get, variables)), None)


def key_for(vendor: str, given: SecretStr | None, *variables: str) -> str:
    """The option, or else the environment's. Empty if there is none."""
    key = ((given and given.get_secret_value()) or key_in_environment(*variables) or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise AdapterUnavailable(f"The {vendor} API key holds a character that cannot be sent in a header.")
    return key
