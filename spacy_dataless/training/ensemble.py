"""A round's model, a weighted sum of fitted learners, and its predictions for the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.models.decision import lead, softmax
from spacy_dataless.progress import track
from spacy_dataless.training.dataset import Dataset, Shard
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
        for member in self.members:
            scores = _relative(member.model.score(shard, self.membership)) * member.factors
            views[member.view] = views[member.view] + scores if member.view in views else scores
        return views

    def view_weights(self, view: str) -> np.ndarray:
        return np.sum([member.weights for member in self.members if member.view == view], axis=0)

    def compiled(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """By field, the rows over its whole vocabulary, and the bias."""
        fields: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        for member in track(self.members, "Compiling", unit="learners", total=len(self.members)):
            rows = _relative(member.model.full_rows())
            rows *= member.factors
            bias = _relative(member.model.bias.astype(np.float64)) * member.factors
            if member.model.field in fields:
                rows += fields[member.model.field][0]
                bias += fields[member.model.field][1]
            fields[member.model.field] = rows, bias
        return fields


def _relative(scores: np.ndarray) -> np.ndarray:
    """Only the differences between classes mean anything. In place."""
    scores -= np.einsum("...i->...", scores)[..., None] / scores.shape[-1]  # Quicker than `mean`.
    return scores


def normalise(draft: Ensemble, sample: Shard) -> tuple[Ensemble, np.ndarray]:
    """The ensemble with its members on one scale and weights that sum to one, and its scores."""
    total = np.sum([member.weights for member in draft.members], axis=0)
    members, summed = [], np.zeros((len(sample.documents), len(total)), np.float32)
    for member in draft.members:
        scores = _relative(member.model.score(sample, draft.membership))
        present = scores[sample.evidence[member.model.field]]
        spread = float(present.std()) if len(present) else 0
        scale = 1 / spread if spread > 1e-6 else 0
        members.append(Member(member.view, member.model, member.weights / total, scale))
        summed += scores * members[-1].factors
    return replace(draft, members=members), summed[sample.usable]


# Turns a ensemble's scores, whose spread is about one, into logits.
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
        unlabelled = shard.documents >= corpus.example_count
        joint = reduce(add, views.values())
        # Where the model has no opinion, the bias alone would hand documents to an absent label.
        chosen = shard.usable & unlabelled & joint.any(axis=1)
        logits = SHARPNESS * joint[chosen] + bias.astype(np.float32)
        by_view = {}
        for view, scores in views.items():
            if view != TEACHER:
                present = scores.any(axis=1) & unlabelled
                own = (SHARPNESS / ensemble.view_weights(view)).astype(np.float32) * scores[present]
                by_view[view] = _records(shard.documents[present], own + bias.astype(np.float32))
        return _records(shard.documents[chosen], logits), by_view

    joint, views = zip(*corpus.map(predict_shard), strict=True)
    by_view = {view: np.concatenate([each[view] for each in views]) for view in views[0]}
    return CorpusPredictions(np.concatenate(joint), by_view, (len(corpus), len(bias)))


def _records(documents: np.ndarray, logits: np.ndarray) -> np.ndarray:
    records = np.empty(len(documents), _RECORD)
    records["document"], records["class"] = documents, logits.argmax(axis=1)
    logits = np.asfortranarray(logits)  # Sums and maxima over a few classes are then far quicker.
    records["confidence"] = (
        lead(logits, records["class"]) / (logits.std(axis=1) + 1e-6) ** _SPREAD_POWER
    )
    records["probability"] = softmax(logits).max(axis=1)
    return records
