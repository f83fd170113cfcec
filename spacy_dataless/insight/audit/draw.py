"""One pass over a corpus, which draws a simple random sample and sums the model's scores.

Each row gets a random priority from the seed and its position, and the sample is the rows with the
lowest. So a larger sample begins with the smaller one, and another model draws the same rows but
for those that it learned from. Copies are rows like any other: a common text must weigh what it
does in the corpus.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import chain, takewhile
from numbers import Integral
from typing import NamedTuple

import numpy as np

from spacy_dataless.answers.log import Item
from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.agreement import Names
from spacy_dataless.insight.audit.acceptance import SCORE_STEPS, score_steps
from spacy_dataless.insight.sampling import read_batches
from spacy_dataless.insight.survey import Decisions, exported_columns
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.documents import Source
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.models.example_hashes import CELL_CHARACTERS, text_hash

# Keeps the priorities apart from those of a user's own sample with the same seed.
_STREAM = int.from_bytes(b"audit", "big")


def priority_stream(seed: int) -> np.random.PCG64:
    """Its `random_raw` gives the rows' priorities. NumPy promises that those never change."""
    return np.random.PCG64([_STREAM, seed])


class Drawn(NamedTuple):
    priority: int
    item: Item
    key: int  # Its text's hash, which copies share.
    cells: dict[str, str]  # Its texts, under the names by which the corpus was read.
    predicted: Names
    scores: np.ndarray
    step: int  # Of the score by which it would be accepted.


class Draw:
    """The population is the rows that have text, and that the model did not learn from."""

    def __init__(self, classifier: Classifier, corpus: Source, size: int, seed: int) -> None:
        for name, value, least in (("budget", size, 1), ("seed", seed, 0)):
            if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
                raise DatalessError(
                    f"The {name} must be a whole number, {least} or more, not {value!r}."
                )
        self.classifier, self.size, self.seed = classifier, int(size), int(seed)
        self.rows: list[Drawn] = []  # In the order drawn.
        self.blank = 0
        self.sizes = np.zeros(len(classifier.labels.classes), np.int64)  # Of all rows.
        self.predicted: Counter[Names] = Counter()  # In the population.
        self.taught: Counter[Names] = Counter()  # The labels that the learned rows were given.
        self.predicted_learned: Counter[Names] = Counter()
        self.score_sums = np.zeros(len(classifier.labels.names))
        self.histogram = np.zeros(len(SCORE_STEPS), np.int64)
        self._bits = priority_stream(self.seed)
        for batch in read_batches(corpus, classifier.tables, "Classifying"):
            self._add(batch)
        if not (self.rows or self.taught):
            raise DatalessError("The corpus is empty. Give one with texts in it.")

    @property
    def population(self) -> int:
        return self.predicted.total()

    def distinct(self) -> dict[int, Drawn]:
        """The first row of each text, by its key."""
        found: dict[int, Drawn] = {}
        for row in self.rows:
            found.setdefault(row.key, row)
        return found

    def answered(self, found: Mapping[int, Names | None]) -> list[Names | None]:
        """The answers, given by key, up to the first row that has not been asked about."""
        return [found[row.key] for row in takewhile(lambda row: row.key in found, self.rows)]

    def _add(self, batch: Batch) -> None:
        fields = batch.named_texts(self.classifier.tables)
        texts = list(zip(*fields.values(), strict=True))
        decisions = Decisions.of(self.classifier, fields)
        np.add.at(self.sizes, list(chain.from_iterable(decisions.classes)), 1)
        priorities = self._bits.random_raw(len(batch))
        eligible = np.array([any(map(str.strip, own)) for own in texts])
        self.blank += int((~eligible).sum())
        for row, names in self.classifier.examples.find(fields.values()).items():
            if eligible[row]:
                eligible[row] = False
                self.taught[names] += 1
                self.predicted_learned[decisions.names[row]] += 1
        rows = np.flatnonzero(eligible)
        steps = score_steps(decisions.confidence)
        self.predicted.update(decisions.names[row] for row in rows.tolist())
        self.score_sums += decisions.scores[rows].sum(axis=0)
        self.histogram += np.bincount(steps[eligible & (steps >= 0)], minlength=len(SCORE_STEPS))

        if len(self.rows) == self.size:
            rows = rows[priorities[rows] < np.uint64(self.rows[-1].priority)]
        if not len(rows):
            return
        ids, columns = batch.column("id"), exported_columns(batch, fields)
        self.rows += [
            Drawn(
                int(priorities[row]),
                Item(texts[row], batch.place(row), ids[row]),
                text_hash(texts[row]),
                {name: own[row][:CELL_CHARACTERS] for name, own in columns.items()},
                decisions.names[row],
                decisions.scores[row].copy(),
                int(steps[row]),
            )
            for row in rows[priorities[rows].argsort()[: self.size]].tolist()
        ]
        self.rows.sort(key=lambda row: row.priority)
        del self.rows[self.size :]
