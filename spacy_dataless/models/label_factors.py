"""The labels-only table of a large label set, in factors.

A text's similarity to a class is the cosine of their dense vectors, plus a part for the words that
they share. Among thousands of labels that ranks better than concepts do, and needs no full table.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from spacy_dataless.features.weighting import unit_rows, unit_vectors
from spacy_dataless.index.term_vectors import TermVectors
from spacy_dataless.models.factored_table import FactoredTable
from spacy_dataless.models.table import TermSpace
from spacy_dataless.progress import track
from spacy_dataless.ranking import strongest_in_rows


@dataclass(frozen=True)
class SimilarityRule:
    word: float = 0.2  # What the very words add, where they have vectors too,
    lone_word: float = 0.8  # and where they have none.
    against: float = 0.5  # The weight of the vector of the keywords that count against a label.
    # For an index without vectors: the weight of shared concepts, and a class's terms that keep it.
    concepts: float = 0.5
    concept_terms: int = 300
    temperature: float = 16.0  # Turns similarities into logits.
    # Where a text may fit no label, the similarity at which it is as likely to fit one.
    cut: float = 0.5


RULE = SimilarityRule()
_CLASSES_AT_ONCE = 128
_STEPS_PER_DEVIATION = 16  # The resolution of the int8 vectors.


def label_factors(
    space: TermSpace,
    positive: csr_array,
    negative: csr_array,
    dense: Sequence[TermVectors],
    by_concepts: Callable[[csr_array], np.ndarray] | None,
    may_reject: bool,
) -> FactoredTable:
    """The two matrices are classes x terms. `by_concepts` turns such into terms x classes."""
    class_count, term_count = positive.shape
    vectors, unit = _joined(dense, space)
    blank = FactoredTable(
        *(space.vocabulary, space.weights, np.zeros((0, 0)), np.zeros(0), space.is_evidence),
        vectors=vectors,
        unit=unit,
        cells=csr_array((term_count, 0)),
    )
    directions = unit_vectors(blank.embed(positive)[0])
    opposed = np.flatnonzero(np.diff(negative.indptr))
    directions[opposed] -= RULE.against * unit_vectors(blank.embed(negative[opposed])[0])
    worth = np.full(term_count, RULE.lone_word)
    worth[np.flatnonzero(vectors.any(axis=1))] = RULE.word
    words = unit_rows((positive @ diags_array(rarity(positive))).tocsr())
    cells = words @ diags_array(worth) - RULE.lone_word * negative
    if by_concepts is not None and not dense:
        cells += RULE.concepts * _nearest_terms(positive, by_concepts)
    bias = np.full(class_count, -RULE.temperature * RULE.cut * may_reject)
    directions *= RULE.temperature
    return blank.with_factors(directions.T, RULE.temperature * cells.T, bias)


def rarity(classes: csr_array) -> np.ndarray:
    """For each term, from 0 to 1, its inverse frequency among the classes."""
    holders = np.bincount(classes.indices, minlength=classes.shape[1])
    return np.log((classes.shape[0] + 1) / (holders + 0.5)) / np.log(2 * classes.shape[0] + 2)


def _joined(dense: Sequence[TermVectors], space: TermSpace) -> tuple[np.ndarray, float]:
    """Terms x dimensions as int8, and the factor that gives a typical word the length 1."""
    places = [space.vocabulary.places(own.terms) for own in dense]
    if len(dense) == 1 and dense[0].matrix.dtype == np.int8 and isinstance(places[0], slice):
        return dense[0].matrix, 1 / (dense[0].deviation * dense[0].matrix.shape[1] ** 0.5)
    widths = [own.matrix.shape[1] for own in dense]
    joined = np.zeros((len(space.vocabulary), sum(widths)), np.int8)
    for own, rows, end, width in zip(dense, places, np.cumsum(widths), widths, strict=True):
        # Each kind of vector has the same say, whatever its width.
        steps = _STEPS_PER_DEVIATION / own.deviation * (min(widths) / width) ** 0.5
        joined[rows, end - width : end] = np.rint(own.matrix * np.float32(steps)).clip(-127, 127)
    return joined, 1 / (_STEPS_PER_DEVIATION * (len(dense) * min(widths)) ** 0.5) if dense else 1.0


def _nearest_terms(
    positive: csr_array, by_concepts: Callable[[csr_array], np.ndarray]
) -> csr_array:
    blocks, starts = [], range(0, positive.shape[0], _CLASSES_AT_ONCE)
    for start in track(starts, "Compiling labels", unit="blocks", total=len(starts)):
        nearness = csr_array(by_concepts(positive[start : start + _CLASSES_AT_ONCE]).T)
        blocks.append(strongest_in_rows(nearness, RULE.concept_terms))
    nearest = vstack(blocks, format="csr")
    nearest.resize(positive.shape)
    return nearest
