"""Finds a model's files, in a folder or on Hugging Face, and reads how it is meant to be run."""

import hashlib
import json
import os
import re
from collections.abc import Container
from pathlib import Path
from typing import Any, NamedTuple, Self

from huggingface_hub import hf_hub_download, list_repo_files, try_to_load_from_cache

from memwarden_adapters.embedder import ModelUnavailable

_TOKENIZER = "tokenizer.json"
_WEIGHTS_BEST_FIRST = [
    f"{folder}{name}.onnx"
    for name in ("model_quantized", "model_quint8_avx2", "model_int8", "model")
    for folder in ("onnx/", "")
]
_MODULES, _POOLING = "modules.json", "1_Pooling/config.json"
_SENTENCE_CONFIG, _TOKENIZER_CONFIG = "sentence_bert_config.json", "tokenizer_config.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_MOST_TOKENS = 512


class ModelFiles(NamedTuple):
    weights: Path
    tokenizer: Path
    pooling: str
    most_tokens: int
    has_dense_layer: bool

    @classmethod
    def find(cls, name: str) -> Self:
        folder = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises for an unknown user)
        if not folder.is_dir():
            if not _HUB_NAME.fullmatch(name):
                raise ModelUnavailable("it is neither a folder nor a Hugging Face name such as Xenova/all-MiniLM-L6-v2")
            folder = _cached(name) or _download(name)
        weights = _choose_weights(_present(folder))
        length = _config(folder, _SENTENCE_CONFIG).get("max_seq_length")
        length = length or _config(folder, _TOKENIZER_CONFIG).get("model_max_length") or _MOST_TOKENS
        is_dense = any(module["type"].endswith("Dense") for module in _config(folder, _MODULES))
        return cls(folder / weights, folder / _TOKENIZER, _pooling(folder), int(min(length, _MOST_TOKENS)), is_dense)

    def digest(self) -> str:
        """The same wherever the files are kept."""
        whole = hashlib.sha256(f"{self.pooling} {self.most_tokens}".encode())
        for path in (self.tokenizer, *sorted(self.weights.parent.glob(f"{self.weights.name}*"))):
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.hexdigest()


def _present(folder: Path) -> set[str]:
    return {name for name in (_TOKENIZER, *_WEIGHTS_BEST_FIRST) if (folder / name).is_file()}


def _choose_weights(names: Container[str]) -> str:
    weights = next((name for name in _WEIGHTS_BEST_FIRST if name in names), None)
    if weights is None or _TOKENIZER not in names:
        raise ModelUnavailable(f"it has no {_TOKENIZER if weights else 'model.onnx or onnx/model.onnx'}")
    return weights


def _cached(name: str) -> Path | None:
    """A model that is here is not looked up again, so a restart needs no network and never changes the weights."""
    tokenizer = try_to_load_from_cache(name, _TOKENIZER)
    is_whole = isinstance(tokenizer, str) and len(_present(Path(tokenizer).parent)) > 1
    return Path(str(tokenizer)).parent if is_whole else None


def _download(name: str) -> Path:
    try:
        offered = list_repo_files(name)
        weights = _choose_weights(offered)
        configs = (_MODULES, _POOLING, _SENTENCE_CONFIG, _TOKENIZER_CONFIG, _TOKENIZER)
        # The weights come last, so that an interrupted download is not taken for a whole one.
        for file in [each for each in offered if each in configs or each.startswith(f"{weights}_data")]:
            hf_hub_download(name, file)
        return Path(hf_hub_download(name, weights)).parents[weights.count("/")]
    except ModelUnavailable:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
        raise ModelUnavailable(f"there is no such folder, and Hugging Face did not supply it ({cause})") from None


def _config(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}


def _pooling(folder: Path) -> str:
    config = _config(folder, _POOLING)
    flagged = [name.removeprefix("pooling_mode_") for name, value in config.items() if value is True]
    modes = [re.sub("_tokens?$", "", name) for name in flagged if f"pooling_mode_{name}" in config]
    return str(config.get("pooling_mode") or "+".join(modes) or "mean")
