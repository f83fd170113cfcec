"""Learning for a large label set: each class moves toward the centroid of its texts (Rocchio 1971).

The table stays in factors. How far to move is learned from the answers, each left out in turn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.models import label_factors
from spacy_dataless.models.classifier import most_at_once
from spacy_dataless.models.factored_table import FactoredTable
from spacy_dataless.models.logistic import Design, Link, Problem, Softmax, fit_correction
from spacy_dataless.ranking import strongest_in_rows
from spacy_dataless.training.calibration import temperature_for


@dataclass(frozen=True)
class CentroidRule:
    # Added to a centroid's squared length, so that one of few texts, or none, counts for less.
    dense_shrinkage: float = 0.05
    word_shrinkage: float = 1.0
    words_a_class: int = 200  # The most that are kept, which keeps scoring fast.
    # Before any answer: the multiples of the table's own scores, of the dense and the word
    # centroids', of the log of a class's size, and of a constant.
    multiples: tuple[float, ...] = (0.0, 0.7, 0.3, 0.5, 0.0)
    shortlist: int = 50  # The multiples are fitted on so many classes for each example,
    most_examples: int = 1200  # and on so many examples.


RULE = CentroidRule()


def unit_features(table: FactoredTable, texts: Sequence[str]) -> csr_array:
    """Texts x terms, each with the share that the table gives it."""
    weighted, lengths = table.shares(table.vocabulary.count(texts))
    weighted.data /= lengths.repeat(np.diff(weighted.indptr))
    return weighted


@dataclass(frozen=True)
class ShortlistSoftmax(Softmax):
    """A random answer may be any of the classes, and not just one of those that are listed."""

    class_count: int

    def by_chance(self, targets: np.ndarray) -> np.ndarray:
        return np.full(len(targets), -np.log(self.class_count))

    def sharpening(self, raw: np.ndarray) -> float:
        """The factor that makes texts as sure among all classes as among their shortlists."""
        listed = np.partition(raw, -RULE.shortlist, axis=1)[:, -RULE.shortlist :]
        return temperature_for(raw, self.probabilities(listed).max(axis=1).mean())


class Centroids:
    def __init__(self, table: FactoredTable, sums: csr_array, sizes: np.ndarray) -> None:
        """`sums` is classes x terms: the `unit_features` of each class's texts, added up."""
        self._table, self._sizes = table, sizes
        self._names = unit_vectors(table.directions.T)  # Each counts as one text.
        self._dense = table.embed(sums)[0]
        self._dense += self._names
        self._rarity = diags_array(np.sqrt(label_factors.rarity(sums), dtype=np.float32))
        self._words = (sums @ self._rarity).tocsr()
        self._dense_squares = np.einsum("ij,ij->i", self._dense, self._dense) + RULE.dense_shrinkage
        self._word_squares = self._words.power(2).sum(axis=1) + RULE.word_shrinkage

    def table(self, multiples: Sequence[float], temperature: float = 1.0) -> FactoredTable:
        table, logits = self._table, temperature * label_factors.RULE.temperature
        own, dense, words, size, constant = map(float, multiples)
        kept = temperature * (1 + own)
        directions = self._dense * self._dense_squares[:, None] ** -0.5
        directions -= self._names
        directions *= logits * dense
        directions += kept * table.directions.T
        scales = diags_array(logits * words * self._word_squares**-0.5)
        cells = scales @ strongest_in_rows(self._words, RULE.words_a_class) @ self._rarity
        bias = kept * table.bias + temperature * (size * np.log1p(self._sizes) + constant)
        return table.with_factors(directions.T, kept * table.cells + cells.T, bias)

    def fitted(
        self, texts: Sequence[str], gold: csr_array, link: Link, has_none: bool
    ) -> tuple[FactoredTable, float]:
        """The table, and the share of the answers that look random. The centroids are of these.

        `gold` is examples x classes. With `has_none`, "none of these" competes from zero.
        """
        chosen = np.random.default_rng(0).permutation(len(texts))[: RULE.most_examples]
        parts = zip(*self._shortlists([texts[n] for n in chosen], gold[chosen]), strict=True)
        others, targets = (np.concatenate(own, axis=-2, dtype=np.float32) for own in parts)
        if has_none:
            others = np.pad(others, ((0, 0), (0, 0), (0, 1)))
            targets = np.column_stack([targets, ~targets.any(axis=1)])
        nothing = np.zeros((len(targets), 0), np.float32)
        design = Design([(nothing, nothing[0], np.zeros(len(targets), np.float32))])
        expected = np.array(RULE.multiples)
        found = fit_correction(Problem(design, others[0], others, expected, targets, link))
        return self.table(found.multiples.tolist(), found.temperature), found.noise

    def _shortlists(
        self, texts: Sequence[str], gold: csr_array
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each example's own and likeliest classes: what the multiples multiply, and `gold`."""
        table, logits = self._table, label_factors.RULE.temperature
        likely, by_term = self.table(RULE.multiples), self._words.T.tocsr()
        step = most_at_once(table.class_count)
        for start in range(0, len(texts), step):
            some, given = texts[start : start + step], gold[start : start + step].toarray()
            counts, features = table.vocabulary.count(some), unit_features(table, some)
            ranks = np.where(given, -np.inf, -likely.score(counts)[0])
            classes = ranks.argpartition(RULE.shortlist, axis=1)[:, : RULE.shortlist]
            listed = np.arange(len(some))[:, None], classes
            dense, words, own = table.embed(features)[0], features @ self._rarity, given[listed]
            by_dense = _cosines_without(
                np.einsum("id,icd->ic", dense, self._dense[classes]),
                self._dense_squares[classes],
                own * np.square(dense).sum(axis=1, keepdims=True),
                own,
            )
            by_words = _cosines_without(
                (words @ by_term).toarray()[listed],
                self._word_squares[classes],
                own * words.power(2).sum(axis=1)[:, None],
                own,
            )
            by_dense -= np.einsum("id,icd->ic", dense, self._names[classes])
            sizes, base = np.log1p(self._sizes[classes] - own), table.score(counts)[0][listed]
            yield np.array([base, logits * by_dense, logits * by_words, sizes, 1 + 0 * own]), own


def _cosines_without(
    products: np.ndarray, squares: np.ndarray, own_squares: np.ndarray, is_member: np.ndarray
) -> np.ndarray:
    """Texts' products with centroids of unit length, which are first rid of the text itself."""
    return (products - own_squares) / np.sqrt(squares - 2 * is_member * products + own_squares)
