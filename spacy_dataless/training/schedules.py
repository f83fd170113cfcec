"""Schedules: which documents a round takes to learn from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.training.ensemble import CorpusPredictions


class Schedule(Protocol):
    # Whether what is taken stays taken. If so, training stops when a round adds nothing.
    accumulates: ClassVar[bool]

    def select(
        self, predictions: CorpusPredictions, taken: csr_array, progress: float
    ) -> csr_array:
        """Documents x classes: the weight of each unlabelled document in each class."""


@dataclass(frozen=True)
class GrowingShare:
    """The surest share of each class, chosen afresh each round so that mistakes can leave."""

    first_share: float = 0.18  # It grows to the whole class by the last round.
    probability_power: float = 1.7  # A document's weight is its probability to this power.
    accumulates: ClassVar[bool] = False

    def select(
        self, predictions: CorpusPredictions, taken: csr_array, progress: float
    ) -> csr_array:
        share = self.first_share + (1.0 - self.first_share) * progress
        records = surest(predictions.joint, share * predictions.sizes())
        return predictions.membership(records, records["probability"] ** self.probability_power)


@dataclass(frozen=True)
class Threshold:
    """The published rule: add each document that is classified with enough `confidence`.

    With `agreement`, every view must be that confident on its own, and of the same class.
    """

    confidence: float
    agreement: bool
    accumulates: ClassVar[bool] = True

    def select(
        self, predictions: CorpusPredictions, taken: csr_array, progress: float
    ) -> csr_array:
        judges = list(predictions.by_view.values()) if self.agreement else []
        added = predictions.membership(predictions.joint)
        for records in judges or [predictions.joint]:
            added = added * predictions.membership(
                records[records["probability"] >= self.confidence]
            )
        return taken + csr_array(added * (taken.sum(axis=1) == 0)[:, None].astype(np.float32))


@dataclass(frozen=True)
class FixedCounts:
    """Blum and Mitchell (1998): each view adds its p and n most confident documents.

    They come from a small pool that is topped up, since the surest of all are too much alike.
    `added` is the count for each class, in their order. Left empty, it follows their sizes.
    """

    added: Mapping[str, int]
    # What one view adds otherwise: the published four for two classes, and more of a large corpus.
    added_per_class: int = 2
    added_share: float = 0.01
    pool_per_added: float = 75 / 4  # As published.
    accumulates: ClassVar[bool] = True

    def select(
        self, predictions: CorpusPredictions, taken: csr_array, progress: float
    ) -> csr_array:
        sizes = predictions.sizes()
        quotas = np.array(list(self.added.values())) if self.added else self._in_proportion(sizes)
        queue = np.random.default_rng(0).permutation(predictions.joint["document"])
        in_pool = np.zeros(predictions.shape[0], bool)
        in_pool[queue[: int(self.pool_per_added * quotas.sum()) + taken.nnz]] = True
        for records in list(predictions.by_view.values()) or [predictions.joint]:
            is_free = in_pool & (taken.sum(axis=1) == 0)
            taken = taken + predictions.membership(
                surest(records[is_free[records["document"]]], quotas)
            )
        return taken

    def _in_proportion(self, sizes: np.ndarray) -> np.ndarray:
        per_round = max(self.added_per_class * len(sizes), self.added_share * sizes.sum())
        return np.rint(per_round * sizes / max(sizes.sum(), 1)).clip(min=1)


def surest(records: np.ndarray, quotas: np.ndarray) -> np.ndarray:
    """For each class, its most confident records, up to its quota."""
    # Floats from 0 up sort as their bits do, and one key sorts far faster than two.
    bits = records["confidence"].clip(min=0).view(np.int32)
    records = records[np.argsort((records["class"].astype(np.int64) << 32) - bits, kind="stable")]
    sizes = np.bincount(records["class"], minlength=len(quotas))
    ranks = np.arange(len(records)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return records[ranks < quotas[records["class"]]]
