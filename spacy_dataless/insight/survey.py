"""One pass of a classifier over a corpus, which keeps counts and a bounded choice of documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.agreement import Agreement, Names
from spacy_dataless.insight.sampling import Sample, read_batches
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.documents import Source
from spacy_dataless.io.gold import comparable
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.models.decision import lead
from spacy_dataless.models.example_hashes import CELL_CHARACTERS

UNCERTAIN_DOCUMENTS = 100
MOST_CLASSES = 20_000  # Every text of a batch has a score for each.
_TYPICAL_DOCUMENTS = 3
_CERTAINTY_BINS = 10


class RankedDocument(NamedTuple):
    rank: float
    place: str
    texts: dict[str, str]  # By field.
    labels: tuple[str, ...]
    columns: dict[str, str]  # The same texts, under the names by which the corpus was read.
    ids: dict[str, Any]


@dataclass(frozen=True)
class Decisions:
    """What the classifier decides for a batch, by position among the classes."""

    raw: np.ndarray  # texts x classes
    classes: list[list[int]]  # Those given to each text.
    certainty: np.ndarray  # How far each text is from another answer, from 0 to 1.
    names: list[Names]  # Of those classes, or else the fallback.
    scores: np.ndarray  # texts x labels, as in `doc.cats`
    # The label's score, or -1 for no label. With several labels, the least sure yes or no.
    confidence: np.ndarray

    @classmethod
    def of(cls, classifier: Classifier, fields: dict[str, list[str]]) -> "Decisions":
        labels, mode = classifier.labels, classifier.decision.mode
        require_surveyable(labels)
        raw, evidence = classifier.raw_scores(fields)
        predictions = classifier.decision(raw, evidence)
        places = {name: place for place, name in enumerate(labels.names)}
        columns = np.array([places[name] for name in labels.class_names])

        def from_threshold(scores: np.ndarray) -> np.ndarray:
            above = scores - mode.threshold
            return np.maximum(above / (1 - mode.threshold), -above / mode.threshold)

        if mode.exclusive_classes:
            given = predictions.best[:, None] == columns
            certainty = predictions.margins
            if predictions.relevance is not None:
                rival = np.where(given.any(axis=1), certainty, 1)
                certainty = np.minimum(rival, from_threshold(predictions.relevance))
            confidence = np.where(predictions.best < 0, -1, predictions.best_scores)
        else:
            scores = predictions.scores[:, columns]
            given, certainty = scores >= mode.threshold, from_threshold(scores).min(axis=1)
            confidence = np.where(given, scores, 1 - scores).min(axis=1)
        classes: list[list[int]] = [[] for _ in raw]
        for row, column in np.argwhere(given).tolist():
            classes[row].append(column)
        none = () if labels.fallback is None else (labels.fallback,)
        names = [tuple(labels.class_names[n] for n in own) or none for own in classes]
        return cls(raw, classes, certainty * evidence, names, predictions.scores, confidence)


def require_surveyable(labels: LabelSet) -> None:
    if len(labels.classes) > MOST_CLASSES:
        raise DatalessError(
            f"There are {len(labels.classes):,} labels, and reviews, reports and audits take up to "
            f"{MOST_CLASSES:,}. Give the upper levels of the taxonomy, or one branch."
        )


def exported_columns(batch: Batch, fields: dict[str, list[str]]) -> dict[str, list[str]]:
    """The fields, under the names by which the corpus was read."""
    if batch.text_parts and TEXT in fields:
        return batch.text_parts | {name: fields[name] for name in fields if name != TEXT}
    return fields


class Survey:
    def __init__(self, classifier: Classifier, corpus: Source, with_gold: bool) -> None:
        self.classifier = classifier
        self.sample = Sample()
        self.agreement = Agreement(classifier.labels)
        self.learned = 0  # Rows with gold labels that are left out, since they were examples.
        self.sizes = [0] * len(classifier.labels.classes)
        self.unlabelled = 0  # Documents in no class: with no label, or the fallback.
        self.certainties = np.zeros(_CERTAINTY_BINS, int)
        self.typical: list[list[RankedDocument]] = [[] for _ in self.sizes]
        self.uncertain: list[RankedDocument] = []  # Only those that an answer could help with.
        self._uncertain_with_gold: list[RankedDocument] = []
        for batch in read_batches(corpus, classifier.tables, "Classifying"):
            self._add(batch, with_gold)
        if not self.sample.seen:
            raise DatalessError("The corpus is empty. Give one with texts in it.")
        # Rows that have their answer are shown only where all do.
        self.uncertain = self.uncertain or self._uncertain_with_gold

    def _add(self, batch: Batch, with_gold: bool) -> None:
        fields = batch.named_texts(self.classifier.tables)
        columns, decisions = exported_columns(batch, fields), Decisions.of(self.classifier, fields)
        self.sample.offer(next(iter(fields.values())), decisions.classes)
        self.unlabelled += decisions.classes.count([])
        self.certainties += np.histogram(decisions.certainty.clip(0, 1), _CERTAINTY_BINS, (0, 1))[0]
        classifier, ids = self.classifier, batch.ids()
        gold: list[Names | None] = [None] * len(batch)
        learned = classifier.examples.find(fields.values()) if with_gold else {}
        if with_gold:
            mode = classifier.decision.mode
            gold, predicted = comparable(batch, decisions.names, classifier.labels, mode)
            for row in learned:
                self.learned += gold[row] is not None
                gold[row] = None
            self.agreement.add(gold, predicted)

        def keep(kept: list[RankedDocument], count: int, rank: float, row: int) -> None:
            """Hold the `count` distinct documents of the lowest rank."""
            if len(kept) < count or rank < kept[-1].rank:
                texts = {name: texts[row][:CELL_CHARACTERS] for name, texts in fields.items()}
                if any(map(str.strip, texts.values())) and all(k.texts != texts for k in kept):
                    cells = {name: own[row][:CELL_CHARACTERS] for name, own in columns.items()}
                    own_ids = {name: own[row] for name, own in ids.items()}
                    names = decisions.names[row]
                    kept.append(
                        RankedDocument(rank, batch.place(row), texts, names, cells, own_ids)
                    )
                    kept.sort(key=lambda document: document.rank)
                    del kept[count:]

        settled = learned.keys() | self._foreign_rows(fields, decisions)
        for row, certainty in enumerate(decisions.certainty.tolist()):
            if row not in settled:
                kept = self.uncertain if gold[row] is None else self._uncertain_with_gold
                keep(kept, UNCERTAIN_DOCUMENTS, certainty, row)
        for row, own, strength in self._strengths(decisions):
            self.sizes[own] += 1
            keep(self.typical[own], _TYPICAL_DOCUMENTS, -strength, row)

    def _foreign_rows(self, fields: dict[str, list[str]], decisions: Decisions) -> set[int]:
        """Those in another language, which get no label whatever the model is taught."""
        rows = np.flatnonzero(decisions.certainty == 0)
        for name, texts in fields.items():
            if len(rows):
                vocabulary = self.classifier.tables[name].vocabulary
                rows = rows[vocabulary.are_foreign([texts[row] for row in rows])]
        return set(rows.tolist())

    def _strengths(self, decisions: Decisions) -> Iterator[tuple[int, int, float]]:
        """For each class of each text, how well it stands for that class alone."""
        leads = lead(decisions.raw, decisions.raw.argmax(axis=1)).tolist()
        behind = decisions.raw.max(axis=1, keepdims=True) - decisions.raw
        for row, classes in enumerate(decisions.classes):
            for own in classes:
                yield row, own, -float(behind[row, own]) or leads[row]
