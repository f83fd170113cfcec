"""Answers as numbers, with a column for each label."""

from collections.abc import Iterable, Mapping

import numpy as np

from spacy_dataless.insight.agreement import Names
from spacy_dataless.labels import LabelSet


class LabelIndicators:
    """Parents hold their children's documents."""

    def __init__(self, labels: LabelSet) -> None:
        positions = {name: position for position, name in enumerate(labels.names)}
        self._lineages = {
            label.name: [positions[each.name] for each in labels.lineage(label)]
            for label in labels.by_path.values()
        }
        self._none = () if labels.fallback is None else (labels.fallback,)

    def of(self, names: Names) -> list[int]:
        return list({column for name in names or self._none for column in self._lineages[name]})

    def matrix(self, answers: Iterable[Names | None]) -> np.ndarray:
        """Documents x labels. A pass has none."""
        answers = list(answers)
        found = np.zeros((len(answers), len(self._lineages)), bool)
        for row, names in enumerate(answers):
            if names is not None:
                found[row, self.of(names)] = True
        return found

    def totals(self, counts: Mapping[Names, int]) -> np.ndarray:
        found = np.zeros(len(self._lineages), np.int64)
        for names, count in counts.items():
            found[self.of(names)] += count
        return found
