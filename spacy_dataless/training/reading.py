"""One pass of a round's model over the corpus: which documents it would give to which class."""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.models.decision import lead, softmax
from spacy_dataless.training.corpus import Shard, TrainingCorpus
from spacy_dataless.training.mixture import TEACHER, Mixture

# Turns a mixture's scores, whose spread is about one, into logits.
SHARPNESS = 3.7
# A long document has wide margins, right or wrong; relative to its spread they mean more.
_SPREAD_POWER = 0.9

_CLAIM = [("document", "i4"), ("class", "i4"), ("confidence", "f4"), ("probability", "f4")]


@dataclass(frozen=True)
class Reading:
    """Claims are records of a document, a class, a confidence to rank by, and a probability."""

    claims: np.ndarray
    claims_by_side: dict[str, np.ndarray]  # Each side's own, but for the teacher.
    shape: tuple[int, int]  # documents, classes

    def membership(self, claims: np.ndarray, weights: np.ndarray | float = 1.0) -> csr_array:
        values = np.broadcast_to(weights, len(claims)).astype(np.float32)
        return csr_array((values, (claims["document"], claims["class"])), shape=self.shape)

    def sizes(self) -> np.ndarray:
        return np.bincount(self.claims["class"], minlength=self.shape[1])

    def agreement(self) -> float | None:
        """The share of documents that all sides give to one class, among those that all read."""
        if len(self.claims_by_side) < 2:
            return None
        votes = reduce(add, map(self.membership, self.claims_by_side.values()))
        read_by_all = int(np.count_nonzero(votes.sum(axis=1) >= len(self.claims_by_side)))
        return int(np.count_nonzero(votes.data == len(self.claims_by_side))) / max(read_by_all, 1)


def read(corpus: TrainingCorpus, mixture: Mixture, bias: np.ndarray) -> Reading:
    def read_shard(shard: Shard) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        sides = mixture.by_side(shard)
        unlabelled = shard.documents >= corpus.example_count
        joint = reduce(add, sides.values())
        # Where the model has no opinion, the bias alone would hand documents to an absent label.
        chosen = shard.usable & unlabelled & joint.any(axis=1)
        logits = SHARPNESS * joint[chosen] + bias.astype(np.float32)
        by_side = {}
        for side, scores in sides.items():
            if side != TEACHER:
                present = scores.any(axis=1) & unlabelled
                own = (SHARPNESS / mixture.side_weights(side)).astype(np.float32) * scores[present]
                by_side[side] = _claims(shard.documents[present], own + bias.astype(np.float32))
        return _claims(shard.documents[chosen], logits), by_side

    joint, sides = zip(*corpus.map(read_shard), strict=True)
    by_side = {side: np.concatenate([each[side] for each in sides]) for side in sides[0]}
    return Reading(np.concatenate(joint), by_side, (len(corpus), len(bias)))


def _claims(documents: np.ndarray, logits: np.ndarray) -> np.ndarray:
    claims = np.empty(len(documents), _CLAIM)
    claims["document"], claims["class"] = documents, logits.argmax(axis=1)
    claims["confidence"] = (
        lead(logits, claims["class"]) / (logits.std(axis=1) + 1e-6) ** _SPREAD_POWER
    )
    claims["probability"] = softmax(logits).max(axis=1)
    return claims
