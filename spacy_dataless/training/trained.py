"""What training without answers leaves behind, for answers to correct as often as they change.

The result depends on the answers, and not on their order or on how they were come by.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from spacy_dataless.models.classifier import Classifier
from spacy_dataless.models.example_hashes import ExampleHashes
from spacy_dataless.training.dataset import Dataset
from spacy_dataless.training.documents import Labelled

Answered = Mapping[int, Labelled]  # By position in the dataset.


class Trained(Protocol):
    corpus: Dataset
    examples: Answered  # Those that it was given.
    record: dict[str, Any]

    def corrected(
        self, answered: Answered, quickly: bool = False
    ) -> tuple[Classifier, dict[str, Any]]:
        """The classifier, and findings for the record. With no answers, it is as it was trained."""

    def margins(self, answered: Answered) -> np.ndarray:
        """For each document, how sure the model is of it after these answers."""

    def points(self, answered: Answered, documents: np.ndarray) -> np.ndarray:
        """These documents x dimensions, in which similar texts lie close."""


def in_order(answered: Answered) -> list[Labelled]:
    return [answered[document] for document in sorted(answered)]


def with_example_hashes(classifier: Classifier, learned: Answered) -> Classifier:
    pairs = ((each.texts, each.labels) for each in learned.values())
    return replace(classifier, examples=ExampleHashes.of(pairs, classifier.labels))
