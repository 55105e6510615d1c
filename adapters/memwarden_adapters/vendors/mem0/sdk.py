"""Imports Mem0 so that it reports nothing, logs nothing and leaves the home folder alone."""

import logging
import os
from tempfile import TemporaryDirectory

os.environ["MEM0_TELEMETRY"] = "False"

# Its messages quote memories.
logging.getLogger("mem0").setLevel(logging.CRITICAL + 1)

# The import writes an id for telemetry, which nothing needs afterwards.
with TemporaryDirectory(prefix="memwarden-mem0-") as _folder:
    _users_folder = os.environ.get("MEM0_DIR")
    os.environ["MEM0_DIR"] = _folder
    try:
        from mem0 import Memory, MemoryClient
        from mem0.exceptions import MemoryError as Mem0Error
        from mem0.memory import telemetry
        from mem0.utils import spacy_models
    finally:
        del os.environ["MEM0_DIR"]
        if _users_folder is not None:
            os.environ["MEM0_DIR"] = _users_folder

__all__ = ["Mem0Error", "Memory", "MemoryClient", "spacy_models", "telemetry"]
