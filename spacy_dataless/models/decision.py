"""From the classes' raw scores to every label's score in 0 to 1, and a winner."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.nesting import Nesting
from spacy_dataless.models.predictions import NO_LABEL, Predictions, Verdict

_SURE = 40.0  # A logit beyond which a probability is 0 or 1 for all purposes.
_GRID = 1e10
_GRID_ARRAY = np.array(_GRID)  # numpy takes longer to convert a float than to divide a row.


@dataclass(frozen=True)
class Mode:
    """What kind of answer the user wants."""

    exclusive_classes: bool = True
    abstain: bool = False
    fallback: str | None = None
    threshold: float = 0.5

    def __post_init__(self) -> None:
        for name in ("exclusive_classes", "abstain"):
            if not isinstance(getattr(self, name), bool):
                raise DatalessError(f"{name} must be true or false, not {getattr(self, name)!r}.")
        if not isinstance(self.threshold, float | int) or not 0 <= self.threshold <= 1:
            raise DatalessError(
                f"The threshold must be a number between 0 and 1, such as 0.5, "
                f"not {self.threshold!r}."
            )

    @property
    def cut(self) -> float:
        """The threshold, as a logit."""
        if self.threshold in (0, 1):  # `spacy find-threshold` tries both ends.
            return math.inf if self.threshold else -_SURE / 2
        return math.log(self.threshold / (1 - self.threshold))

    @cached_property
    def may_reject(self) -> bool:
        """Whether a text can fit no label. Raw scores are then logits against "none of these"."""
        return self.abstain or self.fallback is not None or not self.exclusive_classes


@dataclass(frozen=True)
class Decision:
    labels: LabelSet
    mode: Mode
    # Without exclusive classes, the part of its distance from the leader that a class loses.
    rivalry: float = 0.0

    def __call__(self, raw: np.ndarray, evidence: np.ndarray) -> Predictions:
        """`raw` is texts x classes."""
        best = raw.argmax(axis=1)
        top = raw[np.arange(len(raw)), best]
        behind = raw - top[:, None]
        top[~evidence] = -_SURE
        classes, scores = self._scores(behind, top[:, None])
        margins = lead(classes, best)
        if self.mode.may_reject:
            relevance = sigmoid(top)
            decided = evidence & (relevance >= self.mode.threshold)
        else:
            relevance, decided = None, evidence & (margins > 0)
            tied = (evidence & ~decided).nonzero()[0]
            decided[tied] = behind[tied].any(axis=1)  # Only a tie of all gives no label.
        fallback = self.labels.fallback
        unlabelled = NO_LABEL if fallback is None else self.labels.names.index(fallback)
        return Predictions(
            labels=self.labels.names,
            scores=scores,
            best=np.where(decided, self._class_positions[best], unlabelled),
            margins=_round(np.where(decided, margins, 0)),
            relevance=None if relevance is None else _round(relevance),
        )

    def of_one(self, raw: np.ndarray | None) -> Verdict:
        """The same for one text, without the overhead of a batch. None stands for no evidence."""
        if raw is None:
            return self._without_evidence | {"scores": self._without_evidence["scores"].copy()}
        best = raw.argmax()
        top = raw.item(best)
        classes, scores = self._scores(raw - top, top)
        first, classes[best] = classes.item(best), 0
        if (margin := first - classes.item(classes.argmax())) <= 0:
            return next(self(raw[None], np.array([True])).verdicts())
        cats = self._blank_cats.copy()
        cats.update(zip(self.labels.names, scores.data))  # noqa: B905 (the keyword is slow)
        label, margin = self.labels.class_names[best], round(margin * _GRID) / _GRID
        verdict: Verdict = {"label": label, "margin": margin, "scores": cats}
        if self.mode.may_reject:
            relevance = float(sigmoid(top))
            if relevance < self.mode.threshold:
                verdict |= {"label": self.labels.fallback, "margin": 0.0}
            verdict["relevance"] = round(relevance * _GRID) / _GRID
        return verdict

    def _scores(self, behind: np.ndarray, top: Any) -> tuple[np.ndarray, np.ndarray]:
        """The classes' scores and, rounded, the labels', for one text or for rows of texts."""
        labels, nesting = self.labels, self._nesting
        if self.mode.exclusive_classes:
            classes = np.exp(behind)
            # `dot` is the quickest sum of one row, but on many it would wake BLAS's threads.
            alone = classes.ndim == 1
            classes /= classes.dot(self._ones) if alone else np.einsum("ij->i", classes)[:, None]
            scores = nesting.shared(behind) if labels.nested else classes
        else:
            classes = sigmoid(top + (1 + self.rivalry) * behind)
            scores = nesting.largest(classes) if labels.nested else classes
        if labels.fallback is not None:
            scores = self._with_fallback(scores, top)
        return classes, _round(scores.take(nesting.columns, -1))

    def _with_fallback(self, scores: np.ndarray, top: Any) -> np.ndarray:
        leader = np.maximum.reduce(scores, -1, keepdims=True)
        if not self.mode.exclusive_classes:
            return np.concatenate([scores, 1 - leader], -1)
        # The fallback passes the leader just where relevance falls below the threshold.
        fallback = leader * np.exp(np.minimum(self.mode.cut - top, _SURE))
        return np.concatenate([scores, fallback], -1) / (1 + fallback)

    @cached_property
    def _nesting(self) -> Nesting:
        return Nesting(self.labels)

    @cached_property
    def _ones(self) -> np.ndarray:
        return np.ones(len(self.labels.classes))

    @cached_property
    def _blank_cats(self) -> dict[str, float]:
        return dict.fromkeys(self.labels.names, 0.0)

    @cached_property
    def _without_evidence(self) -> Verdict:
        return next(self(0 * self._ones[None], np.array([False])).verdicts())

    @cached_property
    def _class_positions(self) -> np.ndarray:
        positions = {name: position for position, name in enumerate(self.labels.names)}
        return np.array([positions[name] for name in self.labels.class_names])


def _round(scores: np.ndarray) -> np.ndarray:
    """In place, to ten decimals, so that the last bit of a sum cannot depend on the batch."""
    np.multiply(scores, _GRID_ARRAY, scores)
    return np.divide(np.rint(scores, scores), _GRID_ARRAY, scores)


def with_rivalry(raw: np.ndarray, rivalry: float) -> np.ndarray:
    return raw - rivalry * (raw.max(axis=1, keepdims=True) - raw)


def sigmoid(logits: Any) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -_SURE)))


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def lead(scores: np.ndarray, best: np.ndarray) -> np.ndarray:
    """How far each row's `best` column is ahead of the next."""
    rows = np.arange(len(scores))
    first = scores[rows, best]
    if scores.shape[1] == 1:
        return first
    scores[rows, best] = -np.inf  # For a moment, which spares a copy.
    second = scores[rows, scores.argmax(axis=1)]
    scores[rows, best] = first
    return first - second
