"""One field of the documents, such as their text or title, as weighted terms."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.analyzer import STOP_MARK, is_identifier, is_stop_word
from spacy_dataless.features.lookup import hashed
from spacy_dataless.features.merging import MergedTerms, added, renumbered
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.models.table import Table, TermSpace, weights_and_lengths
from spacy_dataless.training.near_copies import signatures
from spacy_dataless.training.stored_texts import encoded_groups


@dataclass(frozen=True)
class TermRule:
    idf_power: float = 0.45
    # Of stop words and pairs, in texts of up to so many terms. In longer ones they show the
    # writer's style more than the class, and their weight falls by this power of the length.
    context_weight: float = 0.5
    short_text_terms: float = 20.0
    length_power: float = 0.6
    # A word that the index lacks is dropped unless this many distinct documents hold it. A rarer
    # one may be a secret, and teaches little.
    fewest_documents: int = 5
    most_new_terms: int = 200_000


RULE = TermRule()

FieldRows = dict[str, tuple[np.ndarray, np.ndarray]]  # A model: the rows and bias for each field.


@dataclass(frozen=True)
class CountedTexts:
    """Its matrix is over the known terms, then its own `new_terms`."""

    counts: csr_array
    new_terms: list[str]
    foreign: np.ndarray
    signatures: np.ndarray


def count_texts(known: Vocabulary, text: np.ndarray) -> CountedTexts:
    """`text` holds encoded texts."""
    vocabulary = known.extended(grows=True)
    blocks, signed = [], []
    for group, count in encoded_groups(text):
        words = vocabulary.read(group)
        blocks.append(vocabulary.count_words(words, count))
        signed.append(signatures(words, count))
    foreign = np.concatenate([block.foreign for block in blocks])
    new_terms = list(islice(vocabulary.ids, len(known), None))
    return CountedTexts(vocabulary.matrix(blocks), new_terms, foreign, np.concatenate(signed))


class FieldCounter:
    """Gathers a field's terms, shard by shard."""

    def __init__(self, space: TermSpace, vocabulary: Vocabulary) -> None:
        self._space, self.vocabulary = space, vocabulary
        self._new = MergedTerms()
        self._frequencies = np.zeros(len(vocabulary), np.int64)
        self._distinct = np.zeros(0, np.int64)
        self._documents = 0

    def __len__(self) -> int:
        return len(self.vocabulary) + len(self._new)

    def renumber(self, counted: CountedTexts) -> csr_array:
        """The counts, in ids that hold for all shards."""
        known = len(self.vocabulary)
        new_ids = known + self._new.add(counted.new_terms, counted.new_terms)
        ids = np.concatenate([np.arange(known, dtype=np.int32), new_ids])
        return renumbered(counted.counts, ids, len(self))

    def add(self, counts: csr_array, are_copies: np.ndarray) -> None:
        """Take in the documents that training keeps. Only examples can be near-copies."""
        self._frequencies = added(self._frequencies, counts.indices)
        self._distinct = added(
            self._distinct, counts.indices[~are_copies.repeat(np.diff(counts.indptr))]
        )
        self._documents += counts.shape[0]

    def finish(self, may_be_rare: Callable[[str], bool] | None) -> "Field":
        known, terms = len(self.vocabulary), list(self._new.ids)
        all_frequencies, distinct = (
            np.pad(counts, (0, len(self) - len(counts)))
            for counts in (self._frequencies, self._distinct)
        )
        frequencies, policy = all_frequencies[known:], self.vocabulary.policy
        common = np.flatnonzero(distinct[known:] >= RULE.fewest_documents).tolist()
        if may_be_rare is not None:
            rare = np.flatnonzero((distinct[known:] < RULE.fewest_documents) & (frequencies > 0))
            common += [n for n in rare.tolist() if may_be_rare(terms[n])]
        # The policy lists the stop words anyway. It marks an overlong word as one too.
        words = [n for n in common if not is_stop_word(terms[n]) and not is_identifier(terms[n])]
        words = sorted(words, key=lambda n: (-frequencies[n], terms[n]))[: RULE.most_new_terms]
        listed = (self._new.ids.get(STOP_MARK + word) for word in sorted(policy.stop_words))
        stop_words = [n for n in listed if n is not None and frequencies[n]]
        # In the order of their hashes, which tells nothing about them.
        hidden = sorted(zip(hashed([terms[n] for n in words]), words, strict=True))
        kept = [n for _, n in hidden] + stop_words
        new_terms = [term for term, _ in hidden] + [terms[n] for n in stop_words]
        is_evidence = np.r_[self._space.is_evidence, np.arange(len(kept)) < len(words)]
        old_ids = np.concatenate([np.arange(known), known + np.array(kept, int)])
        frequencies = all_frequencies[old_ids]
        # An unseen term weighs as one seen once, or new texts would score lower than these do.
        rarities = (max(self._documents, 1) + 1) / (frequencies.clip(min=1) + 0.5)
        weights = np.log(rarities) ** RULE.idf_power
        mentions = int(frequencies.sum())
        length = max(mentions / max(self._documents, 1) / RULE.short_text_terms, 1)
        weights[~is_evidence] *= RULE.context_weight / length**RULE.length_power
        seen = np.flatnonzero(frequencies)
        columns = np.full(len(self), -1, np.int32)
        columns[old_ids[seen]] = np.arange(len(seen))
        vocabulary = self.vocabulary.extended(new_terms, core=known)
        weights = weights.astype(np.float32)
        reweighting = self._space.weights / weights[:known]
        sketch = self._space.sketch
        if sketch is not None:
            sketch = np.pad(sketch * reweighting[:, None], ((0, len(kept)), (0, 0)))
        return Field(vocabulary, weights, reweighting, sketch, is_evidence, seen, columns, mentions)


@dataclass(frozen=True, eq=False)
class Field:
    """Training works on the `seen` terms alone; the finished table covers the whole vocabulary."""

    vocabulary: Vocabulary
    weights: np.ndarray
    reweighting: np.ndarray  # For each term that was known before, its weight then over that here.
    sketch: np.ndarray | None
    is_evidence: np.ndarray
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
        return features @ self.is_evidence[self.seen].astype(np.float32) > 0

    def spread(self, rows: np.ndarray) -> np.ndarray:
        """Rows for the seen terms, among zeros for the rest of the vocabulary."""
        full = np.zeros((len(self.vocabulary), rows.shape[1]), np.float32)
        full[self.seen] = rows
        return full

    def table(self, rows: np.ndarray, bias: np.ndarray) -> Table:
        return Table(self.vocabulary, self.weights, rows, bias, self.is_evidence, self.sketch)
