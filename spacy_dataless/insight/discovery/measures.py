"""How well the labels fit each cluster, and how much it looks like a topic of its own.

Each measure is a rank, a ratio or a cosine within the corpus, so the scores' scale plays no part.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.insight.discovery.hierarchy import Hierarchy
from spacy_dataless.models.classifier import Classifier, most_at_once
from spacy_dataless.models.decision import lead

_ANCHOR_SHARE = 0.25  # Of an even class's size.
_LEADING_KEYWORDS = 5


class Fit(NamedTuple):
    """For each text. A class's anchors are the texts that fit it best, of those that it wins."""

    best: np.ndarray  # The class with the highest score,
    score: np.ndarray  # that score, from 0,
    margin: np.ndarray  # and its lead over the next.
    is_anchor: np.ndarray

    @classmethod
    def of(cls, classifier: Classifier, texts: Sequence[str]) -> "Fit":
        field, class_count = next(iter(classifier.tables)), len(classifier.labels.classes)
        anchors = int(np.ceil(_ANCHOR_SHARE * len(texts) / class_count))
        highest, blocks, step = np.zeros((anchors, class_count)), [], most_at_once(class_count)
        for start in range(0, len(texts), step):
            raw = classifier.raw_scores({field: texts[start : start + step]})[0]
            highest = np.partition(np.vstack([highest, raw]), -anchors, axis=0)[-anchors:]
            best = raw.argmax(axis=1)
            blocks.append((best, raw.max(axis=1).clip(min=0), lead(raw, best)))
        best, score, margin = map(np.concatenate, zip(*blocks, strict=True))
        return cls(best, score, margin, (score >= highest.min(axis=0)[best]) & (score > 0))

    def density(self, tree: Hierarchy) -> np.ndarray:
        """For each cluster, that of anchors and their neighbours. The whole corpus has 1."""
        reach = self.is_anchor + tree.walk @ self.is_anchor
        return tree.means(reach) / (reach.mean() or 1)


class Measures(NamedTuple):
    """For each cluster."""

    share: np.ndarray  # Of the texts.
    cohesion: np.ndarray  # The share of its texts' neighbours that it holds, beyond chance.
    keywords: np.ndarray  # The mean strength of the best few.
    density: np.ndarray
    margin: np.ndarray  # Its texts' mean rank by margin, from 0 to 1.
    # The highest cosine between its centre and that of a class's anchors. Unrelated topics have 0.
    nearness: np.ndarray
    # The most that one class scores on its texts, as a share of what it scores on its anchors.
    # A text that another class wins counts as 0. A subtopic of a class has a high claim.
    claim: np.ndarray

    @classmethod
    def of(cls, tree: Hierarchy, points: np.ndarray, strengths: csr_array, fit: Fit) -> "Measures":
        count = len(points)
        share = tree.sizes / count
        rows = np.split(strengths.data, strengths.indptr[1:-1])
        keywords = np.array([np.sort(row)[-_LEADING_KEYWORDS:].sum() for row in rows])
        wins = csr_array((np.ones(count, np.float32), (np.arange(count), fit.best)))
        wins = wins[:, np.unique(fit.best[fit.is_anchor])]
        anchors = csr_array(wins * fit.is_anchor[:, None])
        cosines = unit_vectors(tree.sums(points)) @ unit_vectors(anchors.T @ points).T
        usual = fit.score @ anchors / anchors.sum(axis=0)
        claims = tree.sums(csr_array(wins * fit.score[:, None])) / usual
        return cls(
            share=share,
            cohesion=tree.modularity / (share * (1 - share)).clip(min=1e-9),
            keywords=keywords / _LEADING_KEYWORDS,
            density=fit.density(tree),
            margin=tree.means(np.sort(fit.margin).searchsorted(fit.margin) / count),
            nearness=cosines.max(axis=1, initial=-1),
            claim=claims.max(axis=1, initial=0) / tree.sizes,
        )
