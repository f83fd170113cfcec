"""Documents as points, which lie close together where their topics do."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.index.term_vectors import TermVectors
from spacy_dataless.training.fields import Field

_LATENT_DIMENSIONS, _POWER_STEPS = 100, 3
_LATENT_WEIGHT = 0.5  # Beside term vectors. More lets a single word make a cluster of short texts.


@dataclass(frozen=True, eq=False)
class Projection:
    """Views of a document, each centred on the corpus.

    One is latent semantic analysis (Deerwester et al. 1990), which knows the corpus's own words.
    The others are term vectors, which know synonyms.
    """

    views: list[tuple[np.ndarray, np.ndarray]]  # Terms x dimensions, and the mean point.

    @classmethod
    def fit(cls, features: csr_array, field: Field, dense: list[TermVectors]) -> "Projection":
        matrices = [_latent_axes(features, field), *(_seen_rows(each, field) for each in dense)]
        return cls([(own, unit_vectors(features @ own).mean(axis=0)) for own in matrices])

    def __call__(self, features: csr_array) -> np.ndarray:
        """Documents x dimensions, of unit length."""
        points = []
        for matrix, mean in self.views:
            own = unit_vectors(features @ matrix)
            points.append(unit_vectors(own - mean) * own.any(axis=1, keepdims=True))
        points[0] *= _LATENT_WEIGHT
        return unit_vectors(np.hstack(points))


def _latent_axes(features: csr_array, field: Field) -> np.ndarray:
    """A basis for the principal components, by subspace iteration (Halko et al. 2011)."""
    is_shared = np.bincount(features.indices, minlength=features.shape[1]) > 1
    terms = np.flatnonzero(is_shared & field.is_evidence[field.seen])
    shared = features[:, terms]
    # In a small corpus, as many axes as documents would leave each one on its own.
    count = min(_LATENT_DIMENSIONS, 1 + shared.shape[0] // 4, len(terms))
    basis = np.random.default_rng(0).standard_normal((shared.shape[0], count), np.float32)
    for _ in range(_POWER_STEPS):
        basis = shared @ (shared.T @ (basis - basis.mean(axis=0)))
        basis = np.linalg.qr(basis - basis.mean(axis=0))[0]
    spanning = shared.T @ basis
    variances, rotation = np.linalg.eigh(spanning.T @ spanning)
    real = variances > 1e-5 * variances.max(initial=0)
    axes = np.zeros((features.shape[1], real.sum()), np.float32)
    axes[terms] = spanning @ (rotation[:, real] / np.sqrt(variances[real]))
    return axes


def _seen_rows(vectors: TermVectors, field: Field) -> np.ndarray:
    """Seen terms x dimensions, with each term weighted as it is without a corpus."""
    count = len(vectors.terms)
    terms = np.arange(len(field.vocabulary))[field.vocabulary.places(vectors.terms)]
    content = field.reweighting[terms], (terms, np.arange(count))
    return vectors.sums(csr_array(content, (len(field.vocabulary), count))[field.seen])
