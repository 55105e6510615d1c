"""A memorywire store over the gateway. Needs the extra `memorywire`."""

import importlib.util

if importlib.util.find_spec("memorywire") is None:
    raise ModuleNotFoundError("The memorywire store needs: pip install 'memorywire>=0.5,<0.6'", name="memorywire")

from ._store import MemwardenStore

__all__ = ["MemwardenStore"]
