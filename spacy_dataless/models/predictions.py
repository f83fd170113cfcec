"""What a classifier decided about a batch of texts."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from spacy_dataless.kernel.scores import BEST, MARGIN, RELEVANCE

# One text's label, margin and scores; also its relevance, where texts can be rejected.
Verdict = dict[str, Any]


class Predictions(NamedTuple):
    labels: tuple[str, ...]
    scores: np.ndarray  # texts x labels, float64
    outcomes: np.ndarray  # As the kernel lays them out.
    may_reject: bool

    @property
    def best(self) -> np.ndarray:
        """For each text, the position of its label, or -1."""
        return self.outcomes[:, BEST].astype(np.intp)

    @property
    def margins(self) -> np.ndarray:
        """For each text, the winner's lead over the runner-up."""
        return self.outcomes[:, MARGIN]

    @property
    def relevance(self) -> np.ndarray | None:
        """For each text, how likely it is that any label fits."""
        return self.outcomes[:, RELEVANCE] if self.may_reject else None

    def part(self, texts: slice) -> "Predictions":
        return Predictions(self.labels, self.scores[texts], self.outcomes[texts], self.may_reject)

    def best_labels(self) -> list[str | None]:
        choices = (*self.labels, None)  # -1 picks the last.
        return [choices[position] for position in self.best.tolist()]

    def cats(self) -> Iterator[dict[str, float]]:
        """Made one by one, so that each can reuse the memory of one that is done with."""
        labels, scores = self.labels, iter(self.scores.ravel().data)
        # Filling copies of a dict is faster than growing new ones.
        for cats in map(dict.copy, repeat(dict.fromkeys(labels, 0.0), len(self.scores))):
            cats.update(zip(labels, scores))  # noqa: B905 (the keyword takes a third of the time)
            yield cats

    def verdicts(self) -> Iterator[Verdict]:
        labels, numbers = self.labels, iter(self.outcomes.ravel().tolist())
        for cats, best, margin, relevance in zip(self.cats(), numbers, numbers, numbers):  # noqa: B905
            label = labels[int(best)] if best >= 0 else None
            if self.may_reject:
                yield {"label": label, "margin": margin, "scores": cats, "relevance": relevance}
            else:
                yield {"label": label, "margin": margin, "scores": cats}
