"""Dense vectors for terms. A text's vector is their weighted sum, so they compile into a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.errors import DatalessError
from spacy_dataless.features.analyzer import TermPolicy, is_stop_word
from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.index.encoder import Encoder

if TYPE_CHECKING:
    from spacy.vocab import Vocab

_MOST_WORDS = 200_000
_ROWS_AT_ONCE = 8192
_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class TermVectors:
    terms: Sequence[str]
    matrix: np.ndarray  # terms x dimensions, of any number type
    spread: np.ndarray | None = None  # For each dimension, how much whole texts vary in it.
    tone: np.ndarray | None = None  # The direction from negative to positive, of unit length.

    @classmethod
    def of_pipeline(
        cls, vocab: "Vocab", policy: TermPolicy, wanted: Iterable[str]
    ) -> "TermVectors":
        """A pipeline's word vectors. Tables list frequent words first, and the first one wins."""
        vectors = vocab.vectors
        if not vectors.size:
            raise DatalessError(
                "The pipeline has no word vectors. Start from one that has, such as "
                'spacy.load("en_core_web_md"), or leave the setting `dense` out.'
            )
        keys = sorted(vectors.key2row, key=vectors.key2row.__getitem__)[:_MOST_WORDS]
        listed = [vocab.strings[key] for key in keys if key in vocab.strings]
        # Floret vectors list no words, but have a vector for any.
        words = _word_for_each_term([*listed, *filter(vocab.has_vector, wanted)], policy)
        if not words:
            raise DatalessError(
                "The pipeline's vectors are not for words. Leave the setting `dense` out."
            )
        matrix = np.array([vocab.get_vector(word) for word in words.values()], np.float32)
        return cls(list(words), _centred(matrix))

    @classmethod
    def of_encoder(
        cls, encoder: Encoder, policy: TermPolicy, words: Iterable[str]
    ) -> "TermVectors":
        chosen = _word_for_each_term(words, policy)
        return cls(
            list(chosen), _centred(encoder.encode(list(chosen.values()) or [""]))[: len(chosen)]
        )

    def sums(self, weights: csr_array) -> np.ndarray:
        """Rows x dimensions, for `weights` that are rows x terms."""
        terms = np.unique(weights.indices)
        return weights[:, terms] @ self.matrix[terms].astype(np.float32)

    def times(self, columns: np.ndarray) -> np.ndarray:
        """Terms x columns, without a float copy of the whole matrix."""
        columns = np.ascontiguousarray(columns, np.float32)
        product = np.empty((len(self.matrix), columns.shape[1]), np.float32)
        for start in range(0, len(product), _ROWS_AT_ONCE):
            span = slice(start, start + _ROWS_AT_ONCE)
            np.matmul(self.matrix[span].astype(np.float32), columns, out=product[span])
        return product

    @cached_property
    def deviation(self) -> float:
        """The typical size of one coordinate. Pairs come last, and are smaller than words."""
        words = self.matrix[: 1 + len(self.matrix) // 2]
        return float(words[:: 1 + len(words) // _SAMPLE].std()) or 1.0


def _word_for_each_term(words: Iterable[str], policy: TermPolicy) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for word in words:
        terms = policy.terms(word)
        if len(terms) == 1 and not is_stop_word(terms[0]):
            chosen.setdefault(terms[0], word)
    return chosen


def _centred(matrix: np.ndarray) -> np.ndarray:
    matrix = unit_vectors(matrix)
    return unit_vectors(matrix - matrix.mean(axis=0))
