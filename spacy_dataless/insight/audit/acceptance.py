"""The score from which predictions can be accepted unread.

The best threshold on the sample would flatter the model. So the candidates come from the corpus's
scores alone, and each is an exact test. They are tested from the strictest down, and a test that
succeeds hands its error rate on to the next (the fallback procedure). All successes hold together
at the confidence level, so the one that accepts most can be chosen.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.audit.intervals import CONFIDENCE

DEFAULT_PRECISION = 0.9
SCORE_STEPS = np.arange(10_001) / 10_000  # The thresholds that can be given.


@dataclass(frozen=True)
class AcceptanceRule:
    candidates: int = 100  # Thresholds, at even quantiles of the scores.
    # A run of tests starts afresh at each power of this part of the documents, so that one mistake
    # among the surest does not end the search.
    restart: float = 2 / 3
    most_starts: int = 8


RULE = AcceptanceRule()


class Acceptance(NamedTuple):
    """Of the documents with `score` or more, at least `precision` are right."""

    precision: float
    score: float | None  # None if the sample proves that for no score.
    documents: int
    share: float


def check_precision(precision: float) -> None:
    if not isinstance(precision, int | float) or not 0 < precision <= 1:
        raise DatalessError(
            f"The precision must be above 0 and at most 1, such as 0.9, not {precision!r}."
        )


def score_steps(scores: np.ndarray) -> np.ndarray:
    """The highest step that each score reaches, or -1 for a negative one."""
    return SCORE_STEPS.searchsorted(scores, side="right") - 1


@dataclass(frozen=True)
class ScoredSample:
    steps: np.ndarray  # Of the sample's rows; -1 for one that cannot be accepted.
    right: np.ndarray  # A pass counts as wrong.
    histogram: np.ndarray  # The population's documents at each step.
    population: int

    def acceptance(self, precision: float) -> Acceptance:
        check_precision(precision)
        above = self.histogram[::-1].cumsum()[::-1]
        wanted = np.ceil(above[0] * np.arange(1, RULE.candidates + 1) / RULE.candidates)
        steps = np.unique((-above).searchsorted(-wanted, side="right") - 1)[::-1]
        sizes, found = above[steps], Acceptance(precision, None, 0, 0.0)
        if not above[0]:
            return found
        inside = self.steps >= steps[:, None]
        chances = _p_values((inside & self.right).sum(axis=1), inside.sum(axis=1), sizes, precision)
        level = 0.0
        for step, size, chance, own in zip(
            steps, sizes.tolist(), chances, self._levels(sizes, precision), strict=True
        ):
            level += own
            if chance <= level:
                found = Acceptance(
                    precision, SCORE_STEPS[step].item(), size, size / self.population
                )
            else:
                level = 0.0
        return found

    def _levels(self, sizes: np.ndarray, precision: float) -> np.ndarray:
        """The error rate, split among the starts where a sample of this size could succeed."""
        starts = np.unique(
            sizes.searchsorted(sizes[-1] * RULE.restart ** np.arange(RULE.most_starts))
        )
        expected = sizes[starts] * len(self.steps) // self.population
        best_chances = _p_values(expected, expected, sizes[starts], precision)
        usable = best_chances * np.arange(len(starts), 0, -1) <= 1 - CONFIDENCE
        starts = starts[usable.argmax() if usable.any() else -1 :]
        levels = np.zeros(len(sizes))
        levels[starts] = (1 - CONFIDENCE) / len(starts)
        return levels


def _p_values(
    right: np.ndarray, drawn: np.ndarray, sizes: np.ndarray, precision: float
) -> np.ndarray:
    """The chance of so many right, if the documents fell just short of the precision."""
    from scipy.stats import hypergeom  # Slow, and reviews and most reports need none of it.

    just_short = np.ceil((sizes * precision).round(6)).astype(int) - 1
    return hypergeom.sf(right - 1, sizes, just_short, drawn)
