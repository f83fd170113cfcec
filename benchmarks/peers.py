"""The peers, each as a function from texts and label descriptions to texts x labels."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.data import MINILM

Peer = Callable[[Sequence[str], Sequence[str]], np.ndarray]


@cache
def wordllama() -> Peer:
    import wordllama as library

    # The wheel carries the 256-dimension model.
    home = Path(library.__file__).parent
    model = library.WordLlama.load(cache_dir=home, disable_download=True)
    return lambda texts, labels: (
        model.embed(list(texts), norm=True) @ model.embed(list(labels), norm=True).T
    )


@cache
def minilm() -> Peer:
    from spacy_dataless.index.encoder import Encoder

    encoder = Encoder(MINILM)
    return lambda texts, labels: encoder.encode(texts) @ encoder.encode(labels).T


@cache
def bart() -> Peer:
    from transformers import pipeline

    model = pipeline("zero-shot-classification", model="facebook/bart-large-mnli")

    def scores(texts: Sequence[str], labels: Sequence[str]) -> np.ndarray:
        results = model(list(texts), list(labels))
        ranked = [dict(zip(each["labels"], each["scores"], strict=True)) for each in results]
        return np.array([[row[label] for label in labels] for row in ranked])

    return scores
