"""An ONNX model in this process."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from memwarden_adapters.embedder import PROBE, EmbeddingFailed, ModelIdentity, ModelUnavailable, Vectors, unit_rows

from .model_files import ModelFiles

# As many as the gateway has calls under way, so that a query never waits for a thread.
_THREADS = 8
_POOLED = "sentence_embedding"
_POOLINGS: dict[str, Callable[[Vectors], Vectors]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "max": lambda tokens: tokens.max(axis=0),
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
}


class LocalEmbedder:
    is_remote = False

    def __init__(self, name: str) -> None:
        try:
            files = ModelFiles.find(name)
            self._load(files)
            self.identity = ModelIdentity(name, files.digest(), self._embed_one(PROBE).size)
        except ModelUnavailable:
            raise
        # Neither library's errors have a narrower base.
        except Exception as error:
            raise ModelUnavailable(" ".join(f"{type(error).__name__}: {error}".split())) from None
        self._threads = ThreadPoolExecutor(_THREADS, "memwarden-embed")

    async def embed(self, texts: Sequence[str]) -> Vectors:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._embed, texts)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _load(self, files: ModelFiles) -> None:
        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding, tokenizer.truncation = None, Truncation(files.most_tokens)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # The runtime's own threads spin between calls, on cores that requests need.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(files.weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = _POOLED if _POOLED in outputs else outputs[0]
        if self._output != _POOLED and files.has_dense_layer:
            raise ModelUnavailable("its ONNX file lacks the model's last, dense layer")
        if files.pooling not in _POOLINGS:
            raise ModelUnavailable(f"its pooling, {files.pooling}, is none of {', '.join(_POOLINGS)}")
        self._pool = _POOLINGS[files.pooling]

    def _embed(self, texts: Sequence[str]) -> Vectors:
        # One at a time: a quantised model scales a whole batch together, so a vector would depend on its neighbours.
        try:
            rows = [self._embed_one(text) for text in texts]
        except Exception as error:
            raise EmbeddingFailed(f"it raised {type(error).__name__}", blames_text=True) from None
        return unit_rows(rows)

    def _embed_one(self, text: str) -> Vectors:
        # A "[SEP]" that somebody wrote is text like any other.
        ids = np.array([self._tokenizer.encode(text, encode_special_tokens=True).ids], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        output: Vectors = self._session.run([self._output], {name: known[name] for name in self._inputs})[0][0]
        return output if output.ndim == 1 else self._pool(output)
