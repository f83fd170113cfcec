"""A round's model, a weighted sum of fitted learners, and its predictions for the corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.kernel.rounds import add_relative, find_winners
from spacy_dataless.progress import track
from spacy_dataless.training.dataset import Dataset, Shard
from spacy_dataless.training.fields import FieldRows
from spacy_dataless.training.learners import LinearModel

TEACHER = "teacher"


@dataclass(frozen=True, eq=False)
class Member:
    view: str
    model: LinearModel
    weights: np.ndarray  # classes: its part in each one's score
    scale: float = 1.0  # What brings the model's scores to a spread of one.

    @property
    def factors(self) -> np.ndarray:
        return (self.weights * self.scale).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Ensemble:
    members: Sequence[Member]
    membership: csr_array  # What the learners were fitted on.

    @property
    def is_taught(self) -> bool:
        return any(member.view == TEACHER for member in self.members)

    def by_view(self, shard: Shard) -> dict[str, np.ndarray]:
        """Documents x classes for each view, weighted. Their sum is the ensemble's score."""
        views: dict[str, np.ndarray] = {}
        for member, scores in self.unweighted_scores(shard):
            if member.view not in views:
                views[member.view] = np.zeros_like(scores)
            add_relative(scores, member.factors, views[member.view])
        return views

    def unweighted_scores(self, shard: Shard) -> Iterator[tuple[Member, np.ndarray]]:
        taken = self.membership[shard.documents].tocoo()
        return ((member, member.model.score(shard, taken)) for member in self.members)

    def view_weights(self, view: str) -> np.ndarray:
        return np.sum([member.weights for member in self.members if member.view == view], axis=0)

    def compiled(self) -> FieldRows:
        """By field, the rows over its whole vocabulary, and the bias."""
        fields: FieldRows = {}
        for member in track(self.members, "Compiling", unit="learners", total=len(self.members)):
            model, rows = member.model, np.ascontiguousarray(member.model.full_rows(), np.float32)
            if model.field not in fields:
                fields[model.field] = np.zeros(rows.shape, np.float32), np.zeros(len(model.bias))
            total, bias = fields[model.field]
            add_relative(rows, member.factors, total)
            bias += _relative(model.bias[None].astype(np.float32))[0] * member.factors
        return fields


def _relative(scores: np.ndarray) -> np.ndarray:
    """Only the differences between classes mean anything."""
    relative = np.zeros_like(scores)
    add_relative(scores, np.ones(scores.shape[1], np.float32), relative)
    return relative


def normalise(draft: Ensemble, sample: Shard) -> tuple[Ensemble, np.ndarray]:
    """The ensemble with its members on one scale and weights that sum to one, and its scores."""
    total = np.sum([member.weights for member in draft.members], axis=0)
    members, summed = [], np.zeros((len(sample.documents), len(total)), np.float32)
    for member, unweighted in draft.unweighted_scores(sample):
        scores = _relative(unweighted)
        present = scores[sample.evidence[member.model.field]]
        spread = float(present.std()) if len(present) else 0
        scale = 1 / spread if spread > 1e-6 else 0
        members.append(Member(member.view, member.model, member.weights / total, scale))
        summed += scores * members[-1].factors
    return replace(draft, members=members), summed[sample.usable]


# Turns an ensemble's scores, whose spread is about one, into logits.
SHARPNESS = 3.7
# A long document has wide margins, right or wrong; relative to its spread they mean more.
_SPREAD_POWER = 0.9

_RECORD = [("document", "i4"), ("class", "i4"), ("confidence", "f4"), ("probability", "f4")]


@dataclass(frozen=True)
class CorpusPredictions:
    """Records of a document, a class, a confidence to rank by, and a probability."""

    joint: np.ndarray
    by_view: dict[str, np.ndarray]  # Each view's own, but for the teacher.
    shape: tuple[int, int]  # documents, classes

    def membership(self, records: np.ndarray, weights: np.ndarray | float = 1.0) -> csr_array:
        values = np.broadcast_to(weights, len(records)).astype(np.float32)
        return csr_array((values, (records["document"], records["class"])), shape=self.shape)

    def sizes(self) -> np.ndarray:
        return np.bincount(self.joint["class"], minlength=self.shape[1])

    def agreement(self) -> float | None:
        """The share of documents that all views give to one class, among those that all read."""
        if len(self.by_view) < 2:
            return None
        votes = reduce(add, map(self.membership, self.by_view.values()))
        seen_by_all = int(np.count_nonzero(votes.sum(axis=1) >= len(self.by_view)))
        return int(np.count_nonzero(votes.data == len(self.by_view))) / max(seen_by_all, 1)


def predict_corpus(corpus: Dataset, ensemble: Ensemble, bias: np.ndarray) -> CorpusPredictions:
    def predict_shard(shard: Shard) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        views = ensemble.by_view(shard)
        first = int(shard.documents.searchsorted(corpus.example_count))

        def records(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
            return _records(shard.documents[first:], scores[first:], SHARPNESS / weights, bias)

        return records(reduce(add, views.values()), np.ones(len(bias))), {
            view: records(scores, ensemble.view_weights(view))
            for view, scores in views.items()
            if view != TEACHER
        }

    joint, views = zip(*corpus.map(predict_shard), strict=True)
    by_view = {view: _joined([each[view] for each in views]) for view in views[0]}
    return CorpusPredictions(_joined(joint), by_view, (len(corpus), len(bias)))


def _joined(records: Sequence[np.ndarray]) -> np.ndarray:
    """As bytes, since NumPy would copy them field by field."""
    return np.concatenate([each.view(np.uint8) for each in records]).view(_RECORD)


def _records(
    documents: np.ndarray, scores: np.ndarray, factors: np.ndarray, bias: np.ndarray
) -> np.ndarray:
    """By the logits `scores * factors + bias`."""
    winners, behind = np.empty(len(scores), np.int32), np.empty_like(scores)
    leads, deviations = np.empty((2, len(scores)), np.float32)
    factors, bias = factors.astype(np.float32), bias.astype(np.float32)
    find_winners(scores, factors, bias, winners, leads, deviations, behind)
    # Where the model has no opinion, the bias alone would hand documents to an absent label.
    chosen = np.flatnonzero(winners >= 0)
    records = np.empty(len(chosen), _RECORD)
    records["document"], records["class"] = documents[chosen], winners[chosen]
    records["confidence"] = (leads / (deviations + 1e-6) ** _SPREAD_POWER)[chosen]
    records["probability"] = 1 / np.einsum("ij->i", np.exp(behind, out=behind))[chosen]
    return records
