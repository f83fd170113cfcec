"""Training on a large label set, where the rounds' full tables would not fit in memory."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from spacy_dataless.models.classifier import TEXT, Classifier, most_at_once
from spacy_dataless.models.decision import softmax
from spacy_dataless.models.factored_table import FactoredTable
from spacy_dataless.models.logistic import Link, Sigmoids
from spacy_dataless.progress import track
from spacy_dataless.training.calibration import temperature_for
from spacy_dataless.training.centroids import Centroids, ShortlistSoftmax, unit_features
from spacy_dataless.training.dataset import Dataset
from spacy_dataless.training.fields import Field
from spacy_dataless.training.targets import class_names, gold_matrix
from spacy_dataless.training.teachers import TableTeacher
from spacy_dataless.training.trained import Answered, in_order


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


@dataclass(eq=False)
class ManyLabelsTrained:
    """The `adapted` classifier, as `Trained` describes it."""

    corpus: Dataset
    examples: Answered
    record: dict[str, Any]
    classifier: Classifier

    def corrected(
        self, answered: Answered, quickly: bool = False
    ) -> tuple[Classifier, dict[str, Any]]:
        if not answered:
            return self.classifier, {}
        base, decision, given = (
            _table(self.classifier),
            self.classifier.decision,
            in_order(answered),
        )
        labels, mode, texts = decision.labels, decision.mode, [each.texts[0] for each in given]
        gold = gold_matrix(given, labels, class_names(labels, mode), mode)[:, : base.class_count]
        exclusive = mode.exclusive_classes
        link: Link = ShortlistSoftmax(base.class_count) if exclusive else Sigmoids(decision.rivalry)
        centroids = Centroids(base, (gold.T @ unit_features(base, texts)).tocsr(), gold.sum(axis=0))
        table, noise = centroids.fitted(texts, gold, link, exclusive and mode.may_reject)
        raw, evidence = table.score(_sample_counts(table, self.corpus))
        if isinstance(link, ShortlistSoftmax) and evidence.any():
            table.scale(link.sharpening(raw[evidence]))
        return replace(self.classifier, tables={TEXT: table}), {"random_answers": round(noise, 2)}

    def margins(self, answered: Answered) -> np.ndarray:
        """All are equal, so that the questions are the centres of a random sample.

        Among thousands of labels most documents are unsure, and the least sure would misjudge the
        names' worth.
        """
        return np.zeros(len(self.corpus))

    def points(self, answered: Answered, documents: np.ndarray) -> np.ndarray:
        table = _table(self.classifier)
        features = unit_features(table, _texts(self.corpus, documents))
        if table.vectors.size:
            return table.embed(features)[0]
        used = np.unique(features.indices)  # Random directions keep the distances between bags.
        return features[:, used] @ np.random.default_rng(0).standard_normal((len(used), 64))
