"""The learners that a strategy's views ask for, set up for one corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.dense.encoder import Encoder
from spacy_dataless.dense.term_vectors import TermVectors
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.encoder_head import encode_labels
from spacy_dataless.models.label_table import Knowledge
from spacy_dataless.models.label_terms import LabelTerms, as_matrix
from spacy_dataless.models.table import Table
from spacy_dataless.training.dataset import EMBEDDING, Dataset
from spacy_dataless.training.learners import (
    ConceptBayes,
    Discriminant,
    Learner,
    LinearModel,
    WordBayes,
)

_CONCEPT_WEIGHT, _DENSE_WEIGHT, _ENCODER_WEIGHT = 0.07, 0.75, 1.0
_LONE_CONCEPT_WEIGHT = 0.4
_MOST_CLASSES_FOR_BOTH = 200  # Beside dense vectors, concepts add little and take most of the time.
# The more words each class has to learn from, the more their view counts.
_TYPICAL_MENTIONS, _MENTIONS_POWER, _MOST_WORD_WEIGHT = 8000, 0.3, 2.5


@dataclass(frozen=True)
class WeightedLearner:
    view: str  # Co-training's views proper: "words" and "concepts", or else the fields.
    learner: Learner
    weight: float


@dataclass(frozen=True)
class Committee:
    teachers: list[LinearModel]
    learners: list[WeightedLearner]


def convene(
    corpus: Dataset,
    views: Sequence[str],
    labels: LabelSet,
    class_count: int,
    teacher: Table,
    knowledge: Knowledge,
    encoder: Encoder | None,
) -> Committee:
    """`class_count` is one more than the labels have where "none of these" is a class."""
    everything = csr_array(np.ones((len(corpus), 1), np.float32))
    totals = corpus.class_sums(everything)
    bags = LabelTerms.of(labels, knowledge.policy, knowledge.terms()).positive
    bags += [{}] * (class_count - len(bags))
    teachers, learners = [], []
    for name, field in corpus.fields.items():
        known = len(teacher.vocabulary)
        reweighting = field.reweighting
        shape = (len(field.vocabulary), class_count)
        rows = partial(_placed, teacher.rows(slice(None)), slice(0, known), reweighting, shape)
        teachers.append(
            LinearModel(name, rows()[field.seen], np.zeros(class_count, np.float32), rows)
        )
        label_texts = as_matrix(bags, field.vocabulary.ids, field.weights)[:, field.seen]
        alone = len(corpus.fields) == 1
        if "words" in views:
            ratio = field.mentions / class_count / _TYPICAL_MENTIONS
            weight = min(ratio**_MENTIONS_POWER, _MOST_WORD_WEIGHT)
            words = WordBayes(name, field, totals[name][0], label_texts)
            learners.append(WeightedLearner("words" if alone else name, words, weight))
        view, dense = "concepts" if alone else name, list(knowledge.vectors)
        if "concepts" in views and (index := knowledge.index) is not None:
            dense = knowledge.dense()
            if not dense or class_count <= _MOST_CLASSES_FOR_BOTH:
                concepts = ConceptBayes(name, field, totals[name][0], label_texts, index)
                weight = _CONCEPT_WEIGHT if dense else _LONE_CONCEPT_WEIGHT
                learners.append(WeightedLearner(view, concepts, weight))
        label_weights = as_matrix(bags, teacher.vocabulary.ids, teacher.weights)
        for learner in _dense_learners(corpus, name, dense, label_weights, teacher):
            learners.append(WeightedLearner(view, learner, _DENSE_WEIGHT))
    if encoder is not None:
        embedded = encode_labels(labels, encoder)
        embedded = np.pad(embedded, ((0, class_count - len(embedded)), (0, 0)))
        teachers.append(
            LinearModel(EMBEDDING, embedded.T, np.zeros(class_count, np.float32), embedded.T.copy)
        )
        same = np.eye(embedded.shape[1], dtype=np.float32)
        learner = Discriminant(EMBEDDING, corpus.sample, embedded, same, np.copy)
        learners.append(WeightedLearner("encoder", learner, _ENCODER_WEIGHT))
    return Committee(teachers, learners)


def _dense_learners(
    corpus: Dataset,
    name: str,
    dense: Sequence[TermVectors],
    label_weights: csr_array,
    teacher: Table,
) -> Iterator[Discriminant]:
    field = corpus.fields[name]
    size, reweighting = len(field.vocabulary), field.reweighting
    for vectors in dense:
        places = teacher.vocabulary.places(vectors.terms)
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
            return _placed(
                vectors.times(directions), places, reweighting, (size, directions.shape[1])
            )

        yield Discriminant(
            name, corpus.sample, vectors.sums(label_weights[:, places]), seen, full_rows
        )


def _placed(
    rows: np.ndarray, places: slice | np.ndarray, reweighting: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    full = np.zeros(shape, np.float32)
    full[places, : rows.shape[1]] = rows
    full[: len(reweighting)] *= reweighting[:, None]
    return full
