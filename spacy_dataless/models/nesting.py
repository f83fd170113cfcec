"""Scores for nested labels: every node of every level, from the classes' scores."""

from typing import NamedTuple

import numpy as np

from spacy_dataless.labels import LabelSet


class _Level(NamedTuple):
    starts: np.ndarray  # For each node, the first class under it.
    parents: np.ndarray  # For each node, its parent in the level above.
    families: np.ndarray  # For each node of the level above, its first child here.


class Nesting:
    """Classes are sorted by path, and lie along the last axis. Levels come out side by side."""

    def __init__(self, labels: LabelSet) -> None:
        paths = [label.path for label in labels.classes]
        self._levels: list[_Level] = []
        nodes: list[tuple[str, ...]] = []
        above = np.zeros(1, int)
        for depth in range(1, max(map(len, paths)) + 1):
            cut = [path[:depth] for path in paths]
            starts = np.array([at for at, path in enumerate(cut) if not at or path != cut[at - 1]])
            parents = above.searchsorted(starts, "right") - 1
            self._levels.append(_Level(starts, parents, starts.searchsorted(above)))
            nodes += [cut[start] for start in starts]
            above = starts
        places = {path: place for place, path in enumerate(nodes)}
        # For each label, its place among the nodes; the fallback comes after them.
        self.columns = np.array([places.get(path, len(nodes)) for path in labels.by_path])

    def largest(self, scores: np.ndarray) -> np.ndarray:
        """Each node takes the score of its best class."""
        levels = [np.maximum.reduceat(scores, level.starts, -1) for level in self._levels]
        return np.concatenate(levels, -1)

    def shared(self, logits: np.ndarray) -> np.ndarray:
        """Siblings share their parent's score by their best class, so many are no advantage."""
        levels: list[np.ndarray] = []
        for starts, parents, families in self._levels:
            best = np.maximum.reduceat(logits, starts, -1)
            odds = np.exp(best - np.maximum.reduceat(best, families, -1).take(parents, -1))
            parts = (levels[-1] if levels else 1) / np.add.reduceat(odds, families, -1)
            levels.append(parts.take(parents, -1) * odds)
        return np.concatenate(levels, -1)
