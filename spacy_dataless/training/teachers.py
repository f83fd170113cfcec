"""Teachers: where training's first scores come from, and how far to trust them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.models.decision import sigmoid, softmax
from spacy_dataless.training.calibration import offsets_for
from spacy_dataless.training.documents import Labelled

_TERMS_AT_ONCE = 8192


class Teacher(Protocol):
    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """Texts x classes, as logits. A text on which the teacher has no view scores 0."""

    def rows(self, vocabulary: Vocabulary, weights: np.ndarray) -> np.ndarray:
        """Terms x classes: the teacher as a linear model of these terms, so weighted."""


@dataclass(frozen=True)
class TableTeacher:
    """A classifier's table of the text, whatever terms it has."""

    classifier: Classifier

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        return self.classifier.raw_scores({TEXT: texts})[0]

    def rows(self, vocabulary: Vocabulary, weights: np.ndarray) -> np.ndarray:
        table = self.classifier.tables[TEXT]
        own = list(table.vocabulary.ids)
        is_extended = own == list(islice(vocabulary.ids, len(own)))  # That spares a lookup table.
        places = np.arange(len(own)) if is_extended else np.array(vocabulary.lookup.find(own))
        rows = np.zeros((len(vocabulary), table.class_count), np.float32)
        shared = np.flatnonzero(places >= 0)
        for terms in np.array_split(shared, 1 + len(shared) // _TERMS_AT_ONCE):
            reweighting = table.weights[terms] / weights[places[terms]]
            rows[places[terms]] = table.rows(terms) * reweighting[:, None]
        return rows


@dataclass(frozen=True)
class NameTest:
    """Whether the labels' names mean anything, judged by how the teacher does on the examples."""

    skill: float = 0.35  # A useful teacher's probabilities hold for at least this share of texts.
    # Log odds before any example is seen. Names found in a data file are often mere codes.
    prior_for_given_names: float = 2.0
    prior_for_found_names: float = -1.5
    steepness: float = 2.0  # Of the step from distrust to trust.
    most_examples: int = 2000


TEST = NameTest()


def trust_in_names(
    teacher: Teacher, examples: Sequence[Labelled], gold: csr_array, names_given: bool
) -> float:
    """From 0 to 1. `gold` is examples x classes."""
    step = 1 + len(examples) // TEST.most_examples
    scores = teacher.scores([" ".join(each.texts) for each in examples[::step]])
    gold = gold[::step, : scores.shape[1]]
    on_topic = gold.sum(axis=1) > 0
    if not on_topic.any() or gold.shape[1] < 2:
        return 1.0
    # By likelihood, so that the least certain texts, which users correct first, say little.
    gold = gold[on_topic]
    # The classes' shares are fitted, since the examples may all be of one that scores low.
    gold = gold[:, (present := np.unique(gold.indices))].toarray()
    gold /= gold.sum(axis=1, keepdims=True)
    shares, logits = gold.mean(axis=0), scores[on_topic][:, present]
    ratios = (gold * softmax(logits + offsets_for(logits, shares)) / shares).sum(axis=1)
    evidence = np.log1p(TEST.skill * (ratios - 1)).sum()
    prior = TEST.prior_for_given_names if names_given else TEST.prior_for_found_names
    return float(sigmoid(TEST.steepness * (prior + evidence)))
