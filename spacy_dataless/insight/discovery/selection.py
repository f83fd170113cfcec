"""Which clusters to offer: those that the labels miss, or else a first list.

Every measure here is a rank or a ratio within the corpus, so none depends on the scores' scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.insight.discovery.hierarchy import Hierarchy
from spacy_dataless.models.classifier import Classifier, most_at_once


@dataclass(frozen=True)
class RankingRule:
    """A label's anchors are the texts that it fits best. A missing label's cluster has few."""

    anchor_share: float = 0.25  # Of an even class's size.
    density_floor: float = 0.1  # Added to a cluster's density of anchors, which is 1 on average.
    cohesion_weight: float = 2.0  # For the share of its texts' neighbours that it holds.
    size_weight: float = 0.3  # For the log of its size.
    fewest_texts: int = 3
    least_share: float = 0.01  # Or half of an even class, if that is less.
    largest_share: float = 0.9


@dataclass(frozen=True)
class ConfidenceRule:
    fewest_texts: int = 20
    least_share: float = 0.05
    least_cohesion: float = 0.6
    highest_density: float = 0.3
    # The cosine between its centre and that of any label's anchors. Unrelated topics have about 0.
    highest_nearness: float = 0.15
    # Its texts' mean score for one label, as a share of that label's anchors'. A text that goes to
    # another label scores 0. More marks a subtopic of the label.
    highest_claim: float = 0.35


RANKING, CONFIDENCE = RankingRule(), ConfidenceRule()


class Choice(NamedTuple):
    cluster: int
    confident: bool


class Fit(NamedTuple):
    """For each text."""

    best: np.ndarray  # The class with the highest score,
    score: np.ndarray  # that score, from 0,
    is_anchor: np.ndarray  # and whether few other texts score as high for that class.

    @classmethod
    def of(cls, classifier: Classifier, texts: Sequence[str]) -> "Fit":
        field, class_count = next(iter(classifier.tables)), len(classifier.labels.classes)
        anchors = int(np.ceil(RANKING.anchor_share * len(texts) / class_count))
        highest, best, scores = np.zeros((anchors, class_count)), [], []
        step = most_at_once(class_count)
        for start in range(0, len(texts), step):
            raw = classifier.raw_scores({field: texts[start : start + step]})[0]
            highest = np.partition(np.vstack([highest, raw]), -anchors, axis=0)[-anchors:]
            best.append(raw.argmax(axis=1))
            scores.append(raw.max(axis=1).clip(min=0))
        winners, score = np.concatenate(best), np.concatenate(scores)
        return cls(winners, score, (score >= highest.min(axis=0)[winners]) & (score > 0))


def missed_clusters(
    tree: Hierarchy, points: np.ndarray, fit: Fit, class_count: int, most: int
) -> list[Choice]:
    """Clusters that share no text, best first."""
    count, sizes = len(points), tree.sizes
    shares = sizes / count
    cohesion = tree.modularity / (shares * (1 - shares)).clip(min=1e-9)
    anchors = fit.is_anchor + tree.walk @ fit.is_anchor
    density = tree.sums(anchors) / shares / max(anchors.sum(), 1)
    merit = (
        RANKING.cohesion_weight * cohesion
        + RANKING.size_weight * np.log(shares)
        - np.log(density + RANKING.density_floor)
    )
    nearness, claim = _label_ties(tree, points, fit)
    confident = (
        (sizes >= max(CONFIDENCE.fewest_texts, CONFIDENCE.least_share * count))
        & (cohesion >= CONFIDENCE.least_cohesion)
        & (density <= CONFIDENCE.highest_density)
        & (nearness <= CONFIDENCE.highest_nearness)
        & (claim <= CONFIDENCE.highest_claim)
    )
    fewest = max(RANKING.fewest_texts, min(RANKING.least_share, 0.5 / class_count) * count)
    eligible = (sizes >= fewest) & (shares <= RANKING.largest_share) & (density < 1)
    chosen: list[Choice] = []
    for cluster in np.lexsort((-merit, ~confident)).tolist():
        if eligible[cluster] and len(chosen) < most:
            chosen.append(Choice(cluster, bool(confident[cluster])))
            eligible &= ~(tree.clusters @ tree.clusters[cluster])
    return chosen


def _label_ties(tree: Hierarchy, points: np.ndarray, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's nearness and claim, as `ConfidenceRule` defines them."""
    wins = csr_array((np.ones(len(points), np.float32), (np.arange(len(points)), fit.best)))
    anchors = csr_array(wins * fit.is_anchor[:, None])
    counts = anchors.sum(axis=0)
    anchors, wins = anchors[:, counts > 0], wins[:, counts > 0]
    homes = unit_vectors(anchors.T @ points)
    nearness = (unit_vectors(tree.sums(points)) @ homes.T).max(axis=1, initial=-1)
    usual = fit.score @ anchors / counts[counts > 0]
    claims = tree.sums(csr_array(wins * fit.score[:, None])) / usual
    return nearness, claims.max(axis=1, initial=0) / tree.sizes


def first_list(tree: Hierarchy, most: int) -> list[Choice]:
    """The cut through the tree that has the highest modularity, largest cluster first."""
    modularity, sizes, leaf_count = tree.modularity, tree.sizes, tree.clusters.shape[1]
    owners, cuts = np.arange(leaf_count), [np.arange(leaf_count)]
    for cluster in range(leaf_count, len(sizes)):
        owners[tree.clusters[cluster]] = cluster
        cuts.append(np.unique(owners))
    best = max((cut for cut in cuts if len(cut) <= max(most, 2)), key=lambda c: modularity[c].sum())
    large = best[sizes[best] >= RANKING.fewest_texts].tolist()
    return [Choice(cluster, False) for cluster in sorted(large, key=lambda n: -sizes[n])[:most]]
