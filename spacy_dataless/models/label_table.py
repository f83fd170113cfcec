"""Nearest label (Chang, Ratinov, Roth and Srikumar 2008), compiled into a table.

A cell says how near a term is to a class, in standard deviations above the nearness of an
average word. It sums three kinds of nearness: shared concepts, dense vectors, the very word.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.sparse import csr_array, vstack

from spacy_dataless.dense.encoder import Encoder
from spacy_dataless.dense.term_vectors import TermVectors
from spacy_dataless.esa.index import ConceptIndex
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.models.decision import Decision, Mode
from spacy_dataless.models.encoder_head import EncoderHead
from spacy_dataless.models.label_terms import LabelTerms, as_matrix, warn_of_unknown_labels
from spacy_dataless.models.table import Table
from spacy_dataless.progress import track
from spacy_dataless.terms.counting import Vocabulary
from spacy_dataless.terms.foreign import noticing_other_languages
from spacy_dataless.terms.policy import TermPolicy, is_stop_word
from spacy_dataless.terms.weighting import unit_rows, unit_vectors

_TEXT_IDF_POWER, _LABEL_IDF_POWER = 0.5, 0.65
_CONCEPT_POWER = 0.75
_CONCEPT_WEIGHT, _DENSE_WEIGHT = 0.5, 0.67
_CONCEPT_WEIGHT_ALONE = 1.2
_KNOWN_WORD, _UNKNOWN_WORD, _WORD_WITHOUT_INDEX = 2.0, 30.0, 6.0
_STOP_WORD = 4.0  # Enough to decide only where little else does.
_NEGATIVE_WEIGHT = 1.0
_CLASSES_AT_ONCE = 128

_TEMPERATURE = 0.56
# Where a text may fit no label, near synonyms count for more, and scores start from a cut.
_SHARPENING = 1 / 15
_LOWEST_PEAK = 12.0
_SKETCH_DIMENSIONS = 64
_REJECTING_TEMPERATURE = 0.6
_OFF_TOPIC_CUT, _MULTI_LABEL_CUT = 3.9, 3.2
_RIVALRY, _WORD_RIVALRY = 0.4, 2.0

_TABLE_WEIGHT_BESIDE_ENCODER = 0.5


@dataclass(frozen=True)
class Knowledge:
    """All that is known about words before any document is seen."""

    policy: TermPolicy
    index: ConceptIndex | None = None
    vectors: Sequence[TermVectors] = ()

    def terms(self) -> Collection[str]:
        """The index's terms, in order, then any others that have vectors."""
        known: dict[str, int] = self.index.vocabulary.ids if self.index else {}
        for vectors in self.vectors:
            known = known | dict.fromkeys(vectors.terms, 0)
        return known

    def dense(self) -> list[TermVectors]:
        if self.index is None or self.index.vectors is None:
            return list(self.vectors)
        return [TermVectors(self.index.terms, self.index.vectors), *self.vectors]


def nearest_label(
    labels: LabelSet,
    mode: Mode,
    knowledge: Knowledge,
    encoder: Encoder | None = None,
    warn: bool = True,
) -> Classifier:
    """A labels-only classifier. It needs the `encoder`, if given, for every text."""
    mode, table = mode.for_labels(labels), compile_labels(labels, knowledge, warn)
    if mode.may_reject:
        table = _against_none(table, mode, knowledge)
    else:
        table.rows[:] *= _TEMPERATURE
    head = None
    if encoder is not None:
        table.rows[:] *= _TABLE_WEIGHT_BESIDE_ENCODER
        table.bias[:] *= _TABLE_WEIGHT_BESIDE_ENCODER
        head = EncoderHead.of_labels(labels, encoder)
    return Classifier(Decision(labels, mode, _RIVALRY), {TEXT: table}, head)


def compile_labels(labels: LabelSet, knowledge: Knowledge, warn: bool = True) -> Table:
    index = knowledge.index
    known = knowledge.terms()
    label_terms = LabelTerms.of(labels, knowledge.policy, known)
    if known and warn:
        warn_of_unknown_labels(labels, label_terms, known)
    unknown = [term for term in label_terms.terms() if term not in known]
    # A term that only helps to make a pair is no evidence.
    idle = label_terms.unweighted.difference(*label_terms.positive, *label_terms.negative)
    unknown.sort(key=lambda term: term in idle and " " not in term)
    evidence_terms = len(known) + sum(term not in idle or " " in term for term in unknown)
    if index is None:
        vocabulary = Vocabulary(knowledge.policy, [*known, *unknown])
    else:
        more = [*islice(known, len(index.idf), None), *unknown]
        vocabulary = index.vocabulary.extended(more, policy=noticing_other_languages(index.policy))
    idf = np.full(len(vocabulary), index.idf.max() if index else 1, np.float32)
    if index:
        idf[: len(index.idf)] = index.idf
    stop_words = [vocabulary.ids[term] for term in unknown if is_stop_word(term)]
    idf[stop_words] = 1
    idf[evidence_terms:] = 0
    literal = np.full(len(vocabulary), _UNKNOWN_WORD if known else _WORD_WITHOUT_INDEX)
    literal[: len(known)] = _KNOWN_WORD
    literal[stop_words] = _STOP_WORD

    scorer = _Nearness(knowledge, vocabulary, literal)
    label_weights = idf**_LABEL_IDF_POWER
    positive = as_matrix(label_terms.positive, vocabulary.ids, label_weights)
    negative = as_matrix(label_terms.negative, vocabulary.ids, label_weights)
    rows = np.empty((len(vocabulary), positive.shape[0]), np.float32)
    starts = range(0, rows.shape[1], _CLASSES_AT_ONCE)
    for start in track(starts, "Compiling labels", unit="blocks", total=len(starts)):
        span = slice(start, start + _CLASSES_AT_ONCE)
        block = rows[:, span]
        opposed = np.flatnonzero(np.diff(negative[span].indptr))
        columns = scorer(vstack([positive[span], negative[span][opposed]], format="csr"))
        block[:] = columns[:, : block.shape[1]]
        block[:, opposed] -= _NEGATIVE_WEIGHT * columns[:, block.shape[1] :].clip(min=0)
    return Table(vocabulary, idf**_TEXT_IDF_POWER, rows, np.zeros(rows.shape[1]), evidence_terms)


def label_concepts(index: ConceptIndex, queries: csr_array) -> csr_array:
    """Queries x concepts."""
    queries = queries[:, : len(index.idf)]
    terms = np.unique(queries.indices)
    concepts = queries[:, terms] @ index.postings.rows(terms)
    # A distilled index has flatter rows; squaring favours concepts that match all the terms.
    return unit_rows(concepts if index.vectors is None else concepts.power(2))


class _Nearness:
    """Turns queries x terms into terms x queries."""

    def __init__(self, knowledge: Knowledge, vocabulary: Vocabulary, literal: np.ndarray) -> None:
        """`literal` is what each term counts for in a query that holds the very term."""
        self._index, self._size, self._literal = knowledge.index, len(vocabulary), literal
        self._dense = [(vectors, vocabulary.places(vectors.terms)) for vectors in knowledge.dense()]

    def __call__(self, queries: csr_array) -> np.ndarray:
        columns = np.zeros((self._size, queries.shape[0]), np.float32)
        if self._index is not None:
            columns[: len(self._index.idf)] = self._by_concepts(self._index, queries)
        for vectors, places in self._dense:
            directions = unit_vectors(vectors.sums(queries[:, places]))
            weight = _DENSE_WEIGHT / len(self._dense) / vectors.deviation
            nearness = vectors.times(weight * directions.T)
            if self._index is not None and vectors.matrix is self._index.vectors:
                nearness -= self._index.mass @ nearness
            columns[places] += nearness
        words = queries.tocoo()
        columns[words.col, words.row] += words.data * self._literal[words.col]
        return columns

    def _by_concepts(self, index: ConceptIndex, queries: csr_array) -> np.ndarray:
        nearness = index.postings.times(label_concepts(index, queries).T.toarray())
        nearness **= _CONCEPT_POWER
        # Without centring, broad labels would take most texts.
        mean = index.mass @ nearness
        nearness -= mean
        deviations = np.sqrt(index.mass @ np.square(nearness))
        weight = _CONCEPT_WEIGHT if self._dense else _CONCEPT_WEIGHT_ALONE
        nearness *= weight / np.maximum(deviations, 0.1 * mean + 1e-6)
        return nearness


def _against_none(table: Table, mode: Mode, knowledge: Knowledge) -> Table:
    """The table with scores that are above zero where a text is about the class."""
    # A small index, or none, gives even a label's own word a low score.
    peak = np.median(table.rows.max(axis=0))
    for block in np.array_split(table.rows, 1 + table.rows.size // 2**20):
        block *= max(1, _LOWEST_PEAK / peak) if peak > 0 else 1
        block += _SHARPENING * np.square(block.clip(min=0))
        if not mode.exclusive_classes:
            # A word counts less for a class if it is far more about another.
            gaps = block.max(axis=1, keepdims=True) - block
            block -= np.minimum(_WORD_RIVALRY * gaps, block.clip(min=0))
        block *= _REJECTING_TEMPERATURE
    # The best of several classes passes a cut by chance more often than a single one does.
    is_contest = mode.exclusive_classes and len(table.bias) > 1
    cut = _OFF_TOPIC_CUT if is_contest else _MULTI_LABEL_CUT
    index, sketch = knowledge.index, None
    if index is not None and index.vectors is not None:
        # The leading dimensions are the principal ones.
        sketch = np.zeros(
            (len(table.rows), min(_SKETCH_DIMENSIONS, index.vectors.shape[1])), np.float32
        )
        known = sketch[: len(index.idf)]
        known[:] = index.vectors[:, :_SKETCH_DIMENSIONS]
        known -= index.mass @ known
        known /= np.sqrt(2 * (index.mass @ np.square(known)).sum()) or 1
    return replace(table, bias=table.bias - _REJECTING_TEMPERATURE * cut, sketch=sketch)
