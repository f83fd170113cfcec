"""Scoring texts with a sentence encoder that is kept in the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from spacy_dataless.dense.encoder import Encoder
from spacy_dataless.labels import LabelSet
from spacy_dataless.storage.bundle import Bundle, Part
from spacy_dataless.terms.weighting import unit_vectors

_ENCODER_WEIGHT, _UNRELATED_COSINE = 20.0, 0.1


@dataclass(frozen=True, eq=False)
class EncoderHead:
    """Scores that are linear in a sentence encoder's embedding of the text."""

    encoder: Encoder
    weights: np.ndarray  # dimensions x classes
    bias: np.ndarray

    def score(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        evidence = np.array([any(map(str.isalnum, text)) for text in texts])
        scores = self.encoder.encode(texts) @ self.weights + self.bias
        return scores * evidence[:, None], evidence

    @classmethod
    def of_labels(cls, labels: LabelSet, encoder: Encoder) -> "EncoderHead":
        weights = _ENCODER_WEIGHT * encode_labels(labels, encoder).T
        return cls(
            encoder, weights, np.full(weights.shape[1], -_ENCODER_WEIGHT * _UNRELATED_COSINE)
        )

    def saved(self) -> tuple[dict[str, Any], dict[str, Part]]:
        files = self.encoder.files()
        parts: dict[str, Part] = {"encoder-weights": self.weights, "encoder-bias": self.bias}
        parts |= {f"encoder-{number}": file for number, file in enumerate(files.values())}
        return {"name": self.encoder.name, "files": list(files)}, parts

    @classmethod
    def restore(cls, settings: dict[str, Any], bundle: Bundle) -> "EncoderHead":
        files = {name: bundle.array(f"encoder-{n}") for n, name in enumerate(settings["files"])}
        weights, bias = bundle.array("encoder-weights"), bundle.array("encoder-bias")
        return cls(Encoder(settings["name"], files), weights, bias)


def encode_labels(labels: LabelSet, encoder: Encoder) -> np.ndarray:
    """Classes x dimensions."""
    lineages = [labels.lineage(label)[::-1] for label in labels.classes]
    phrases = [": ".join(", ".join(step.keywords) for step in steps) for steps in lineages]
    vectors = encoder.encode([phrase.replace("_", " ") for phrase in phrases])
    for vector, steps in zip(vectors, lineages, strict=True):
        if negatives := ", ".join(keyword for step in steps for keyword in step.negatives):
            vector -= 0.5 * encoder.encode([negatives])[0]
    return unit_vectors(vectors)
