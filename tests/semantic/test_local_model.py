"""A real model, run in the gateway's process."""

import asyncio
import json
import sys
from contextlib import closing

import numpy as np
import pytest

from memwarden_gateway.settings import SettingsError

from .helpers import MINILM, search_modes

TEXTS = ["Alice is allergic to peanuts", "Bob drives a red Volvo", "The weekly planning meeting starts at nine"]


@pytest.fixture(scope="module")
def minilm():
    from memwarden_gateway.embedding.local import LocalEmbedder

    with closing(LocalEmbedder(MINILM)) as embedder:
        yield embedder


@pytest.fixture
def folder_with(minilm, tmp_path):
    from memwarden_gateway.embedding.model_files import ModelFiles

    def make(configs):
        files, folder = ModelFiles.find(MINILM), tmp_path / "model"
        (folder / "1_Pooling").mkdir(parents=True)
        (folder / "model.onnx").symlink_to(files.weights)
        (folder / "tokenizer.json").symlink_to(files.tokenizer)
        for name, config in configs.items():
            (folder / name).unlink(missing_ok=True)
            (folder / name).write_text(json.dumps(config))
        return str(folder)

    return make


def embed(embedder, *texts):
    return asyncio.run(embedder.embed(texts))


def test_a_search_finds_by_meaning_and_nothing_that_is_unrelated(minilm, start_gateway, no_indexer):
    gateway = start_gateway(embedding_model=MINILM)
    ana = gateway.agent()
    ana.write(TEXTS[0])
    ana.load([ana.memory(text) for text in TEXTS[1:]])
    assert ana.found("What should I avoid feeding Alice?") == [TEXTS[0]]
    assert ana.found("nut intolerance") == [TEXTS[0]]
    (result,) = ana.results("Which car does he own?")
    assert (result["consumable_text"], result["retrieval_mode"], result["matched_terms"]) == (TEXTS[1], "hybrid", [])
    assert ana.found("quantum chromodynamics") == ana.found("What is the capital of France?") == []
    assert gateway.agent("bo").found("nut intolerance") == []
    assert {"semantic", "hybrid"} <= set(search_modes(gateway))


def test_without_a_model_meaning_is_not_advertised(start_gateway):
    assert search_modes(start_gateway(adapter="memory")) == ["lexical", "direct_lookup"]


def test_a_vector_does_not_depend_on_the_other_texts_of_its_call(minilm):
    together = embed(minilm, *TEXTS, "", "花生 " * 50)
    assert together.dtype == np.float32 and together.shape == (5, minilm.identity.dimensions)
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert np.array_equal(together[:3], np.vstack([embed(minilm, text) for text in TEXTS]))


def test_a_copy_in_a_folder_is_the_same_model(minilm, folder_with):
    with closing(type(minilm)(folder_with({}))) as copy:
        assert copy.identity.digest == minilm.identity.digest


def test_the_models_own_pooling_and_length_are_used(minilm, folder_with):
    pooling = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False, "include_prompt": True}
    folder = folder_with({"1_Pooling/config.json": pooling, "sentence_bert_config.json": {"max_seq_length": 7}})
    with closing(type(minilm)(folder)) as other:
        short, longer = embed(other, "one two three four five", "one two three four five six")
        assert other.identity.digest != minilm.identity.digest
    assert np.array_equal(short, longer)
    assert short @ embed(minilm, "one two three four five")[0] < 0.9


@pytest.mark.parametrize(
    ("configs", "message"),
    [
        ({"1_Pooling/config.json": {"pooling_mode_weightedmean_tokens": True}}, "its pooling, weightedmean, is none"),
        ({"modules.json": [{"type": "sentence_transformers.models.Dense"}]}, "lacks the model's last, dense layer"),
        ({"model.onnx": "not a model"}, "InvalidProtobuf"),
        ({"tokenizer.json": []}, "ValueError"),
    ],
)
def test_a_model_that_cannot_be_run_stops_the_start(start_gateway, folder_with, configs, message):
    with pytest.raises(SettingsError, match=message) as raised:
        start_gateway(adapter="memory", embedding_model=folder_with(configs))
    assert "\n" not in str(raised.value)


def test_a_missing_folder_or_file_or_extra_stops_the_start(start_gateway, tmp_path, monkeypatch):
    for name, message in ((tmp_path / "none", "neither a folder nor"), (tmp_path, "has no model.onnx")):
        with pytest.raises(SettingsError, match=f"^Cannot use --embedding-model {name}: .*{message}"):
            start_gateway(adapter="memory", embedding_model=str(name))
    monkeypatch.delitem(sys.modules, "memwarden_gateway.embedding.local")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(SettingsError, match=r"onnxruntime is missing: pip install 'memwarden\[semantic\]'"):
        start_gateway(adapter="memory", embedding_model=MINILM)


def test_offline_a_cached_model_opens_and_another_stops_the_start(minilm, start_gateway, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with closing(type(minilm)(MINILM)) as again:
        assert again.identity == minilm.identity
    with pytest.raises(SettingsError, match=r"no such folder, and Hugging Face did not supply it \(OfflineMode"):
        start_gateway(adapter="memory", embedding_model="models/misspelt")
