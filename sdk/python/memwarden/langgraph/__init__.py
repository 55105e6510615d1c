"""A LangGraph store over the gateway. Needs the extra `langgraph`."""

import importlib.util

if importlib.util.find_spec("langgraph") is None:
    raise ModuleNotFoundError("The LangGraph store needs: pip install 'langgraph>=1.3'", name="langgraph")

from ._records import NotAsWrittenError
from ._store import MemwardenStore

__all__ = ["MemwardenStore", "NotAsWrittenError"]
