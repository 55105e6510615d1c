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


def key_in_environment(vendor: str) -> str | None:
    """Our variable outranks the vendor's own."""
    return os.environ.get(f"MGP_{vendor.upper()}_API_KEY") or os.environ.get(f"{vendor.upper()}_API_KEY")


def key_for(vendor: str, given: SecretStr | None) -> str:
    """The option, or else the environment's. Empty if there is none."""
    key = ((given and given.get_secret_value()) or key_in_environment(vendor) or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise AdapterUnavailable(f"The {vendor} API key holds a character that cannot be sent in a header.")
    return key
