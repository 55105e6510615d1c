"""Cognee's folder, and the environment that keeps Cognee in it and off the network."""

import json
import os
from pathlib import Path

from filelock import FileLock

from ...embedder import ModelIdentity
from ...interface import AdapterUnavailable
from ...standalone import UseMark
from ...syncing import sync

FORMAT_FILE = "memwarden.json"
_FORMAT = 1
_SWITCHES = {
    "ALLOW_HTTP_REQUESTS": "false",
    "CACHING": "false",
    "COGNEE_LOG_FILE": "false",
    "COGNEE_LOG_SEARCH_HISTORY": "false",
    "COGNEE_SKIP_CONNECTION_TEST": "true",
    # Each dataset has vector files of its own only with this.
    "ENABLE_BACKEND_ACCESS_CONTROL": "true",
    "GLINER_AUTO_INSTALL": "false",
    "GRAPH_DATABASE_SUBPROCESS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "ORT_DISABLE_TELEMETRY": "1",
    # Otherwise each query opens a connection, and ingestion makes some for each record.
    "POOL_ARGS": '{"pool_size": 4}',
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "TELEMETRY_DISABLED": "1",
    "VECTOR_DB_SUBPROCESS_ENABLED": "false",
}
_PLACES = {
    "CACHE_ROOT_DIRECTORY": "cache",
    "COGNEE_LOGS_DIR": "logs",
    "DATA_ROOT_DIRECTORY": "data",
    "HOME": "home",
    "SYSTEM_ROOT_DIRECTORY": "system",
    "TMPDIR": "tmp",
}
_EMPTY_ENV_FILE = "empty.env"


def claim(root: Path, model: ModelIdentity, mark: UseMark) -> None:
    path = root / FORMAT_FILE
    if not path.exists():
        mark.require_unset(root, "--data-dir")
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    ours = {"format": _FORMAT, "folder": str(root), "model": model.name, "digest": model.digest}
    with FileLock(root / "claim.lock", mode=0o600):
        if not path.exists():
            # A scrub deletes the files that it does not know.
            if any(each.name != "claim.lock" for each in root.iterdir()):
                raise AdapterUnavailable(f"{root} holds files that are not Memwarden's.")
            path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(json.dumps(ours))
            sync([path, root])
    try:
        found = json.loads(path.read_text())
    except ValueError:
        found = None
    if not isinstance(found, dict) or found.keys() != ours.keys() or found["format"] != _FORMAT:
        raise AdapterUnavailable(f"{path} is damaged, or needs a later Memwarden.")
    if found["folder"] != ours["folder"]:
        raise AdapterUnavailable(f"Cognee stores absolute paths, so {root} works only as {found['folder']}.")
    if found["digest"] != model.digest:
        raise AdapterUnavailable(
            f"{root} holds the vectors of another model, {found['model']}. "
            "Start with that one, or migrate to a new data directory."
        )
    for name in _PLACES.values():
        (root / name).mkdir(mode=0o700, exist_ok=True)
    (root / _EMPTY_ENV_FILE).touch(mode=0o600)


def environment(root: Path, model: ModelIdentity) -> dict[str, str]:
    """Nothing else is inherited, so no key or setting of the user's own Cognee is picked up."""
    return {
        **{name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ},
        **_SWITCHES,
        **{variable: str(root / name) for variable, name in _PLACES.items()},
        # Otherwise a `.env` in any folder above would override all this.
        "COGNEE_ENV_FILE": str(root / _EMPTY_ENV_FILE),
        "EMBEDDING_PROVIDER": "fastembed",
        "EMBEDDING_MODEL": model.digest,
        "EMBEDDING_DIMENSIONS": str(model.dimensions),
        "LC_ALL": "C.UTF-8",
    }
