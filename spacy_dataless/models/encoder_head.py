"""Scoring texts with a sentence encoder that is kept in the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.index.encoder_scale import Scale
from spacy_dataless.labels import LabelSet
from spacy_dataless.storage.bundle import Bundle, Part


@dataclass(frozen=True)
class _Logits:
    """What an encoder adds to a label's score, whatever its own scale."""

    unrelated: float = -1.6  # For a typical text on another subject.
    match: float = 3.6  # For a typical text on the label's subject.
    negative_weight: float = 0.5  # Of the keywords that count against the label.


_LOGITS = _Logits()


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
        scale = Scale.of(encoder)
        slope = (_LOGITS.match - _LOGITS.unrelated) / scale.unit
        weights = slope * _centred_labels(labels, encoder, scale).T
        bias = _LOGITS.unrelated - slope * scale.unrelated
        return cls(encoder, weights, np.full(weights.shape[1], bias))

    def saved(self) -> tuple[dict[str, Any], dict[str, Part]]:
        files = self.encoder.files()
        parts: dict[str, Part] = {"encoder-weights": self.weights, "encoder-bias": self.bias}
        parts |= {f"encoder-{number}": file for number, file in enumerate(files.values())}
        encoder = self.encoder
        return {"name": encoder.name, "files": list(files), "prompts": encoder.prompts}, parts

    @classmethod
    def restore(cls, settings: dict[str, Any], bundle: Bundle) -> "EncoderHead":
        files = {name: bundle.array(f"encoder-{n}") for n, name in enumerate(settings["files"])}
        weights, bias = bundle.array("encoder-weights"), bundle.array("encoder-bias")
        prompts = settings.get("prompts")  # Format 1 has none.
        return cls(Encoder(settings["name"], files, prompts), weights, bias)


def encode_labels(labels: LabelSet, encoder: Encoder) -> np.ndarray:
    """Classes x dimensions: the direction in which each label differs from an average one."""
    return unit_vectors(_centred_labels(labels, encoder, Scale.of(encoder)))


def _centred_labels(labels: LabelSet, encoder: Encoder, scale: Scale) -> np.ndarray:
    lineages = [labels.lineage(label)[::-1] for label in labels.classes]
    # A residual label's own wording names no topic.
    lineages = [[step for step in steps if step.name not in labels.residual] for steps in lineages]
    phrases = [": ".join(", ".join(step.keywords) for step in steps) for steps in lineages]
    vectors = encoder.encode([phrase.replace("_", " ") for phrase in phrases], "label")
    vectors -= scale.centre
    vectors[[not steps for steps in lineages]] = 0
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    for vector, steps in zip(vectors, lineages, strict=True):
        if negatives := ", ".join(keyword for step in steps for keyword in step.negatives):
            against = encoder.encode([negatives], "label")[0] - scale.centre
            vector -= _LOGITS.negative_weight * against
    return lengths * unit_vectors(vectors)
