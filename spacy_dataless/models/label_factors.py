"""The labels-only table of a large label set, in factors.

A text's similarity to a class is the cosine of their dense vectors, plus a part for the words that
they share. Among thousands of labels that ranks better than concepts do, and needs no full table.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from spacy_dataless.features.weighting import unit_rows, unit_vectors
from spacy_dataless.index.term_vectors import TermVectors
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.factored_table import FactoredTable
from spacy_dataless.models.table import TermSpace
from spacy_dataless.progress import track
from spacy_dataless.ranking import strongest_in_rows


@dataclass(frozen=True)
class SimilarityRule:
    word: float = 0.25  # What the very words add, where they have vectors too,
    lone_word: float = 0.8  # and where they have none.
    # A word that starts with the same letters, as "welder" and "welding" do, adds this multiple of
    # their cosine beyond a floor.
    relative: float = 0.35
    relative_letters: int = 4
    relative_floor: float = 0.3
    rarity_power: float = 0.2  # In a class's vector, words that many classes share count for less.
    small_words: float = 0.5  # The weight of a label's stop words, such as "all other".
    # A text names only one of the things that a label lists, so the log of their number is added.
    listing: float = 0.035
    most_listed: int = 4
    # Likewise where its words point different ways: the log of what their sum loses in length.
    breadth: float = 0.1
    # A class among many like it would take too many texts (Conneau et al. 2018). It loses this part
    # of its mean cosine with the nearest hundredth of the classes.
    crowding: float = 0.18
    against: float = 0.5  # The weight of the vector of the keywords that count against a label.
    # For an index without vectors: the weight of shared concepts, and a class's terms that keep it.
    concepts: float = 0.5
    concept_terms: int = 300
    temperature: float = 16.0  # Turns similarities into logits.
    # Where a text may fit no label, the similarity at which it is as likely to fit one.
    cut: float = 0.5


RULE = SimilarityRule()
_CLASSES_AT_ONCE, _COMPARED_CLASSES = 128, 1500
_BETWEEN_ITEMS = re.compile(r",? (?:and|or|&|und|oder|et|ou|y|и|или) |[,/;、，]")
_STEPS_PER_DEVIATION = 16  # The resolution of the int8 vectors.


def label_factors(
    labels: LabelSet,
    space: TermSpace,
    positive: csr_array,
    negative: csr_array,
    dense: Sequence[TermVectors],
    by_concepts: Callable[[csr_array], np.ndarray] | None,
    may_reject: bool,
) -> FactoredTable:
    """The two matrices are classes x terms. `by_concepts` turns such into terms x classes."""
    term_count = positive.shape[1]
    vectors, unit = _joined(dense, space)
    blank = FactoredTable(
        *(space.vocabulary, space.weights, np.zeros((0, 0)), np.zeros(0), space.is_evidence),
        vectors=vectors,
        unit=unit,
        cells=csr_array((term_count, 0)),
    )
    positive = (positive @ diags_array(np.where(space.is_evidence, 1, RULE.small_words))).tocsr()
    rarities = rarity(positive)
    bags = unit_rows((positive @ diags_array(rarities**RULE.rarity_power)).tocsr())
    sums = blank.embed(bags)[0]
    directions = unit_vectors(sums)
    bias = _bias(directions, _breadths(bags, sums / unit, vectors), labels)
    opposed = np.flatnonzero(np.diff(negative.indptr))
    directions[opposed] -= RULE.against * unit_vectors(blank.embed(negative[opposed])[0])
    worth = np.full(term_count, RULE.lone_word)
    worth[np.flatnonzero(vectors.any(axis=1))] = RULE.word
    words = unit_rows((positive @ diags_array(rarities)).tocsr())
    cells = words @ diags_array(worth) - RULE.lone_word * negative
    cells += words @ _relatives(np.unique(words.indices), list(space.vocabulary.ids), vectors)
    if by_concepts is not None and not dense:
        cells += RULE.concepts * _nearest_terms(positive, by_concepts)
    bias = RULE.temperature * (bias - RULE.cut * may_reject)
    directions *= RULE.temperature
    return blank.with_factors(directions.T, RULE.temperature * cells.T, bias)


def _breadths(bags: csr_array, sums: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For each class, its words' lengths end to end, over the length of their sum."""
    used = np.unique(bags.indices[bags.indices < len(vectors)])
    lengths = np.linalg.norm(vectors[used].astype(np.float32), axis=1)
    return bags[:, used] @ lengths / np.linalg.norm(sums, axis=1).clip(1e-9)


def _bias(directions: np.ndarray, breadths: np.ndarray, labels: LabelSet) -> np.ndarray:
    """For each class that has a direction. Their mean is zero."""
    bias, known = np.zeros(len(directions)), np.flatnonzero(directions.any(axis=1))
    if len(known) < 3:
        return bias
    others = directions[known[:: 1 + len(known) // _COMPARED_CLASSES]].T
    nearest = 2 + others.shape[1] // 100
    for some in np.array_split(known, 1 + len(known) // _COMPARED_CLASSES):
        cosines = np.partition(directions[some] @ others, -nearest, axis=1)[:, -nearest:]
        # The very nearest may be the class itself.
        bias[some] = -RULE.crowding * (cosines.sum(axis=1) - cosines.max(axis=1)) / (nearest - 1)
    listed = [len(_BETWEEN_ITEMS.split(", ".join(labels.classes[n].keywords))) for n in known]
    bias[known] += RULE.listing * np.log(np.minimum(listed, RULE.most_listed))
    bias[known] += RULE.breadth * np.log(breadths[known])
    bias[known] -= bias[known].mean()
    return bias


def _relatives(wanted: np.ndarray, terms: list[str], vectors: np.ndarray) -> csr_array:
    """Terms x terms: for each of the `wanted`, what the other words of its family add."""
    families: dict[str, list[int]] = {}
    for number, term in enumerate(terms[: len(vectors)] if vectors.size else ()):
        if len(term) >= RULE.relative_letters and term.isalpha():
            families.setdefault(term[: RULE.relative_letters], []).append(number)
    is_wanted = np.zeros(len(terms), bool)
    is_wanted[wanted] = True
    rows, columns, values = [np.empty(0, int)], [np.empty(0, int)], [np.empty(0)]
    for start in sorted(families.keys() & {terms[n][: RULE.relative_letters] for n in wanted}):
        family = np.array(families[start])
        own, is_own = unit_vectors(vectors[family].astype(np.float32)), is_wanted[family]
        excess = own[is_own] @ own.T - RULE.relative_floor
        row, column = np.nonzero((excess > 0) & (family[is_own, None] != family))
        rows.append(family[is_own][row])
        columns.append(family[column])
        values.append(RULE.relative * excess[row, column])
    places = np.concatenate(rows), np.concatenate(columns)
    return csr_array((np.concatenate(values), places), shape=(len(terms), len(terms)))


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
