"""Training on a large label set, where the rounds' full tables would not fit in memory.

It offers what `SelfTrained` and its corrector offer, so questions are chosen in the same way.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from spacy_dataless.models.classifier import TEXT, Classifier, most_at_once
from spacy_dataless.models.decision import softmax
from spacy_dataless.models.example_hashes import ExampleHashes
from spacy_dataless.models.factored_table import FactoredTable
from spacy_dataless.models.logistic import Link, Sigmoids
from spacy_dataless.progress import track
from spacy_dataless.training.calibration import temperature_for
from spacy_dataless.training.centroids import Centroids, ShortlistSoftmax, unit_features
from spacy_dataless.training.dataset import Dataset, Shard
from spacy_dataless.training.fields import Field
from spacy_dataless.training.self_trained import Answered, SelfTrained
from spacy_dataless.training.targets import gold_matrix
from spacy_dataless.training.teachers import TableTeacher


@dataclass(frozen=True)
class PseudoLabelRule:
    documents: int = 100_000  # An even sample of so many is learned from.
    classes_each: int = 3  # Each counts for its best classes, by the square of their scores.
    heaviest_class: float = 1.5  # A class's documents weigh at most so many times its name.
    # See `CentroidRule`. Word centroids repeat the model's mistakes, so they are a last resort.
    multiples: tuple[float, ...] = (0.0, 0.7, 0.0, 0.0, 0.0)
    multiples_without_vectors: tuple[float, ...] = (0.0, 0.0, 0.15, 0.0, 0.0)


RULE = PseudoLabelRule()
_TEACHER_CLASSES, _CALIBRATED_BATCHES = 200, 4


class UnscoredDataset(Dataset):
    """Only the choice of questions asks it for scores, and finds all documents equally unsure.

    Among thousands of labels most of them are. The least sure would misjudge the names' worth, so
    the questions are the centres of a random sample.
    """

    def scores(self, model: Any, shard: Shard) -> np.ndarray:
        return np.zeros((len(shard.documents), 2))


def _texts(corpus: Dataset, documents: np.ndarray) -> list[str]:
    return [text for (text,) in corpus.texts(documents)]


def _table(classifier: Classifier) -> FactoredTable:
    table = classifier.tables[TEXT]
    assert isinstance(table, FactoredTable)
    return table


def coarse_teacher(untrained: Classifier) -> TableTeacher:
    """Some of the classes are enough to tell a footer from the text above it."""
    table = _table(untrained)
    some = slice(None, None, 1 + table.class_count // _TEACHER_CLASSES)
    coarse = table.with_factors(table.directions[:, some], table.cells[:, some], table.bias[some])
    return TableTeacher(replace(untrained, tables={TEXT: coarse}))


def adapted(untrained: Classifier, corpus: Dataset) -> Classifier:
    """The labels-only classifier, with each class moved toward the documents that it takes."""
    table = _over_field(_table(untrained), corpus.fields[TEXT])
    labels, mode = untrained.labels, untrained.decision.mode
    classifier = replace(untrained, tables={TEXT: table})
    places = {name: place for place, name in enumerate(labels.class_names)}
    classes = np.array([places.get(name, -1) for name in labels.names])
    documents = np.arange(0, len(corpus), 1 + len(corpus) // RULE.documents)
    sums = csr_array((table.class_count, len(table.weights)), dtype=np.float32)
    sizes = np.zeros(table.class_count)
    batches = np.array_split(documents, 1 + len(documents) // 5000)
    for batch in track(batches, "Learning", unit="batches", total=len(batches)):
        texts = _texts(corpus, batch)
        found = classifier.predict({TEXT: texts}, RULE.classes_each)
        assert found.kept is not None
        is_taken = (classes[found.kept] >= 0) & (found.best >= 0)[:, None]
        is_taken &= (classes[found.best] >= 0)[:, None]
        cells = classes[found.kept[is_taken]], is_taken.nonzero()[0]
        weights = np.square(found.scores[is_taken], dtype=np.float32)
        members = csr_array((weights, cells), shape=(table.class_count, len(texts)))
        sums, sizes = sums + members @ unit_features(table, texts), sizes + members.sum(axis=1)
    limits = diags_array(RULE.heaviest_class / sizes.clip(RULE.heaviest_class), dtype=np.float32)
    multiples = RULE.multiples if table.vectors.size else RULE.multiples_without_vectors
    moved = Centroids(table, (limits @ sums).tocsr(), sizes).table(multiples)

    # Nothing has shown that it is right more often, so it is no surer, and rejects no fewer.
    counts = _sample_counts(table, corpus)
    (before, evidence), (after, _) = table.score(counts), moved.score(counts)
    before, after = before[evidence], after[evidence]
    if evidence.any() and mode.may_reject:
        moved.bias[:] -= np.mean(after.max(axis=1) - before.max(axis=1))
    if evidence.any() and mode.exclusive_classes:
        moved.scale(temperature_for(after, softmax(before).max(axis=1).mean()))
    return replace(classifier, tables={TEXT: moved})


def _sample_counts(table: FactoredTable, corpus: Dataset) -> csr_array:
    step = 1 + len(corpus) // (_CALIBRATED_BATCHES * most_at_once(table.class_count))
    return table.vocabulary.count(_texts(corpus, np.arange(0, len(corpus), step)))


def _over_field(table: FactoredTable, field: Field) -> FactoredTable:
    """The same scores, but without the corpus's boilerplate, and with room for its own words."""
    known = len(table.weights)
    weights = np.r_[table.weights, np.where(field.is_evidence[known:], table.weights.max(), 1)]
    offsets = np.pad(table.cells.indptr, (0, len(weights) - known), "edge")
    content = table.cells.data, table.cells.indices, offsets
    cells = csr_array(content, shape=(len(weights), table.class_count))
    return replace(
        table,
        vocabulary=field.vocabulary,
        weights=weights,
        is_evidence=field.is_evidence,
        cells=cells,
    )


class _Answers(NamedTuple):
    texts: list[str]
    gold: csr_array  # examples x classes


class _Corrector:
    def __init__(self, classifier: Classifier, corpus: Dataset) -> None:
        self.base, self._corpus, decision = _table(classifier), corpus, classifier.decision
        exclusive = decision.mode.exclusive_classes
        self.link: Link = (
            ShortlistSoftmax(self.base.class_count) if exclusive else Sigmoids(decision.rivalry)
        )
        self._has_none = exclusive and decision.mode.may_reject

    def corrected(
        self, answers: _Answers, quickly: bool = False
    ) -> tuple[FactoredTable, dict[str, Any]]:
        sums = (answers.gold.T @ unit_features(self.base, answers.texts)).tocsr()
        centroids = Centroids(self.base, sums, answers.gold.sum(axis=0))
        table, noise = centroids.fitted(*answers, self.link, self._has_none)
        raw, evidence = table.score(_sample_counts(table, self._corpus))
        if isinstance(self.link, ShortlistSoftmax) and evidence.any():
            table.scale(self.link.sharpening(raw[evidence]))
        return table, {"random_answers": round(noise, 2)}

    def against_none(self, model: FactoredTable) -> FactoredTable:
        return model

    def points(self, shard: Shard) -> np.ndarray:
        features = unit_features(self.base, _texts(self._corpus, shard.documents))
        if self.base.vectors.size:
            return self.base.embed(features)[0]
        used = np.unique(features.indices)  # Random directions keep the distances between bags.
        return features[:, used] @ np.random.default_rng(0).standard_normal((len(used), 64))


@dataclass(frozen=True, eq=False, kw_only=True)
class ManyLabelsTrained(SelfTrained):
    """Its models are factored tables."""

    adapted: Classifier

    def corrector(self, answered: Answered) -> Any:
        return _Corrector(self.adapted, self.task.corpus)

    def answers(self, answered: Answered) -> Any:
        task, given = self.task, [answered[document] for document in sorted(answered)]
        gold = gold_matrix(given, task.labels, task.class_names, task.mode)
        return _Answers([each.texts[0] for each in given], gold[:, : len(task.labels.classes)])

    def classifier(self, model: Any, learned: Answered) -> Classifier:
        pairs = ((each.texts, each.labels) for each in learned.values())
        hashes = ExampleHashes.of(pairs, self.task.labels)
        return replace(self.adapted, tables={TEXT: model}, examples=hashes)
