"""Opens Mem0 on a folder of embedded Qdrant, with nothing that could call out, and guards the collection's model."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qdrant_client import QdrantClient

from ...embedder import ModelIdentity
from ...interface import AdapterUnavailable
from .sdk import Memory, spacy_models

# Mem0 insists on building a language model and an embedder. Both are thrown away before any call.
_UNUSED = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:0"}}


class ModelFile:
    """Names the model whose vectors a collection holds."""

    def __init__(self, folder: Path, collection: str, model: ModelIdentity) -> None:
        self._path = folder / f"memwarden-{collection}.json"
        self._model = model
        self.is_written = self._path.exists()
        if not self.is_written:
            return
        try:
            found = json.loads(self._path.read_bytes())
            name, digest = {1: (found["model"], found["digest"])}[found["format"]]
        except (ValueError, KeyError, TypeError):
            raise AdapterUnavailable(f"{self._path} is damaged, or needs a later Memwarden.") from None
        if digest != model.digest:
            raise AdapterUnavailable(f"The vectors in {folder} were made by another model: use {name}, as it was then.")

    def write(self) -> None:
        draft = self._path.with_suffix(".tmp")
        draft.touch(0o600)
        draft.write_text(json.dumps({"format": 1, "model": self._model.name, "digest": self._model.digest}))
        draft.replace(self._path)
        self.is_written = True


@contextmanager
def open_qdrant(folder: Path) -> Iterator[QdrantClient]:
    try:
        client = QdrantClient(path=str(folder), force_disable_check_same_thread=True)
    except RuntimeError:
        raise AdapterUnavailable(
            f"Another process has {folder} open. In-process Mem0 admits one: stop the other, and do not use --workers."
        ) from None
    try:
        yield client
    finally:
        client.close()


def open_mem0(client: QdrantClient, folder: Path, collection: str, model: ModelIdentity) -> Any:
    if client.collection_exists(collection):
        size = getattr(client.get_collection(collection).config.params.vectors, "size", None)
        if size != model.dimensions:
            raise AdapterUnavailable(
                f"The vectors in {folder} have {size} dimensions and those of {model.name} have {model.dimensions}: "
                "give the model that made them."
            )
    store = {
        "client": client,
        "path": str(folder),
        "collection_name": collection,
        "embedding_model_dims": model.dimensions,
        "on_disk": True,
    }
    config = {"vector_store": {"provider": "qdrant", "config": store}, "history_db_path": ":memory:"}
    # Given a client, Mem0 takes Qdrant for a server and asks for indexes, which draws a warning.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        memory = Memory.from_config({**config, "embedder": _UNUSED, "llm": _UNUSED})
    memory.llm = memory.embedding_model = None
    # Where spaCy or fastembed is installed, Mem0 would download models for them. It has no switch for that.
    memory.vector_store._bm25_encoder = False
    spacy_models._load_failed_full = spacy_models._load_failed_lemma = True
    return memory
