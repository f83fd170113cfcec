"""The models that fewer answers gave, and whether more answers still change anything.

Each earlier model is scored on today's audit answers, so points differ only by what was learned.
They are fitted again from the answers' order, and so outlast restarts and changes of labels.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from spacy_dataless.insight.audit.indicators import LabelIndicators
from spacy_dataless.teach.evaluation import Evaluation, Predicted
from spacy_dataless.teach.learner import Examples


@dataclass(frozen=True)
class CurveRule:
    step: int = 10  # Answers between points, at least;
    growth: float = 0.25  # and this share of those so far.


@dataclass(frozen=True)
class StoppingRule:
    """Answers can only help by changing predictions (after Bloodgood and Vijay-Shanker 2009).

    Each change is weighed by the model's scores, so that near ties, which flip forever, count
    little. It is measured on the whole reserve, and is far steadier than the audit's accuracy.
    """

    window: int = 50  # The fewest recent answers to judge by.
    least_gain: float = 0.0075  # In accuracy, from so many. The model's scores overstate it.


CURVE, STOPPING = CurveRule(), StoppingRule()


class Point(NamedTuple):
    examples: Examples
    predicted: Predicted


class Trend(NamedTuple):
    answers: int  # The most recent so many
    changed: float  # changed this share of the predictions.
    has_stopped: bool


class LearningCurve:
    def __init__(self) -> None:
        self.points: dict[int, Point] = {}  # By the number of answers.

    def wanted(self, examples: Examples) -> Examples | None:
        """The answers for a point that is missing, or whose answers were corrected since."""
        for count in reversed(list(_counts(len(examples)))):
            first = dict(islice(examples.items(), count))
            if count not in self.points or self.points[count].examples != first:
                return first
        return None

    def add(self, examples: Examples, predicted: Predicted) -> None:
        if len(examples) in _counts(len(examples) + 1):
            # A new dict, since requests read the old one on other threads.
            self.points = self.points | {len(examples): Point(examples, predicted)}

    def before(self, answer_count: int) -> dict[int, Predicted]:
        points = self.points
        return {n: points[n].predicted for n in _counts(answer_count) if n in points}

    def trend(self, now: Evaluation) -> Trend | None:
        """None until there are enough answers to tell."""
        counts = [n for n in _counts(now.answer_count) if n <= now.answer_count - STOPPING.window]
        if not counts or (point := self.points.get(counts[-1])) is None:
            return None
        rows = [row for row in now.draw.rows if row.key in point.predicted]
        if not rows:
            return None
        columns, answers = (
            LabelIndicators(now.draw.classifier.labels),
            now.answer_count - counts[-1],
        )
        changed, gain = expected_gain(
            columns.matrix(point.predicted[row.key] for row in rows),
            columns.matrix(row.predicted for row in rows),
            np.array([row.scores for row in rows]),
        )
        return Trend(answers, changed, gain * STOPPING.window / answers < STOPPING.least_gain)


def expected_gain(before: np.ndarray, now: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """The share of texts whose labels changed, and the gain in accuracy if today's scores hold.

    All are texts x labels. Changing a for b gains the score of b less that of a.
    """
    changes = now.astype(int) - before
    counts = np.abs(changes).sum(axis=1)
    gains = (changes * (2 * scores - 1)).sum(axis=1) / counts.clip(1)
    return float(np.mean(counts > 0)), float(gains.mean())


def _counts(limit: int) -> Iterator[int]:
    count = 0
    while count < limit:
        yield count
        count += CURVE.step * max(1, round(CURVE.growth * count / CURVE.step))
