"""The guard behind self-training: where the rounds left what the labels say, back off.

Rounds follow a corpus's natural clusters. That is their gain, but clusters can also be templates,
styles or the parts of one huge class. Three signs need no gold labels: the model overrules even the
teacher's surest decisions; words and concepts disagreed from the start; or it breaks up a class
that the teacher finds dominant.
"""

from dataclasses import dataclass

import numpy as np

from spacy_dataless.models.decision import softmax


@dataclass(frozen=True)
class DriftRule:
    surest_share: float = 0.3  # Of the teacher's decisions, these should stand.
    # The teacher's part in the model, by the share of those that the rounds kept.
    kept: tuple[float, ...] = (0.8, 0.87, 0.95)
    teacher_part: tuple[float, ...] = (1.0, 0.5, 0.0)
    # Its least part, by how far beyond chance words and concepts first agreed.
    first_kappa: tuple[float, float] = (0.3, 0.6)
    least_part: tuple[float, float] = (0.8, 0.0)
    half_trust_documents: int = 100  # With so few, the teacher has half the say in any case.
    # A class cannot shrink if the teacher gives it this share, from not at all to fully;
    dominant_share: tuple[float, float] = (0.34, 0.40)
    # or, among many classes, this share and this many times an even one.
    large_share: tuple[float, float] = (0.1, 0.2)
    times_even: tuple[float, float] = (3, 4)
    # Unless the views first agreed this far beyond chance: then the other classes are really there.
    kappa: tuple[float, float] = (0.54, 0.64)


RULE = DriftRule()


def drift(model: np.ndarray, teacher: np.ndarray) -> float:
    """From 0 to 1. Both are documents x classes, for documents on which the teacher has a view."""
    confidence = softmax(teacher).max(axis=1)
    surest = confidence >= np.quantile(confidence, 1 - RULE.surest_share)
    # Where the teacher has a tie, any of the tied classes agrees with it.
    kept = teacher[np.arange(len(model)), model.argmax(axis=1)] == teacher.max(axis=1)
    return float(np.interp(kept[surest].mean(), RULE.kept, RULE.teacher_part))


def doubt(agreement: float, teacher_shares: np.ndarray) -> float:
    """The same, from the views' first agreement. Where it is low, classes are not clusters."""
    return float(np.interp(_kappa(agreement, teacher_shares), RULE.first_kappa, RULE.least_part))


def _kappa(agreement: float, shares: np.ndarray) -> float:
    by_chance = min(shares @ shares, 0.99)
    return (agreement - by_chance) / (1 - by_chance)


def teacher_part(drifted: float, documents: int) -> float:
    return 1 - (1 - drifted) * documents / (documents + RULE.half_trust_documents)


def protecting_offsets(
    model: np.ndarray, teacher_shares: np.ndarray, agreement: float | None = None
) -> np.ndarray:
    """What to add to each class's score so that no dominant class loses documents."""
    protection = np.maximum(
        np.interp(teacher_shares, RULE.dominant_share, [0, 1]),
        np.interp(teacher_shares, RULE.large_share, [0, 1])
        * np.interp(teacher_shares * len(teacher_shares), RULE.times_even, [0, 1]),
    )
    if agreement is not None:
        protection *= np.interp(_kappa(agreement, teacher_shares), RULE.kappa, [1, 0])
    shares = np.bincount(model.argmax(axis=1), minlength=model.shape[1]) / len(model)
    floors = np.minimum(shares + protection * (teacher_shares - shares), teacher_shares)
    offsets = np.zeros(model.shape[1])
    for protected in np.tile(np.flatnonzero(protection), 3):  # One's gain is another's loss.
        scores = model + offsets
        behind = np.delete(scores, protected, axis=1).max(axis=1) - scores[:, protected]
        if np.mean(behind < 0) < floors[protected]:
            offsets[protected] += np.quantile(behind, floors[protected]) + 1e-4
    return offsets
