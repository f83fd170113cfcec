"""An audit's figures, from a draw and the answers about its first rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.agreement import Names
from spacy_dataless.insight.audit.acceptance import Acceptance, ScoredSample
from spacy_dataless.insight.audit.draw import Draw
from spacy_dataless.insight.audit.indicators import LabelIndicators
from spacy_dataless.insight.audit.intervals import CONFIDENCE, Estimate, as_estimates, proportions
from spacy_dataless.insight.audit.shares import ShareSample
from spacy_dataless.insight.rendering import excerpt
from spacy_dataless.insight.survey import Survey

_LABELS_SHOWN, _NAME_WIDTH = 40, 32


class Audit:
    """`shares` and `predicted` are of all documents with text. The other figures are of those that
    the model did not learn from. docs/auditing.md describes each."""

    def __init__(self, draw: Draw, answers: Sequence[Names | None], precision: float) -> None:
        labels, rows = draw.classifier.labels, draw.rows[: len(answers)]
        self.exclusive = draw.classifier.decision.mode.exclusive_classes
        answered = np.array([names is not None for names in answers], bool)
        if not answered.any():
            raise DatalessError(
                f"The oracle passed on all {len(answers):,} documents, so there is nothing to "
                "estimate from. Check that it answers with the model's labels."
            )
        self.answered, self.passed = int(answered.sum()), int((~answered).sum())
        self.learned, self.blank = draw.taught.total(), draw.blank
        self.documents = draw.population + self.learned
        self._outline = labels.names, self.documents + self.blank, draw.sizes.tolist()

        columns = LabelIndicators(labels)
        truth, given = columns.matrix(answers), columns.matrix(row.predicted for row in rows)
        fraction = len(rows) / draw.population
        self._columns, self._truth, self._is_answered = columns, truth, answered
        self._fraction = fraction
        right = self._right(given)
        self.accuracy = self._accuracy(right)

        hits, passes = (truth & given).sum(axis=0), given[~answered].sum(axis=0)
        extra, missed = given[answered].sum(axis=0) - hits, truth.sum(axis=0) - hits
        predicted = columns.totals(draw.predicted)
        precisions = proportions(hits, extra, passes, passes, given.sum(axis=0) / predicted.clip(1))
        recalls = proportions(hits, missed, passes, self.passed - passes, fraction)
        scores = np.array([row.scores for row in rows])
        mean_scores = draw.score_sums / draw.population
        sample = ShareSample(truth.astype(float), answered, scores, mean_scores, draw.population)
        predicted += columns.totals(draw.predicted_learned)

        self.precision = dict(zip(labels.names, precisions, strict=True))
        self.recall = dict(zip(labels.names, recalls, strict=True))
        self.shares = dict(zip(labels.names, self._shares(draw, columns, sample), strict=True))
        self.predicted = dict(zip(labels.names, (predicted / self.documents).tolist(), strict=True))
        self.support = dict(zip(labels.names, truth.sum(axis=0).tolist(), strict=True))
        steps = np.array([row.step for row in rows])
        self._scored = ScoredSample(steps, right, draw.histogram, draw.population)
        self.accepted = self.acceptance(precision)

    def acceptance(self, precision: float) -> Acceptance:
        """Like `accepted`, at another precision."""
        return self._scored.acceptance(precision)

    def accuracy_of(self, predicted: Iterable[Names]) -> Estimate:
        """Of other predictions for the sample's rows, by a model that learned from none of them."""
        return self._accuracy(self._right(self._columns.matrix(predicted)))

    def to_dict(self) -> dict[str, Any]:
        counts = ("documents", "answered", "passed", "learned", "blank")
        return {
            "accuracy": self.accuracy._asdict(),
            "labels": {
                name: {
                    "share": self.shares[name]._asdict(),
                    "predicted": self.predicted[name],
                    "precision": self.precision[name]._asdict(),
                    "recall": self.recall[name]._asdict(),
                    "support": self.support[name],
                }
                for name in self.largest_first()
            },
            "accepted": self.accepted._asdict(),
            **{name: getattr(self, name) for name in counts},
        }

    def is_of(self, survey: Survey) -> bool:
        """Whether the survey saw as many rows, and gave as many of them each class."""
        return self._outline == (survey.classifier.labels.names, survey.sample.seen, survey.sizes)

    def largest_first(self) -> list[str]:
        return sorted(self.shares, key=lambda name: -self.shares[name].estimate)

    def notes(self) -> Iterator[str]:
        """What the figures rest on, and what they leave out."""
        yield (
            f"From {self.answered:,} answers on a random sample of {self.documents:,} documents. "
            f"Intervals have {CONFIDENCE:.0%} confidence."
        )
        if self.passed:
            yield (
                f"Another {self.passed:,} drawn document(s) have no answer. The intervals are "
                "wider, so that they hold whatever those are."
            )
        if self.learned:
            yield (
                f"The model learned from {self.learned:,} document(s). They count in the shares, "
                "with the labels that they were given, and in no other figure."
            )
        if self.blank:
            yield f"Left out {self.blank:,} row(s) with no text."

    def advice(self) -> str:
        """What can be accepted unread."""
        precision, score, documents, share = self.accepted
        wanted = f"{100 * precision:g}%"
        if score is None:
            return (
                f"The sample does not show that any predictions are {wanted} right. To accept "
                "some unread, give more answers, or ask for a lower precision."
            )
        rule = "a score of" if self.exclusive else "a confidence in every label of"
        of_what = " of those that the model did not learn from" if self.learned else ""
        return (
            f"Predictions with {rule} {score:g} or more can be accepted unread: at least {wanted} "
            f"of them are right. They are {documents:,} documents, or {share:.1%}{of_what}."
        )

    def __str__(self) -> str:
        names = self.largest_first()
        table = [["label", "true share", "predicted", "precision", "recall"]]
        for name in names[:_LABELS_SHOWN]:
            share, *scores = (str(own[name]) for own in (self.shares, self.precision, self.recall))
            table.append(
                [excerpt(name, _NAME_WIDTH), share, f"{self.predicted[name]:.1%}", *scores]
            )
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
        if len(names) > _LABELS_SHOWN:
            lines.append(f"The report has the {len(names) - _LABELS_SHOWN:,} smaller labels too.")
        title = f"{'Accuracy' if self.exclusive else 'Wholly right'}: {self.accuracy}"
        return "\n".join([title, "", *lines, "", self.advice(), *self.notes()])

    def __repr__(self) -> str:
        return f"<Audit of {self.answered:,} answers: accuracy {self.accuracy}>"

    def _right(self, given: np.ndarray) -> np.ndarray:
        return (self._truth == given).all(axis=1) & self._is_answered

    def _accuracy(self, right: np.ndarray) -> Estimate:
        kinds = right, self._is_answered & ~right, ~self._is_answered
        hits, misses, passes = (own.sum(keepdims=True) for own in kinds)
        return proportions(hits, misses, passes, passes, self._fraction)[0]

    def _shares(self, draw: Draw, columns: LabelIndicators, sample: ShareSample) -> list[Estimate]:
        labels = draw.classifier.labels
        leaf_names = set(labels.leaf_names)
        leaves = np.array([name in leaf_names for name in labels.names])
        shares = sample.estimates(leaves, self.exclusive)
        # A parent is the sum of its children; or, if those can overlap, at least the largest.
        parents = np.zeros_like(shares) if self.exclusive else shares.copy()
        combine = np.add if self.exclusive else np.maximum
        for leaf in np.flatnonzero(leaves):
            lineage = columns.of((labels.names[leaf],))
            parents[lineage] = combine(parents[lineage], shares[leaf])
        taught = columns.totals(draw.taught)
        figures = (parents.clip(0, 1), *sample.bounds())
        return as_estimates(*((taught + draw.population * own) / self.documents for own in figures))
