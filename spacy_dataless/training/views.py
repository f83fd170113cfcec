"""The learners that a strategy's views ask for, set up for one corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.index.term_vectors import TermVectors
from spacy_dataless.models.label_table import Knowledge
from spacy_dataless.models.label_terms import Bag, as_matrix
from spacy_dataless.models.table import TermSpace
from spacy_dataless.training.dataset import EMBEDDING, Dataset
from spacy_dataless.training.fields import Field
from spacy_dataless.training.learners import (
    ConceptBayes,
    Discriminant,
    Learner,
    LinearModel,
    WordBayes,
)
from spacy_dataless.training.teachers import Teacher


@dataclass(frozen=True)
class LearnerWeights:
    """Each learner's say in the ensemble."""

    concepts: float = 0.4  # Only where there are no dense vectors, beside which they add nothing.
    dense: float = 0.75
    encoder: float = 1.0
    # The more words each class has to learn from, the more they count: (mentions / typical)^power.
    typical_mentions: int = 8000
    mentions_power: float = 0.3
    most_for_words: float = 2.5


WEIGHTS = LearnerWeights()


@dataclass(frozen=True)
class WeightedLearner:
    view: str  # Co-training's views proper: "words" and "concepts", or else the fields.
    learner: Learner
    weight: float


def teacher_models(
    corpus: Dataset, teacher: Teacher, embedded_labels: np.ndarray | None, class_count: int
) -> list[LinearModel]:
    """One for each field. `class_count` includes "none of these", where that is a class."""
    models, bias = [], np.zeros(class_count, np.float32)
    for name, field in corpus.fields.items():

        def rows(field: Field = field) -> np.ndarray:
            own = teacher.rows(field.vocabulary, field.weights)
            missing = class_count - own.shape[1]
            return np.pad(own, ((0, 0), (0, missing))) if missing else own

        models.append(LinearModel(name, rows()[field.seen], bias, rows))
    if embedded_labels is not None:
        models.append(LinearModel(EMBEDDING, embedded_labels.T, bias, embedded_labels.T.copy))
    return models


def view_learners(
    corpus: Dataset,
    views: Sequence[str],
    bags: Sequence[Bag],
    space: TermSpace,
    knowledge: Knowledge,
    embedded_labels: np.ndarray | None,
) -> list[WeightedLearner]:
    """`bags` has each class's own terms, from which it starts."""
    everything = csr_array(np.ones((len(corpus), 1), np.float32))
    totals = corpus.class_sums(everything)
    class_count, learners = len(bags), []
    for name, field in corpus.fields.items():
        label_texts = as_matrix(bags, field.vocabulary.ids, field.weights)[:, field.seen]
        alone = len(corpus.fields) == 1
        if "words" in views:
            ratio = field.mentions / class_count / WEIGHTS.typical_mentions
            weight = min(ratio**WEIGHTS.mentions_power, WEIGHTS.most_for_words)
            words = WordBayes(name, field, totals[name][0], label_texts)
            learners.append(WeightedLearner("words" if alone else name, words, weight))
        view, dense = "concepts" if alone else name, list(knowledge.vectors)
        if "concepts" in views and (index := knowledge.index) is not None:
            dense = knowledge.dense()
            if not dense:
                concepts = ConceptBayes(name, field, totals[name][0], label_texts, index)
                learners.append(WeightedLearner(view, concepts, WEIGHTS.concepts))
        label_weights = as_matrix(bags, space.vocabulary.ids, space.weights)
        for learner in _dense_learners(corpus, name, dense, label_weights):
            learners.append(WeightedLearner(view, learner, WEIGHTS.dense))
    if embedded_labels is not None:
        same = np.eye(embedded_labels.shape[1], dtype=np.float32)
        learner = Discriminant(EMBEDDING, corpus.sample, embedded_labels, same, np.copy)
        learners.append(WeightedLearner("encoder", learner, WEIGHTS.encoder))
    return learners


def _dense_learners(
    corpus: Dataset,
    name: str,
    dense: Sequence[TermVectors],
    label_weights: csr_array,
) -> Iterator[Discriminant]:
    field = corpus.fields[name]
    size, reweighting = len(field.vocabulary), field.reweighting
    for vectors in dense:
        places = field.vocabulary.places(vectors.terms)
        row_of = np.full(size, -1)
        row_of[places] = np.arange(len(vectors.terms))
        covered = row_of[field.seen] >= 0
        terms = field.seen[covered]
        seen = np.zeros((len(field.seen), vectors.matrix.shape[1]), np.float32)
        seen[covered] = vectors.matrix[row_of[terms]] * reweighting[terms, None]

        def full_rows(
            directions: np.ndarray,
            vectors: TermVectors = vectors,
            places: slice | np.ndarray = places,
        ) -> np.ndarray:
            full = np.zeros((size, directions.shape[1]), np.float32)
            full[places] = vectors.times(directions)
            full[: len(reweighting)] *= reweighting[:, None]
            return full

        yield Discriminant(
            name, corpus.sample, vectors.sums(label_weights[:, places]), seen, full_rows
        )
