"""A memorywire store over the gateway. Needs the extra `memorywire`."""

import importlib.util

if importlib.util.find_spec("memorywire") is None:
    raise ModuleNotFoundError("The memorywire store needs: pip install 'memwarden[memorywire]'", name="memorywire")

from ._store import MemwardenStore

__all__ = ["MemwardenStore"]
