"""The temperature that makes a model's scores probabilities, found without gold labels.

A self-trained model is sure of everything that it has taught itself. So its accuracy is estimated
from signs that do track it, and the scores are scaled until their mean confidence is that.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from spacy_dataless.models.decision import lead, softmax


@dataclass(frozen=True)
class AccuracyModel:
    """A regression for the log odds of accuracy, fitted across the benchmark sets."""

    intercept: float = -0.77
    teacher: float = 0.8  # On the log odds of the teacher's mean confidence.
    agreement: float = 0.38  # On the log odds that the views agreed before they taught each other.
    margin: float = 1.31  # On the log of the model's mean margin, in standard deviations.


MODEL = AccuracyModel()
_CANDIDATES = np.geomspace(0.05, 5, 40)
_FITTING_STEPS = 60


def temperature(model: np.ndarray, teacher: np.ndarray, agreement: float | None) -> float:
    """The factor for the model's scores. Both are documents x classes, centred."""
    confidence = softmax(teacher).max(axis=1).mean()
    margin = lead(model, model.argmax(axis=1)).mean() / (model.std() + 1e-9)
    accuracy = expit(
        MODEL.intercept
        + MODEL.teacher * logit(min(confidence, 0.98))
        + MODEL.agreement * logit(np.clip(agreement or confidence, 0.02, 0.98))
        + MODEL.margin * np.log(margin + 1e-9)
    )
    return temperature_for(model, accuracy)


def temperature_for(model: np.ndarray, accuracy: float) -> float:
    """The factor at which the model's mean confidence is that accuracy."""
    confidences = [softmax(model * candidate).max(axis=1).mean() for candidate in _CANDIDATES]
    return float(np.interp(accuracy, confidences, _CANDIDATES))


def offsets_for(logits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """What to add to each class's logits so that its mean probability is its share."""
    offsets = -logits.mean(axis=0)
    for _ in range(_FITTING_STEPS):
        offsets += np.log(shares / (softmax(logits + offsets).mean(axis=0) + 1e-12))
    return offsets
