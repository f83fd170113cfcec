"""Nearest label (Chang, Ratinov, Roth and Srikumar 2008), compiled into a table.

A cell says how near a term is to a class, in standard deviations above the nearness of an
average word. It sums three kinds of nearness: shared concepts, dense vectors, the very word. A
label that names a kind of message adds how typical the term is of such messages.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
from scipy.sparse import csr_array, vstack

from spacy_dataless.features.analyzer import TermPolicy, is_stop_word
from spacy_dataless.features.foreign import noticing_other_languages
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.weighting import TEXT_IDF_POWER, unit_rows, unit_vectors
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.index.term_vectors import TermVectors
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.models.decision import Decision, Mode
from spacy_dataless.models.encoder_head import EncoderHead
from spacy_dataless.models.label_factors import label_factors
from spacy_dataless.models.label_terms import LabelTerms, as_matrix, warn_of_unknown_labels
from spacy_dataless.models.table import Table, TermSpace
from spacy_dataless.progress import track


@dataclass(frozen=True)
class NearnessWeights:
    label_idf_power: float = 0.6
    # A short label's stop words and pairs say more than a text's. A taxonomy's "and" does not.
    label_context: float = 1.7
    concept_power: float = 0.75  # Under 1, a few shared concepts count for more.
    concepts: float = 0.3
    concepts_alone: float = 1.2  # Where there are no dense vectors.
    dense: float = 0.67
    sharpening: float = 0.03  # The weight of a dense cell's square, which favours near synonyms.
    # A label whose cosine with the direction of tone is beyond this is about tone, and leans
    # further that way by this multiple of the excess.
    toneless: float = 0.15
    tone: float = 3.0
    # By this power of its strongest term's weight, which spares a topic such as "failed payment".
    tone_focus: float = 4.0
    # A label such as "question" gets this much from a term that is typical of such messages.
    # Terms that are less typical than the floor count against it, which spares topic labels.
    kind: float = 3.0
    kind_floor: float = 0.35
    # A kind and its topic count much the same words twice. Among kinds alone, logits shrink so far.
    among_kinds: float = 0.5
    # What the very word of a label adds. One that the index lacks has nothing else to go by.
    known_word: float = 5.0
    unknown_word: float = 30.0
    word_without_index: float = 6.0
    stop_word: float = 4.0  # Enough to decide only where little else does.
    small_words: float = 0.5  # What is left of a label such as "about us", which has no others.
    against: float = 1.3  # The weight of a label's negative keywords.
    temperature: float = 0.47  # Turns the sum into logits.
    beside_encoder: float = 0.5  # What is left of them when an encoder adds its own.


@dataclass(frozen=True)
class RejectionRule:
    """Where a text may fit no label, near synonyms count for more, and scores start from a cut."""

    sharpening: float = 1 / 15  # The weight of a cell's square,
    dense_sharpening: float = 0.015  # and where dense vectors have had their own.
    lowest_peak: float = 12.0  # A label's best word is raised to this.
    sketch_dimensions: int = 64
    temperature: float = 0.6
    # The best of several classes passes a cut by chance more often than a single one does.
    cut_for_the_best: float = 3.7
    cut_for_each: float = 3.2
    rivalry: float = 0.4  # See `Decision`.
    word_rivalry: float = 1.0  # The same for one word's cells.


NEARNESS, REJECTION = NearnessWeights(), RejectionRule()
_CLASSES_AT_ONCE = 128


@dataclass(frozen=True)
class Knowledge:
    """All that is known about words before any document is seen."""

    policy: TermPolicy
    index: ConceptIndex | None = None
    vectors: Sequence[TermVectors] = ()

    def terms(self) -> Collection[str]:
        """The index's terms, in order, then any others that have vectors."""
        known: dict[str, int] = self.index.ids if self.index else {}
        for vectors in self.vectors:
            known = known | dict.fromkeys(vectors.terms, 0)
        return known

    def dense(self) -> list[TermVectors]:
        if self.index is None or self.index.vectors is None:
            return list(self.vectors)
        return [self.index.vectors, *self.vectors]


def nearest_label(
    labels: LabelSet,
    mode: Mode,
    knowledge: Knowledge,
    encoder: Encoder | None = None,
    warn: bool = True,
    space: tuple[LabelTerms, TermSpace] | None = None,
) -> Classifier:
    """A labels-only classifier. It needs the `encoder`, if given, for every text.

    `space` is the result of `label_space`, for a caller that has it already.
    """
    mode = mode.for_labels(labels)
    label_terms, terms = space or label_space(
        labels, knowledge, Mode() if labels.is_large else mode
    )
    if warn and (known := knowledge.terms()):
        warn_of_unknown_labels(labels, label_terms, known)
    if labels.is_large:
        table = _factored_table(labels, label_terms, terms, knowledge, mode)
    else:
        table = _dense_table(label_terms, terms, knowledge, mode)
    head = None if encoder is None else EncoderHead.of_labels(labels, encoder)
    if head is not None:
        table.scale(NEARNESS.beside_encoder)
    decision = Decision(labels, mode, REJECTION.rivalry, pooled=labels.is_large)
    return Classifier(decision, {TEXT: table}, head)


def label_space(labels: LabelSet, knowledge: Knowledge, mode: Mode) -> tuple[LabelTerms, TermSpace]:
    label_terms = LabelTerms.of(labels, knowledge.policy, knowledge.terms())
    return label_terms, term_space(label_terms, knowledge, mode)


def _dense_table(
    label_terms: LabelTerms, space: TermSpace, knowledge: Knowledge, mode: Mode
) -> Table:
    # Where a text may fit no label, shared words still tell whether it fits any.
    label_terms = label_terms if mode.may_reject else label_terms.distinctive()
    queries = _queries(label_terms, knowledge, space.vocabulary, NEARNESS.label_context)
    rows = _nearness_rows(label_terms, knowledge, space.vocabulary, *queries)
    bias = np.zeros(rows.shape[1])
    if mode.may_reject:
        sharpening = REJECTION.dense_sharpening if knowledge.dense() else REJECTION.sharpening
        _against_none(rows, bias, mode, sharpening)
    else:
        kind_share = _nearest_kinds(knowledge.index, queries[0])[0].mean()
        rows *= NEARNESS.temperature * (1 - NEARNESS.among_kinds * kind_share)
    return Table(space.vocabulary, space.weights, rows, bias, space.is_evidence, space.sketch)


def _factored_table(
    labels: LabelSet, label_terms: LabelTerms, space: TermSpace, knowledge: Knowledge, mode: Mode
) -> Table:
    index = knowledge.index
    queries = _queries(label_terms, knowledge, space.vocabulary, 1)
    by_concepts = None if index is None else partial(_shared_concepts, index)
    return label_factors(labels, space, *queries, knowledge.dense(), by_concepts, mode.may_reject)


def term_space(label_terms: LabelTerms, knowledge: Knowledge, mode: Mode) -> TermSpace:
    """The known terms, and then the labels' others."""
    index, known = knowledge.index, knowledge.terms()
    unknown = [term for term in label_terms.terms() if term not in known]
    policy = knowledge.policy if index is None else noticing_other_languages(index.policy)
    forms, slips = (None, None) if index is None else (index.forms, index.slips)
    policy = replace(policy, skips_addresses=True, skips_markup=True)  # Whatever the index's age.
    vocabulary = Vocabulary(policy, [*known, *unknown], forms=forms, slips=slips)
    weights = _idf(vocabulary, index) ** TEXT_IDF_POWER
    is_evidence = np.ones(len(vocabulary), bool)
    if index is not None:
        is_evidence[len(index.idf) : len(index.all_idf)] = False
    own = set().union(*label_terms.positive, *label_terms.negative)
    for bag in label_terms.positive:
        ids = [vocabulary.ids[term] for term in bag]
        is_evidence[ids] |= not is_evidence[ids].any()  # As for the labels "for" and "against".
    # A term that only helps to make a pair is no evidence.
    idle = [vocabulary.ids[term] for term in unknown if term not in own and " " not in term]
    weights[idle] = is_evidence[idle] = 0
    sketch = _sketch(len(vocabulary), index) if mode.may_reject else None
    return TermSpace(vocabulary, weights, is_evidence, sketch)


def _idf(vocabulary: Vocabulary, index: ConceptIndex | None) -> np.ndarray:
    if index is None:
        return np.ones(len(vocabulary), np.float32)
    others = islice(vocabulary.ids, len(index.all_idf), None)
    rarest = index.idf.max()
    return np.r_[index.all_idf, [1 if is_stop_word(t) else rarest for t in others]].astype("f4")


def _queries(
    label_terms: LabelTerms, knowledge: Knowledge, vocabulary: Vocabulary, context_weight: float
) -> tuple[csr_array, csr_array]:
    """Classes x terms: those for each class, and those against it."""
    weights, ids = _idf(vocabulary, knowledge.index) ** NEARNESS.label_idf_power, vocabulary.ids
    if (index := knowledge.index) is not None:
        weights[len(index.idf) : len(index.all_idf)] *= context_weight
    positive, negative = label_terms.positive, label_terms.negative
    return as_matrix(positive, ids, weights), as_matrix(negative, ids, weights)


def _nearness_rows(
    label_terms: LabelTerms,
    knowledge: Knowledge,
    vocabulary: Vocabulary,
    positive: csr_array,
    negative: csr_array,
) -> np.ndarray:
    known = len(knowledge.terms())
    new_word = NEARNESS.unknown_word if known else NEARNESS.word_without_index
    literal = np.where(np.arange(len(vocabulary)) < known, NEARNESS.known_word, new_word)
    stop_words = filter(is_stop_word, label_terms.terms())
    literal[[vocabulary.ids[term] for term in stop_words]] = NEARNESS.stop_word
    scorer = _Nearness(knowledge, vocabulary, literal)
    rows = np.empty((len(vocabulary), positive.shape[0]), np.float32)
    starts = range(0, rows.shape[1], _CLASSES_AT_ONCE)
    for start in track(starts, "Compiling labels", unit="blocks", total=len(starts)):
        span = slice(start, start + _CLASSES_AT_ONCE)
        block = rows[:, span]
        opposed = np.flatnonzero(np.diff(negative[span].indptr))
        columns = scorer(vstack([positive[span], negative[span][opposed]], format="csr"))
        block[:] = columns[:, : block.shape[1]]
        block[:, opposed] -= NEARNESS.against * columns[:, block.shape[1] :].clip(min=0)
    if knowledge.dense():
        rows[:, [all(map(is_stop_word, bag)) for bag in label_terms.positive]] *= (
            NEARNESS.small_words
        )
    return rows


def label_concepts(index: ConceptIndex, queries: csr_array) -> csr_array:
    """Queries x concepts."""
    queries = queries[:, : len(index.idf)]
    terms = np.unique(queries.indices)
    concepts = queries[:, terms] @ index.postings.rows(terms)
    # A distilled index has flatter rows; squaring favours concepts that match all the terms.
    return unit_rows(concepts if index.vectors is None else concepts.power(2))


def _shared_concepts(index: ConceptIndex, queries: csr_array) -> np.ndarray:
    """The index's terms x queries, from 0 to 1."""
    nearness = index.postings.times(label_concepts(index, queries).T.toarray())
    nearness **= NEARNESS.concept_power
    return nearness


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
            nearness = vectors.times(_directions(vectors, queries[:, places]).T)
            nearness *= 1 + NEARNESS.sharpening * nearness.clip(min=0)
            columns[places] += NEARNESS.dense / len(self._dense) * nearness
        _add_message_kinds(columns, self._index, queries)
        words = queries.tocoo()
        columns[words.col, words.row] += words.data * self._literal[words.col]
        return columns

    def _by_concepts(self, index: ConceptIndex, queries: csr_array) -> np.ndarray:
        nearness = _shared_concepts(index, queries)
        # Without centring, broad labels would take most texts.
        mean = index.mass @ nearness
        nearness -= mean
        deviations = np.sqrt(index.mass @ np.square(nearness))
        weight = NEARNESS.concepts if self._dense else NEARNESS.concepts_alone
        nearness *= weight / np.maximum(deviations, 0.1 * mean + 1e-6)
        return nearness


def _nearest_kinds(index: ConceptIndex | None, queries: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """For each query, how far it names a kind of message, and that kind's direction."""
    if index is None or index.kinds is None or index.vectors is None:
        return np.zeros(queries.shape[0]), np.zeros((queries.shape[0], 0))
    return index.kinds.nearest(unit_vectors(index.vectors.sums(queries[:, : len(index.all_idf)])))


def _add_message_kinds(columns: np.ndarray, index: ConceptIndex | None, queries: csr_array) -> None:
    shares, directions = _nearest_kinds(index, queries)
    if len(chosen := np.flatnonzero(shares)):
        assert index is not None and index.vectors is not None
        cells = index.vectors.times(directions[chosen].T) - NEARNESS.kind_floor
        # Small words say most about the kind, so each term's weight is taken out again.
        cells /= index.all_idf[:, None] ** TEXT_IDF_POWER
        columns[: len(cells), chosen] += NEARNESS.kind * shares[chosen] * cells


def _directions(vectors: TermVectors, queries: csr_array) -> np.ndarray:
    """Queries x dimensions, by which a term's vector gives its nearness in standard deviations."""
    directions = unit_vectors(vectors.sums(queries))
    if vectors.tone is not None:
        cosines = directions @ vectors.tone
        excess = cosines - cosines.clip(-NEARNESS.toneless, NEARNESS.toneless)
        excess *= queries.max(axis=1).toarray() ** NEARNESS.tone_focus
        directions = unit_vectors(directions + NEARNESS.tone * np.outer(excess, vectors.tone))
    if vectors.spread is not None:
        # Or a label along which texts vary most would take more than its share of them.
        usual = np.sqrt(np.average(vectors.spread**2, weights=vectors.spread**2))
        own = np.linalg.norm(directions * vectors.spread, axis=1, keepdims=True)
        directions *= usual / np.where(own > 0, own, 1)
    return directions / vectors.deviation


def _against_none(rows: np.ndarray, bias: np.ndarray, mode: Mode, sharpening: float) -> None:
    """In place: scores that are above zero where a text is about the class."""
    # A small index, or none, gives even a label's own word a low score.
    peak = np.median(rows.max(axis=0))
    for block in np.array_split(rows, 1 + rows.size // 2**20):
        block *= max(1, REJECTION.lowest_peak / peak) if peak > 0 else 1
        block += sharpening * np.square(block.clip(min=0))
        if not mode.exclusive_classes:
            # A word counts less for a class if it is far more about another.
            gaps = block.max(axis=1, keepdims=True) - block
            block -= np.minimum(REJECTION.word_rivalry * gaps, block.clip(min=0))
        block *= REJECTION.temperature
    is_contest = mode.exclusive_classes and len(bias) > 1
    bias -= REJECTION.temperature * (
        REJECTION.cut_for_the_best if is_contest else REJECTION.cut_for_each
    )


def _sketch(term_count: int, index: ConceptIndex | None) -> np.ndarray | None:
    if index is None or index.vectors is None:
        return None
    leading = index.vectors.matrix[:, : REJECTION.sketch_dimensions]  # They are the principal ones.
    sketch = np.zeros((term_count, leading.shape[1]), np.float32)
    sketch[: len(leading)] = leading
    sketch /= np.sqrt(2 * (index.mass @ np.square(sketch[: len(index.mass)])).sum()) or 1
    return sketch
