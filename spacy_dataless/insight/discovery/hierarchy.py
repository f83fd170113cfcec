"""Clusters of every size, each inside the next, found without regard to any label."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array

from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.progress import track


@dataclass(frozen=True)
class ClusterRule:
    """Both counts rise with the number of documents."""

    corpus_sizes: tuple[int, ...] = (0, 80, 500, 2500)
    neighbours: tuple[int, ...] = (1, 6, 12, 12)
    leaves: tuple[int, ...] = (2, 20, 20, 100)


RULE = ClusterRule()
_CLUSTERING_STEPS, _ROWS_AT_ONCE = 15, 500


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The leaves come first among the clusters, and then each merger of two earlier ones."""

    walk: csr_array  # Documents x documents: the chances of a step to a near neighbour.
    leaf_of: np.ndarray  # For each document.
    centres: np.ndarray  # Leaves x dimensions.
    clusters: np.ndarray  # Clusters x leaves: whether it holds that leaf.

    @classmethod
    def of(cls, points: np.ndarray) -> "Hierarchy":
        neighbours, leaves = (
            int(np.interp(len(points), RULE.corpus_sizes, own))
            for own in (RULE.neighbours, RULE.leaves)
        )
        walk = _neighbour_walk(points, neighbours)
        # A short text says little, and its neighbours fill in the rest.
        smoothed = unit_vectors(walk @ (walk @ points))
        leaf_of = _spherical_k_means(smoothed, leaves)
        members = _members(leaf_of)
        alone = np.eye(members.shape[0], dtype=bool)
        clusters = np.vstack([alone, _mergers(alone, unit_vectors(members @ smoothed))])
        return cls(walk, leaf_of, unit_vectors(members @ points), clusters)

    @property
    def leaf_count(self) -> int:
        return len(self.centres)

    def with_mergers_of(self, leaves: np.ndarray) -> "Hierarchy":
        """With the clusters that these leaves form among themselves, after the others."""
        more = _mergers(self.clusters[leaves], self.centres[leaves])
        return replace(self, clusters=np.vstack([self.clusters, more]))

    def sums(self, values: np.ndarray | csr_array) -> np.ndarray:
        """For each cluster, the sum of its documents' values."""
        return self.clusters @ (_members(self.leaf_of) @ values)

    def means(self, values: np.ndarray) -> np.ndarray:
        return self.sums(values) / self.sizes

    @property
    def members(self) -> csr_array:
        """Documents x clusters."""
        return csr_array(self.clusters.T, dtype=np.float32)[self.leaf_of]

    @property
    def sizes(self) -> np.ndarray:
        return self.clusters @ np.bincount(self.leaf_of)

    @property
    def modularity(self) -> np.ndarray:
        """Each cluster's term in Newman's measure: the steps that stay in it, beyond chance."""
        steps = self.sums(self.walk @ _members(self.leaf_of).T)
        count = len(self.leaf_of)
        return (steps * self.clusters).sum(axis=1) / count - (self.sizes / count) ** 2


def _mergers(leaves: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The clusters that Ward's method makes of these, in its order."""
    clusters = list(leaves)
    for first, second in linkage(centres, "ward")[:, :2].astype(int) if len(leaves) > 1 else ():
        clusters.append(clusters[first] | clusters[second])
    return np.array(clusters[len(leaves) :], bool).reshape(-1, leaves.shape[1])


def _members(leaf_of: np.ndarray) -> csr_array:
    """Leaves x documents."""
    return csr_array((np.ones(len(leaf_of), np.float32), (leaf_of, np.arange(len(leaf_of)))))


def _neighbour_walk(points: np.ndarray, neighbours: int) -> csr_array:
    count, blocks = min(neighbours + 1, len(points)), []  # Each is its own nearest.
    starts = range(0, len(points), _ROWS_AT_ONCE)
    for start in track(starts, "Comparing texts", unit="blocks", total=len(starts)):
        cosines = points[start : start + _ROWS_AT_ONCE] @ points.T
        blocks.append(np.argpartition(cosines, -count, axis=1)[:, -count:].copy())
    nearest = np.concatenate(blocks).ravel()
    content = np.ones(len(nearest), np.float32), nearest, np.arange(len(points) + 1) * count
    links = csr_array(content, (len(points), len(points)))
    links = links + links.T
    return csr_array(links / links.sum(axis=1)[:, None], dtype=np.float32)


def _spherical_k_means(points: np.ndarray, count: int) -> np.ndarray:
    """Each point's cluster. None of them is empty, so there may be fewer than `count`."""
    centres = points[np.random.default_rng(0).permutation(len(points))[:count]]
    for _ in range(_CLUSTERING_STEPS):
        leaf_of = np.unique((points @ centres.T).argmax(axis=1), return_inverse=True)[1]
        centres = unit_vectors(_members(leaf_of) @ points)
    return leaf_of
