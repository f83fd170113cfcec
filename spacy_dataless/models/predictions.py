"""What a classifier decided about a batch of texts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

NO_LABEL = -1

# One text's label, margin and scores; also its relevance, where texts can be rejected.
Verdict = dict[str, Any]


@dataclass(frozen=True)
class Predictions:
    labels: tuple[str, ...]
    scores: np.ndarray  # texts x labels, float64
    best: np.ndarray  # for each text, the position of its label, or NO_LABEL
    margins: np.ndarray  # for each text, the winner's lead over the runner-up
    relevance: np.ndarray | None = None  # for each text, how likely it is that any label fits

    def best_labels(self) -> list[str | None]:
        choices = (*self.labels, None)  # NO_LABEL picks the last.
        return [choices[position] for position in self.best.tolist()]

    def cats(self) -> Iterator[dict[str, float]]:
        """Made one by one, so that each can reuse the memory of one that is done with."""
        labels, scores = self.labels, iter(self.scores.ravel().data)
        # Filling copies of a dict is faster than growing new ones.
        for cats in map(dict.copy, repeat(dict.fromkeys(labels, 0.0), len(self.scores))):
            cats.update(zip(labels, scores))  # noqa: B905 (the keyword takes a third of the time)
            yield cats

    def verdicts(self) -> Iterator[Verdict]:
        columns = zip(self.best_labels(), self.margins.tolist(), self.cats(), strict=True)
        found = ({"label": label, "margin": lead, "scores": cats} for label, lead, cats in columns)
        if self.relevance is None:
            return found
        pairs = zip(found, self.relevance.tolist(), strict=True)
        return (verdict | {"relevance": relevance} for verdict, relevance in pairs)
