"""Term vectors whose weighted sum imitates a sentence encoder.

Ridge regression maps passages' TF-IDF vectors to their embeddings, and pulls each term toward
the embedding of its own word. The encoder is needed for the build alone.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.building.pages import Article
from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.progress import track
from spacy_dataless.ranking import strongest


@dataclass(frozen=True)
class PassageRule:
    words: int = 20  # A passage has so many,
    fewest_words: int = 9  # or, at the end of an article, at least so many.
    most_characters: int = 400  # For text without spaces.
    stride: int = 160  # One starts every so many words,
    leading_words: int = 1000  # among an article's first.
    most: int = 400_000  # In all. They are sampled evenly.


@dataclass(frozen=True)
class DistillationRule:
    dimensions: int = 256  # The encoder's principal ones.
    ridge: float = 2.0  # The pull toward the embedding of a term's own word.
    iterations: int = 8  # Of conjugate gradients.
    steps_per_deviation: int = 4  # The resolution of the int8 vectors.
    # A term has as many neighbours as it has articles, within these bounds.
    fewest_neighbours: int = 5
    most_neighbours: int = 300


PASSAGES, RULE = PassageRule(), DistillationRule()


def passages_of(articles: Iterable[Article]) -> Iterator[str]:
    for article in articles:
        yield article.title
        words = article.text.split(maxsplit=PASSAGES.leading_words)[: PASSAGES.leading_words]
        for start in range(0, len(words) - PASSAGES.fewest_words + 1, PASSAGES.stride):
            yield " ".join(words[start : start + PASSAGES.words])[: PASSAGES.most_characters]


_TERMS_AT_ONCE = 500


def distil(
    encoder: Encoder, passages: Sequence[str], weights: csr_array, words: Sequence[str]
) -> np.ndarray:
    """Terms x dimensions, as int8. `weights` holds the passages as passages x terms."""
    encoder.trade_precision_for_speed()
    targets, prior = encoder.encode(passages), encoder.encode([word.lower() for word in words])
    targets -= targets.mean(axis=0)
    axes = np.linalg.eigh(targets.T @ targets).eigenvectors[:, ::-1][:, : RULE.dimensions]
    targets, prior = targets @ axes, (prior - prior.mean(axis=0)) @ axes
    guess = weights @ prior
    scale = _ratio(np.vdot(guess, targets), np.vdot(guess, guess))
    vectors = scale * prior + _ridge(weights, targets - scale * guess)
    steps = _ratio(vectors * RULE.steps_per_deviation, vectors.std())
    return np.rint(steps).clip(-127, 127).astype(np.int8)


class Neighbours:
    """For each term, the concepts whose vectors are nearest to its own."""

    def __init__(
        self, vectors: np.ndarray, articles: Iterable[csr_array], frequencies: np.ndarray
    ) -> None:
        self._terms = vectors.astype(np.float32)
        self._concepts = np.concatenate([unit_vectors(block @ self._terms) for block in articles])
        self._counts = frequencies.clip(RULE.fewest_neighbours, RULE.most_neighbours)

    def __call__(self, first: int, last: int) -> csr_array:
        concepts, weights = [], []
        for start in range(first, last, _TERMS_AT_ONCE):
            span = slice(start, min(start + _TERMS_AT_ONCE, last))
            cosines = unit_vectors(self._terms[span]) @ self._concepts.T
            for row, count in zip(cosines, self._counts[span].tolist(), strict=True):
                concepts.append(strongest(row, count))
                weights.append(row[concepts[-1]] ** 2)
        offsets = np.cumsum([0, *map(len, concepts)])
        content = (np.concatenate(weights), np.concatenate(concepts), offsets)
        return csr_array(content, shape=(last - first, len(self._concepts)))


def _ridge(inputs: csr_array, targets: np.ndarray) -> np.ndarray:
    """Preconditioned conjugate gradients, on all columns at once (scipy's takes one)."""
    transposed = inputs.T.tocsr()
    diagonal = inputs.power(2).sum(axis=0)[:, None] + np.float32(RULE.ridge)
    residual = transposed @ targets
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = (residual * direction).sum(axis=0)
    for _ in track(range(RULE.iterations), "Fitting vectors", unit="steps", total=RULE.iterations):
        image = transposed @ (inputs @ direction) + RULE.ridge * direction
        step = _ratio(size, (direction * image).sum(axis=0))
        solution += step * direction
        residual -= step * image
        size, previous = (residual**2 / diagonal).sum(axis=0), size
        direction = residual / diagonal + _ratio(size, previous) * direction
    return solution


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.maximum(bottom, np.float32(1e-20))
