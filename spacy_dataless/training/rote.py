"""The rote strategy: the examples' labels spread through values that recur.

The saved model is naive Bayes on the documents so labelled, and so it answers for new values too.
"""

from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.errors import DatalessError
from spacy_dataless.models.rote import UNKNOWN, fit_rote
from spacy_dataless.training.ensemble import predict_corpus
from spacy_dataless.training.self_training import Outcome, Task, fit, round_record
from spacy_dataless.training.strategies import Strategy


class ViewValues:
    """Passes the documents on, and numbers each view's values, whatever their case and spacing."""

    def __init__(
        self, documents: Iterable[tuple[str, ...]], fields: Sequence[str], examples: csr_array
    ) -> None:
        if len(fields) != 2 or not examples.nnz or examples.sum(axis=1).max() > 1:
            raise DatalessError(
                "The rote strategy needs two views, and examples with one label each. "
                "Give both, or choose another strategy."
            )
        self._documents = documents
        self.numbers = array("q"), array("q")

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        known: tuple[dict[Hashable, int], ...] = ({}, {})
        for texts in self._documents:
            for text, seen, numbers in zip(texts, known, self.numbers, strict=True):
                value = " ".join(text.casefold().split())
                numbers.append(seen.setdefault(value, len(seen)) if value else UNKNOWN)
            yield texts


def run_rote(task: Task, strategy: Strategy, values: ViewValues) -> Outcome:
    corpus, given = task.corpus, task.examples.tocoo()
    labels = np.full(len(values.numbers[0]), UNKNOWN)
    labels[given.row] = given.col
    model = fit_rote(*values.numbers, labels, len(task.class_names))
    spread, labels = model.predict(*values.numbers)[corpus.positions], labels[corpus.positions]
    reached = np.flatnonzero((spread != UNKNOWN) & (labels == UNKNOWN))
    content = np.ones(len(reached), np.float32), (reached, spread[reached])
    taken = csr_array(content, shape=task.examples.shape)
    ensemble, bias = fit(task, strategy, taken, taken.sum(axis=0), 1.0)
    predictions = predict_corpus(corpus, ensemble, bias)
    findings = {
        "error_bound": round(model.error_bound(), 4),
        "components": len(model.sizes),
        "conflicts": int(model.conflicts.sum()),
    }
    rounds = [round_record(task, taken, predictions)]
    return Outcome(ensemble, bias, predictions, rounds, "the labels spread no further", findings)
