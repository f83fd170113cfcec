"""One field of the documents, such as their text or title, as weighted terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.models.classifier import check_length
from spacy_dataless.models.table import Table, weights_and_lengths
from spacy_dataless.terms.counting import Vocabulary
from spacy_dataless.terms.merging import MergedTerms, added, renumbered
from spacy_dataless.terms.policy import is_stop_word

_IDF_POWER = 0.45
_STOP_WORD_WEIGHT = 0.5
_MOST_NEW_TERMS = 200_000


@dataclass(frozen=True)
class CountedTexts:
    """Its matrix is over the teacher's terms, then its own `new_terms`."""

    counts: csr_array
    new_terms: list[str]
    spellings: list[str]


def count_texts(known: Vocabulary, texts: Sequence[str]) -> CountedTexts:
    check_length(max(map(len, texts), default=0))
    vocabulary = known.extended(grows=True)
    counts = vocabulary.count(texts)
    return CountedTexts(counts, list(vocabulary.ids)[len(known) :], vocabulary.spellings)


class FieldCounter:
    """Gathers a field's terms, shard by shard."""

    def __init__(self, teacher: Table) -> None:
        self._teacher = teacher
        self._new = MergedTerms()
        self._frequencies = np.zeros(len(teacher.vocabulary), np.int64)
        self._documents = 0

    def __len__(self) -> int:
        return len(self._teacher.vocabulary) + len(self._new)

    def add(self, counted: CountedTexts) -> csr_array:
        """The counts, in ids that hold for all shards."""
        known = len(self._teacher.vocabulary)
        new_ids = known + self._new.add(counted.new_terms, counted.spellings)
        ids = np.concatenate([np.arange(known, dtype=np.int32), new_ids])
        counts = renumbered(counted.counts, ids, len(self))
        self._frequencies = added(self._frequencies, counts.indices)
        self._documents += counts.shape[0]
        return counts

    def finish(self, keep_rare_terms: bool) -> "Field":
        known, terms = len(self._teacher.vocabulary), list(self._new.ids)
        frequencies = self._frequencies[known:]
        # A term of one unlabelled document can teach nothing about another.
        kept = np.flatnonzero(frequencies > (0 if keep_rare_terms else 1)).tolist()
        kept = sorted(kept, key=lambda id_: (-frequencies[id_], terms[id_]))[:_MOST_NEW_TERMS]
        kept.sort(key=lambda id_: is_stop_word(terms[id_]))
        evidence_terms = known + sum(not is_stop_word(terms[id_]) for id_ in kept)
        old_ids = np.concatenate([np.arange(known), known + np.array(kept, int)])
        frequencies = self._frequencies[old_ids]
        weights = np.log((self._documents + 1) / (frequencies + 0.5)) ** _IDF_POWER
        weights[evidence_terms:] *= _STOP_WORD_WEIGHT
        seen = np.flatnonzero(frequencies)
        columns = np.full(len(self), -1, np.int32)
        columns[old_ids[seen]] = np.arange(len(seen))
        vocabulary = self._teacher.vocabulary.extended([terms[id_] for id_ in kept], core=known)
        weights = weights.astype(np.float32)
        reweighting = self._teacher.weights / weights[:known]
        sketch = self._teacher.sketch
        if sketch is not None:
            sketch = np.pad(sketch * reweighting[:, None], ((0, len(kept)), (0, 0)))
        mentions = int(frequencies.sum())
        return Field(
            vocabulary, weights, reweighting, sketch, evidence_terms, seen, columns, mentions
        )


@dataclass(frozen=True, eq=False)
class Field:
    """Training works on the `seen` terms alone; the finished table covers the whole vocabulary."""

    vocabulary: Vocabulary
    weights: np.ndarray
    reweighting: np.ndarray  # For each of the teacher's terms, its weight there over that here.
    sketch: np.ndarray | None
    evidence_terms: int
    seen: np.ndarray
    columns: np.ndarray  # For each id from the counter, its place in `seen`, or -1.
    mentions: int  # Pairs of a document and a term in it.

    def features(self, counts: csr_array) -> csr_array:
        """Documents x seen terms, as the finished table will weigh them."""
        counts = renumbered(counts, self.columns, len(self.seen))
        sketch = None if self.sketch is None else self.sketch[self.seen]
        features, lengths = weights_and_lengths(counts, self.weights[self.seen], sketch)
        features.data /= np.repeat(lengths, np.diff(features.indptr))
        return features

    def evidence(self, features: csr_array) -> np.ndarray:
        return features @ (self.seen < self.evidence_terms).astype(np.float32) > 0

    def table(self, rows: np.ndarray, bias: np.ndarray) -> Table:
        return Table(self.vocabulary, self.weights, rows, bias, self.evidence_terms, self.sketch)
