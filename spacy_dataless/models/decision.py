"""From the classes' raw scores to every label's score in 0 to 1, and a winner."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.labels import LabelSet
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
        if not isinstance(self.threshold, float | int) or not 0 < self.threshold < 1:
            raise DatalessError(
                f"The threshold must be a number between 0 and 1, such as 0.5, "
                f"not {self.threshold!r}."
            )

    @property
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
        top = raw[np.arange(len(raw)), best][:, None]
        behind = raw - top
        if self.mode.may_reject:
            top = np.where(evidence[:, None], top, -_SURE)
        if self.mode.exclusive_classes:
            classes = _normalised(np.exp(behind))
        else:
            classes = sigmoid(with_rivalry(top + behind, self.rivalry))
        margins = lead(classes, best)
        if self.mode.may_reject:
            relevance = sigmoid(top[:, 0])
            decided = relevance >= self.mode.threshold
        else:
            relevance, decided = None, evidence & (margins > 0)
            tied = (evidence & ~decided).nonzero()[0]
            decided[tied] = behind[tied].any(axis=1)  # Only a tie of all gives no label.
        scores = self._with_parents(behind, classes) if self.labels.nested else classes
        unlabelled = NO_LABEL
        if self.labels.fallback is not None:
            scores = self._with_fallback(scores, top)
            unlabelled = self.labels.names.index(self.labels.fallback)
        return Predictions(
            labels=self.labels.names,
            scores=_round(scores.take(self._columns, axis=1)),
            best=np.where(decided, self._class_positions[best], unlabelled),
            margins=_round(np.where(decided, margins, 0)),
            relevance=None if relevance is None else _round(relevance),
        )

    def of_one(self, raw: np.ndarray | None) -> Verdict:
        """The same for one text, in the usual case without the overhead of a batch."""
        if raw is None:
            return next(self(np.zeros((1, len(self.labels.classes))), np.array([False])).verdicts())
        if not self._is_elaborate:
            best = raw.argmax()
            odds = np.exp(raw - raw.item(best))
            total = float(odds.dot(self._ones))
            scores = _to_grid(odds * (_GRID / total)).data
            odds[best] = 0
            if (runner_up := odds.item(odds.argmax())) < 1:
                names, cats = self.labels.class_names, self._blank_cats.copy()
                cats.update(zip(names, scores))  # noqa: B905 (the keyword is slow)
                margin = round((1 - runner_up) / total * _GRID) / _GRID
                return {"label": names[best], "margin": margin, "scores": cats}
        return next(self(raw[None], np.array([True])).verdicts())

    @cached_property
    def _ones(self) -> np.ndarray:
        return np.ones(len(self.labels.classes))

    @cached_property
    def _blank_cats(self) -> dict[str, float]:
        return dict.fromkeys(self.labels.names, 0.0)

    @cached_property
    def _is_elaborate(self) -> bool:
        return self.mode.may_reject or self.labels.nested

    def _with_parents(self, behind: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """The scores of each level's nodes, side by side."""
        if not self.mode.exclusive_classes:
            return np.hstack([np.maximum.reduceat(classes, s, axis=1) for s in self._level_starts])
        # Siblings compete by their best class, so many children are no advantage.
        levels, above, above_starts = [], np.ones((len(behind), 1)), np.zeros(1, int)
        for starts in self._level_starts:
            parent = np.searchsorted(above_starts, starts, "right") - 1
            families = np.searchsorted(starts, above_starts)
            logits = np.maximum.reduceat(behind, starts, axis=1)
            odds = np.exp(logits - np.maximum.reduceat(logits, families, axis=1)[:, parent])
            above = (above / np.add.reduceat(odds, families, axis=1))[:, parent] * odds
            levels.append(above)
            above_starts = starts
        return np.hstack(levels)

    def _with_fallback(self, scores: np.ndarray, top: np.ndarray) -> np.ndarray:
        leader = scores.max(axis=1, keepdims=True)
        if not self.mode.exclusive_classes:
            return np.hstack([scores, 1 - leader])
        # The fallback passes the leader just where relevance falls below the threshold.
        cut = math.log(self.mode.threshold / (1 - self.mode.threshold))
        fallback = leader * np.exp(np.minimum(cut - top, _SURE))
        return np.hstack([scores, fallback]) / (1 + fallback)

    @cached_property
    def _level_starts(self) -> list[np.ndarray]:
        """For each depth, the first class under each node. Classes are sorted by path."""
        paths = [label.path for label in self.labels.classes]
        return [
            np.array([i for i, path in enumerate(paths) if not i or path[:n] != paths[i - 1][:n]])
            for n in range(1, max(map(len, paths)) + 1)
        ]

    @cached_property
    def _columns(self) -> np.ndarray:
        """For each label, its place among the levels' nodes; the fallback comes after them."""
        nodes = [
            self.labels.classes[start].path[:depth]
            for depth, starts in enumerate(self._level_starts, 1)
            for start in starts.tolist()
        ]
        places = {path: place for place, path in enumerate(nodes)}
        return np.array([places.get(path, len(nodes)) for path in self.labels.by_path])

    @cached_property
    def _class_positions(self) -> np.ndarray:
        positions = {name: position for position, name in enumerate(self.labels.names)}
        return np.array([positions[name] for name in self.labels.class_names])


def _round(scores: np.ndarray) -> np.ndarray:
    """In place, to ten decimals, so that the last bit of a sum cannot depend on the batch."""
    scores *= _GRID
    return _to_grid(scores)


def _to_grid(steps: np.ndarray) -> np.ndarray:
    return np.divide(np.rint(steps, steps), _GRID_ARRAY, steps)


def with_rivalry(raw: np.ndarray, rivalry: float) -> np.ndarray:
    return raw - rivalry * (raw.max(axis=1, keepdims=True) - raw)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -_SURE)))


def softmax(logits: np.ndarray) -> np.ndarray:
    return _normalised(np.exp(logits - logits.max(axis=1, keepdims=True)))


def _normalised(odds: np.ndarray) -> np.ndarray:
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
