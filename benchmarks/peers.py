"""The peers, each as a function from texts and label descriptions to texts x labels."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from benchmarks.data import MINILM

Peer = Callable[[Sequence[str], Sequence[str]], np.ndarray]


def model2vec() -> Peer:
    return _by_cosine(static_model())


def static_model() -> Any:
    """A new one each time, since it caches words. Its speed does not depend on its weights."""
    from model2vec import StaticModel
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(_tokenizer_file())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    weights = np.random.default_rng(0).random((tokenizer.get_vocab_size(), 256), np.float32)
    model = StaticModel(weights, tokenizer, normalize=True)
    model.encode(["a"], max_length=None)  # The first call sets it up, which is not to be timed.
    return model


@cache
def distilled_model2vec() -> Peer:
    """Distilled from MiniLM by model2vec's own `distill`, with its defaults."""
    from model2vec.distill import distill

    model = distill(MINILM, pca_dims=256)
    model.normalize = True
    return _by_cosine(model)


def _by_cosine(model: object) -> Peer:
    return lambda texts, labels: model.encode(texts, max_length=None) @ model.encode(labels).T


@cache
def _tokenizer_file() -> str:
    from huggingface_hub import hf_hub_download

    return hf_hub_download(MINILM, "tokenizer.json")


@cache
def minilm() -> Peer:
    from spacy_dataless.index.encoder import Encoder

    encoder = Encoder(MINILM)
    return lambda texts, labels: encoder.encode(texts) @ encoder.encode(labels).T


@cache
def entailment(name: str, precision: str = "float32") -> Peer:
    from transformers import pipeline

    model = pipeline("zero-shot-classification", model=name, dtype=precision)

    def scores(texts: Sequence[str], labels: Sequence[str]) -> np.ndarray:
        results = [model(text, list(labels), batch_size=len(labels)) for text in texts]
        ranked = [dict(zip(each["labels"], each["scores"], strict=True)) for each in results]
        return np.array([[row[label] for label in labels] for row in ranked])

    return scores
