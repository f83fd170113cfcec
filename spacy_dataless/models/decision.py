"""From the classes' raw scores to every label's score in 0 to 1, and a winner."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.errors import DatalessError
from spacy_dataless.kernel.scores import (
    BEST,
    MARGIN,
    NO_LABEL,
    RELEVANCE,
    SURE,
    SURE_PARENT,
    decide,
)
from spacy_dataless.labels import LabelSet

# One text's label, margin and scores; also its relevance, where texts can be rejected, and its
# sure parent, where labels are nested.
Verdict = dict[str, Any]

_ALL_KEPT = np.empty((0, 0), np.int64)


class Predictions(NamedTuple):
    labels: tuple[str, ...]
    scores: np.ndarray  # texts x labels, or laid out as `kept`; float64
    outcomes: np.ndarray  # As the kernel lays them out.
    may_reject: bool
    blank: dict[str, float]  # With the labels as its keys.
    has_parents: bool = False  # Whether any can be surer than its children.
    kept: np.ndarray | None = None  # texts x `top_k`: the best labels' positions, the winner first
    languages: list[str | None] | None = None  # Where each text is read in its own.

    @property
    def best(self) -> np.ndarray:
        """For each text, the position of its label, or -1."""
        return self.outcomes[:, BEST].astype(np.intp)

    @property
    def best_scores(self) -> np.ndarray:
        """For each text that has a label, that label's score."""
        return self.scores[np.arange(len(self.scores)), self.best if self.kept is None else 0]

    @property
    def margins(self) -> np.ndarray:
        """For each text, the winner's lead over the runner-up."""
        return self.outcomes[:, MARGIN]

    @property
    def relevance(self) -> np.ndarray | None:
        """For each text, how likely it is that any label fits."""
        return self.outcomes[:, RELEVANCE] if self.may_reject else None

    def part(self, texts: slice) -> "Predictions":
        kept = None if self.kept is None else self.kept[texts]
        languages = self.languages and self.languages[texts]
        scores, outcomes = self.scores[texts], self.outcomes[texts]
        return self._replace(scores=scores, outcomes=outcomes, kept=kept, languages=languages)

    def best_labels(self) -> list[str | None]:
        return self._names(BEST)

    def sure_parents(self) -> list[str | None]:
        """For each text whose label is unsure, the nearest label above it that is sure."""
        return self._names(SURE_PARENT)

    def kept_scores(self) -> csr_array:
        """Texts x labels, with only the kept ones."""
        assert self.kept is not None
        offsets = np.arange(0, self.kept.size + 1, self.kept.shape[1])
        content = self.scores.ravel(), self.kept.ravel(), offsets
        return csr_array(content, shape=(len(self.kept), len(self.labels))).sorted_indices()

    def cats(self) -> Iterator[dict[str, float]]:
        return (verdict["scores"] for verdict in self.verdicts())

    def verdicts(self) -> Iterator[Verdict]:
        """Made one by one, so that each can reuse the memory of one that is done with."""
        labels, blank, scores = self.labels, self.blank, iter(self.scores.ravel().data)
        kept = None if self.kept is None else iter(self.kept.tolist())
        may_reject, has_parents = self.may_reject, self.has_parents
        languages = None if self.languages is None else iter(self.languages)
        for best, margin, relevance, parent in self.outcomes.tolist():
            cats = blank.copy()  # Filling a copy is faster than growing a new dict.
            names = labels if kept is None else map(labels.__getitem__, next(kept))
            cats.update(zip(names, scores))  # noqa: B905 (the keyword takes a third of the time)
            label = labels[int(best)] if best >= 0 else None
            verdict = {"label": label, "margin": margin, "scores": cats}
            if may_reject:
                verdict["relevance"] = relevance
            if has_parents:
                verdict["sure_parent"] = labels[int(parent)] if parent >= 0 else None
            if languages is not None:
                verdict["language"] = next(languages)
            yield verdict

    def _names(self, column: int) -> list[str | None]:
        labels, positions = self.labels, self.outcomes[:, column].astype(np.intp).tolist()
        return [labels[position] if position >= 0 else None for position in positions]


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

    def for_labels(self, labels: LabelSet) -> "Mode":
        """With what the labels imply. A lone label has no rival, so it is scored on its own."""
        is_lone = len(labels.leaf_names) == 1
        exclusive = self.exclusive_classes and not is_lone
        return replace(self, fallback=labels.fallback, exclusive_classes=exclusive)

    @property
    def cut(self) -> float:
        """The threshold, as a logit."""
        if self.threshold in (0, 1):  # `spacy find-threshold` tries both ends.
            return math.inf if self.threshold else -SURE / 2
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
    # Whether all classes compete at once, and parents add them up. If not, siblings compete.
    pooled: bool = False

    def __call__(
        self, raw: np.ndarray, evidence: np.ndarray, into: Predictions | None = None
    ) -> Predictions:
        """`raw` is texts x classes."""
        into = into or self.empty(len(raw))
        scratch = np.empty((3, len(self.labels.names) + 1))
        kept = _ALL_KEPT if into.kept is None else into.kept
        decide(raw, evidence, *self._layout, scratch, kept, into.scores, into.outcomes)
        return into

    def empty(self, text_count: int, top_k: int | None = None) -> Predictions:
        """`top_k` counts the labels that a text can get, and so no parent."""
        labels, width, kept = self.labels, len(self.labels.names), None
        if top_k is not None:
            width = min(top_k, len(labels.leaf_names))
            kept = np.empty((text_count, width), np.int64)
        scores, outcomes = np.empty((text_count, width)), np.empty((text_count, 4))
        blank = self._blank if kept is None else {}
        return Predictions(
            labels.names, scores, outcomes, self.mode.may_reject, blank, self.has_parents, kept
        )

    @property
    def has_parents(self) -> bool:
        """Whether results name a sure parent."""
        return self.labels.nested and self.mode.exclusive_classes

    @cached_property
    def _blank(self) -> dict[str, float]:
        return dict.fromkeys(self.labels.names, 0.0)

    @cached_property
    def _layout(self) -> tuple[np.ndarray, ...]:
        """The settings, nodes, sources and choices that `decide` takes."""
        labels, mode = self.labels, self.mode
        positions = {name: position for position, name in enumerate(labels.names)}
        fallback = NO_LABEL if labels.fallback is None else positions[labels.fallback]
        settings = [mode.exclusive_classes, mode.may_reject, mode.cut, self.rivalry, fallback]
        spans: dict[tuple[str, ...], list[int]] = {}  # Classes are sorted by path.
        for number, label in enumerate(labels.classes):
            for depth in range(1, len(label.path) + 1):
                spans.setdefault(label.path[:depth], [number, number])[1] = number + 1
        places = {path: place for place, path in enumerate(spans)}
        nodes = [
            [*span, places.get(path[:-1], len(spans)), positions[labels.by_path[path].name]]
            for path, span in spans.items()
        ]
        sources = {own.name: places.get(path, len(spans)) for path, own in labels.by_path.items()}
        if not mode.exclusive_classes:
            sources |= {name: ~sources[other] for name, other in labels.complements.items()}
        return (
            np.array([*settings, self.pooled], np.float64),
            np.array(nodes if labels.nested else [], np.int64).reshape(-1, 4),
            np.array(list(sources.values()), np.int64),
            np.array([(positions[name], sources[name]) for name in labels.leaf_names], np.int64),
        )


def check_top_k(top_k: object) -> None:
    if top_k is not None and (
        isinstance(top_k, bool) or not isinstance(top_k, Integral) or int(top_k) < 1
    ):
        raise DatalessError(
            f"top_k is how many of the best labels to keep, such as 5, not {top_k!r:.40}. "
            "Leave it out to keep all."
        )


def with_rivalry(raw: np.ndarray, rivalry: float) -> np.ndarray:
    return raw - rivalry * (raw.max(axis=1, keepdims=True) - raw)


def sigmoid(logits: Any) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -SURE)))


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
