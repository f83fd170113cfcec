"""Predictions against gold labels: scores for each label, and what is taken for what."""

from collections import Counter
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from spacy_dataless.labels import LabelSet

_UNKNOWN_NAMES_KEPT = 1000
_MATRIX_LABELS = 24
_NO_LABEL = (None,)

Names = tuple[str, ...]


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


class Agreement:
    """A row with a gold name that is no label is counted, but is left out of the scores."""

    def __init__(self, labels: LabelSet) -> None:
        self._labels = labels
        self._by_name = {label.name: label for label in labels.by_path.values()}
        self.scored = self.correct = self.unscored = 0
        self.unknown_names: Counter[str] = Counter()  # The gold names that are no labels.
        self.confusion: Counter[tuple[str | None, str | None]] = Counter()  # (gold, predicted)
        self._hits: Counter[str] = Counter()
        self._gold: Counter[str] = Counter()
        self._predicted: Counter[str] = Counter()

    def add(self, gold: Iterable[Names | None], predicted: Iterable[Names]) -> None:
        for (names, answer), times in Counter(zip(gold, predicted, strict=True)).items():
            if names is not None:
                self._add(names, answer, times)

    def scores(self) -> dict[str, Scores]:
        """For each label that was gold or predicted."""
        found = {}
        for name in self._labels.names:
            hits, gold, predicted = self._hits[name], self._gold[name], self._predicted[name]
            if gold or predicted:
                f1 = 2 * hits / (gold + predicted)
                found[name] = Scores(hits / (predicted or 1), hits / (gold or 1), f1, gold)
        return found

    def mistakes(self) -> list[tuple[str | None, str | None, int]]:
        """(gold, predicted, documents), commonest first."""
        return [
            (*pair, times) for pair, times in self.confusion.most_common() if len(set(pair)) > 1
        ]

    def matrix(self) -> tuple[list[str | None], list[str | None]]:
        """The names of the rows and columns to show: all, or those of the commonest mistakes."""
        pairs = [pair[:2] for pair in self.mistakes()] + list(self.confusion)
        shown = list(dict.fromkeys(name for pair in pairs for name in pair))[:_MATRIX_LABELS]
        columns = [name for name in (*self._labels.names, None) if name in shown]
        return columns + [name for name in shown if name not in columns], columns

    def counts(self, gold: str | None, predicted: Iterable[str | None]) -> list[int]:
        return [self.confusion[gold, name] for name in predicted]

    def is_larger_than(self, shown: Iterable[str | None]) -> bool:
        return bool({name for pair in self.confusion for name in pair} - set(shown))

    def _add(self, names: Names, answer: Names, times: int) -> None:
        known = {name: self._labels.find(name) for name in names}
        if unknown := [name for name, label in known.items() if label is None]:
            self.unscored += times
            for name in unknown:
                if name in self.unknown_names or len(self.unknown_names) < _UNKNOWN_NAMES_KEPT:
                    self.unknown_names[name] += times
                    self.confusion.update(
                        dict.fromkeys(product([name], answer or _NO_LABEL), times)
                    )
            return
        gold = self._with_parents(known.values() if known else [self._labels.fallback])
        predicted = self._with_parents(answer)
        # A gold parent says nothing about which of its children is right.
        deepest = self._deepest(gold)
        predicted -= {name for name in predicted if deepest & set(self._parents(name))}
        self.scored += times
        self.correct += times * (gold == predicted)
        self._gold.update(dict.fromkeys(gold, times))
        self._predicted.update(dict.fromkeys(predicted, times))
        self._hits.update(dict.fromkeys(gold & predicted, times))
        missed, extra = sorted(deepest - predicted), sorted(self._deepest(predicted) - gold)
        pairs: list[tuple[str | None, str | None]] = [(n, n) for n in sorted(deepest & predicted)]
        if missed or extra or not pairs:
            pairs += product(missed or _NO_LABEL, extra or _NO_LABEL)
        self.confusion.update(dict.fromkeys(pairs, times))

    def _parents(self, name: str) -> list[str]:
        return [parent.name for parent in self._labels.lineage(self._by_name[name])[1:]]

    def _with_parents(self, names: Iterable[str | None]) -> set[str]:
        return {step for name in names if name for step in (name, *self._parents(name))}

    def _deepest(self, names: set[str]) -> set[str]:
        return names - {parent for name in names for parent in self._parents(name)}
