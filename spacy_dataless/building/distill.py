"""Term vectors whose weighted sum imitates a sentence encoder.

Ridge regression maps passages' TF-IDF vectors to their embeddings, and pulls each term toward
the embedding of its own word. The encoder is needed for the build alone.
"""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.context import JOINER, NEGATED
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.weighting import TEXT_IDF_POWER, unit_vectors, weigh
from spacy_dataless.index.term_vectors import TermVectors
from spacy_dataless.progress import track
from spacy_dataless.ranking import strongest


@dataclass(frozen=True)
class DistillationRule:
    dimensions: int = 256  # The encoder's principal ones.
    ridge: float = 3.0  # The pull toward the embedding of a term's own word.
    iterations: int = 8  # Of conjugate gradients.
    negation: float = 1.3  # Until passages show otherwise, it takes off this much of a word's tone.
    steps_per_deviation: int = 4  # The resolution of the int8 vectors.
    sentence_terms: int = 8  # Passages with so many show how whole texts vary.
    # A term has as many neighbours as it has articles, within these bounds.
    fewest_neighbours: int = 12
    most_neighbours: int = 300


RULE = DistillationRule()
_TERMS_AT_ONCE, _SAMPLED_PASSAGES = 500, 50_000


@dataclass(frozen=True)
class Distillation:
    """What the vectors learn from."""

    embed: Callable[[Sequence[str]], np.ndarray]  # Centred on the texts that it is given.
    passages: Sequence[str] = ()  # By default, some are cut from the articles.
    # For each passage, how positive a sentiment model finds it, or NaN.
    polarities: np.ndarray | None = None
    common_words: Sequence[str] = ()  # Commonest first. They get terms though no article has them.


def centred(embeddings: np.ndarray) -> np.ndarray:
    return unit_vectors(embeddings - embeddings.mean(axis=0))


def distil(
    source: Distillation, vocabulary: Vocabulary, idf: np.ndarray, words: Sequence[str]
) -> TermVectors:
    """As int8. `words` spell the first terms, and the rest are the context terms."""
    targets = source.embed(source.passages)
    sample = targets[:: 1 + len(targets) // _SAMPLED_PASSAGES]
    axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, ::-1][:, : RULE.dimensions]
    targets = targets @ axes
    terms, prior = list(vocabulary.ids), np.zeros((len(vocabulary), axes.shape[1]), np.float32)
    prior[: len(words)] = source.embed(list(map(_readable, words))) @ axes
    tone = None
    if source.polarities is not None:
        scored = ~np.isnan(source.polarities)
        polarities = source.polarities[scored] - source.polarities[scored].mean()
        tone = unit_vectors(polarities @ targets[scored]).astype(np.float32)
        for term, word_tone in zip(terms, prior[: len(words)] @ tone, strict=False):
            if (negated := vocabulary.ids.get(NEGATED + JOINER + term)) is not None:
                prior[negated] = -RULE.negation * word_tone * tone
    weights = weigh(vocabulary.count(source.passages), idf**TEXT_IDF_POWER)
    guess = weights @ prior
    scale = _ratio(np.vdot(guess, targets), np.vdot(guess, guess))
    targets -= scale * guess
    vectors = scale * prior + _ridge(weights, targets)
    steps = _ratio(vectors * RULE.steps_per_deviation, vectors[: len(words)].std())
    sentences = np.flatnonzero(np.diff(weights.indptr) >= RULE.sentence_terms)[:_SAMPLED_PASSAGES]
    spread = (weights[sentences] @ steps).std(axis=0) if len(sentences) > len(axes) else None
    return TermVectors(terms, np.rint(steps).clip(-127, 127).astype(np.int8), spread, tone)


def _readable(word: str) -> str:
    """Encoders know few emoji, but they know the words in their names."""
    is_sign = len(word) == 1 and not word.isalnum()
    return (unicodedata.name(word, word) if is_sign else word).lower()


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
