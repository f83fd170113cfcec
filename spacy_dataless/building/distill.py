"""Term vectors whose weighted sum imitates a sentence encoder.

Ridge regression maps passages' TF-IDF vectors to their embeddings, and pulls each term toward
the embedding of its own word. The encoder is needed for the build alone.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.building.pages import Article
from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.progress import track
from spacy_dataless.ranking import strongest

_PASSAGE_WORDS = 20
_FEWEST_WORDS = 9
_STRIDE_WORDS = 160
_MOST_WORDS = 1000
_MOST_CHARACTERS = 400  # For text without spaces.


def passages_of(articles: Iterable[Article]) -> Iterator[str]:
    for article in articles:
        yield article.title
        words = article.text.split(maxsplit=_MOST_WORDS)[:_MOST_WORDS]
        for start in range(0, len(words) - _FEWEST_WORDS + 1, _STRIDE_WORDS):
            yield " ".join(words[start : start + _PASSAGE_WORDS])[:_MOST_CHARACTERS]


MOST_PASSAGES = 400_000
_DIMENSIONS = 256
_RIDGE = 2.0
_ITERATIONS = 8
_STEPS_PER_DEVIATION = 4
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 5, 300
_TERMS_AT_ONCE = 500


def distil(
    encoder: Encoder, passages: Sequence[str], weights: csr_array, words: Sequence[str]
) -> np.ndarray:
    """Terms x dimensions, as int8. `weights` holds the passages as passages x terms."""
    encoder.trade_precision_for_speed()
    targets, prior = encoder.encode(passages), encoder.encode([word.lower() for word in words])
    targets -= targets.mean(axis=0)
    axes = np.linalg.eigh(targets.T @ targets).eigenvectors[:, ::-1][:, :_DIMENSIONS]
    targets, prior = targets @ axes, (prior - prior.mean(axis=0)) @ axes
    guess = weights @ prior
    scale = _ratio(np.vdot(guess, targets), np.vdot(guess, guess))
    vectors = scale * prior + _ridge(weights, targets - scale * guess)
    steps = _ratio(vectors * _STEPS_PER_DEVIATION, vectors.std())
    return np.rint(steps).clip(-127, 127).astype(np.int8)


class Neighbours:
    """For each term, the concepts whose vectors are nearest to its own."""

    def __init__(
        self, vectors: np.ndarray, articles: Iterable[csr_array], frequencies: np.ndarray
    ) -> None:
        self._terms = vectors.astype(np.float32)
        self._concepts = np.concatenate([unit_vectors(block @ self._terms) for block in articles])
        self._counts = frequencies.clip(_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS)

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
    diagonal = inputs.power(2).sum(axis=0)[:, None] + np.float32(_RIDGE)
    residual = transposed @ targets
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = (residual * direction).sum(axis=0)
    for _ in track(range(_ITERATIONS), "Fitting vectors", unit="steps", total=_ITERATIONS):
        image = transposed @ (inputs @ direction) + _RIDGE * direction
        step = _ratio(size, (direction * image).sum(axis=0))
        solution += step * direction
        residual -= step * image
        size, previous = (residual**2 / diagonal).sum(axis=0), size
        direction = residual / diagonal + _ratio(size, previous) * direction
    return solution


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.maximum(bottom, np.float32(1e-20))
