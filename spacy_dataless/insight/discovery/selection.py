"""Which clusters to offer: those that the labels miss, or else a first list."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spacy_dataless.insight.discovery.hierarchy import Hierarchy
from spacy_dataless.insight.discovery.measures import Fit, Measures


@dataclass(frozen=True)
class RankingRule:
    """A cluster's merit is a weighted sum of its measures, less the log of its density."""

    # Leaves under this density are also merged apart from the rest. Or else a large missing class
    # might first be merged with the label that is most like it.
    sparse_leaf: float = 0.8
    density_floor: float = 0.1  # Added before the log.
    margin_weight: float = -16.0
    cohesion_weight: float = 3.0
    keyword_weight: float = 3.0  # For the log of their strength,
    keyword_floor: float = 0.02  # with this added.
    size_weight: float = 0.7  # For the log of its share.
    fewest_texts: int = 3
    least_share: float = 0.01  # Or half of an even class, if that is less.
    largest_share: float = 0.9


@dataclass(frozen=True)
class ConfidenceRule:
    """A cluster is called a missing label only if it passes every one of these."""

    fewest_texts: int = 10
    share_errors: float = 2.5  # Its share counts as so many standard errors less than it is.
    # The smaller it is, the more plainly the labels must fail. Under the first share, none passes.
    shares: tuple[float, float] = (0.04, 0.35)
    highest_margins: tuple[float, float] = (0.25, 0.5)
    least_cohesion: float = 0.65
    least_keywords: float = 0.04
    highest_density: float = 0.3
    highest_nearness: float = 0.15
    highest_claim: float = 0.35
    # Within another that passes, and has this much more cohesion, it is a fragment of that one.
    cohesion_gain: float = 0.05


RANKING, CONFIDENCE = RankingRule(), ConfidenceRule()


class Choice(NamedTuple):
    cluster: int
    confident: bool


def candidates(tree: Hierarchy, fit: Fit) -> Hierarchy:
    is_sparse = fit.density(tree)[: tree.leaf_count] < RANKING.sparse_leaf
    return tree.with_mergers_of(np.flatnonzero(is_sparse))


def missed_clusters(tree: Hierarchy, of: Measures, class_count: int, most: int) -> list[Choice]:
    """Clusters that share no text, best first."""
    merit = (
        RANKING.margin_weight * of.margin
        + RANKING.cohesion_weight * of.cohesion
        + RANKING.keyword_weight * np.log(of.keywords + RANKING.keyword_floor)
        + RANKING.size_weight * np.log(of.share)
        - np.log(of.density + RANKING.density_floor)
    )
    eligible = (
        (tree.sizes >= RANKING.fewest_texts)
        & (of.share >= min(RANKING.least_share, 0.5 / class_count))
        & (of.share <= RANKING.largest_share)
        & (of.density < 1)
        & (of.keywords > 0)
    )
    confident, chosen = _are_confident(tree, of), list[Choice]()
    for cluster in np.lexsort((-merit, ~confident)).tolist():
        if eligible[cluster] and len(chosen) < most:
            chosen.append(Choice(cluster, bool(confident[cluster])))
            eligible &= ~(tree.clusters @ tree.clusters[cluster])
    return chosen


def _are_confident(tree: Hierarchy, of: Measures) -> np.ndarray:
    error = np.sqrt(of.share * (1 - of.share) / len(tree.leaf_of))
    share = of.share - CONFIDENCE.share_errors * error
    passes = (
        (tree.sizes >= CONFIDENCE.fewest_texts)
        & (of.share <= RANKING.largest_share)
        & (of.cohesion >= CONFIDENCE.least_cohesion)
        & (of.keywords >= CONFIDENCE.least_keywords)
        & (of.density <= CONFIDENCE.highest_density)
        & (of.margin <= np.interp(share, CONFIDENCE.shares, CONFIDENCE.highest_margins, left=-1))
        & (of.nearness <= CONFIDENCE.highest_nearness)
        & (of.claim <= CONFIDENCE.highest_claim)
    )
    is_within = ~(tree.clusters @ ~tree.clusters[passes].T)
    gains = of.cohesion[passes] - of.cohesion[:, None]
    return passes & ~(is_within & (gains >= CONFIDENCE.cohesion_gain)).any(axis=1)


def first_list(tree: Hierarchy, most: int) -> list[Choice]:
    """The cut through the tree that has the highest modularity, largest cluster first."""
    modularity, sizes, leaf_count = tree.modularity, tree.sizes, tree.leaf_count
    owners, cuts = np.arange(leaf_count), [np.arange(leaf_count)]
    for cluster in range(leaf_count, len(sizes)):
        owners[tree.clusters[cluster]] = cluster
        cuts.append(np.unique(owners))
    best = max((cut for cut in cuts if len(cut) <= max(most, 2)), key=lambda c: modularity[c].sum())
    large = best[sizes[best] >= RANKING.fewest_texts].tolist()
    return [Choice(cluster, False) for cluster in sorted(large, key=lambda n: -sizes[n])[:most]]
