"""The half of the work that is the same for any labels: from a corpus to its clusters."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np

from spacy_dataless.features.vectorizer import CHARACTERS_AT_ONCE, Vocabulary
from spacy_dataless.grouping import grouped
from spacy_dataless.insight.corpus_words import CorpusWords
from spacy_dataless.insight.discovery.hierarchy import Hierarchy
from spacy_dataless.insight.discovery.projection import Projection
from spacy_dataless.io.documents import Source
from spacy_dataless.models.classifier import TEXT
from spacy_dataless.models.decision import Mode
from spacy_dataless.models.label_table import Knowledge, term_space
from spacy_dataless.models.label_terms import LabelTerms
from spacy_dataless.parallel import open_workers
from spacy_dataless.storage.spill import open_spill
from spacy_dataless.training.dataset import Dataset, Shard
from spacy_dataless.training.documents import unlabelled
from spacy_dataless.training.screening import both_ends

SAMPLED_DOCUMENTS = 8000


@dataclass(frozen=True, eq=False)
class ClusteredCorpus:
    tree: Hierarchy  # Of a sample,
    points: np.ndarray  # which has these points,
    words: CorpusWords  # and these texts, less their boilerplate.
    # For each distinct document: its place in the corpus, its leaf and its cosine with each leaf.
    positions: np.ndarray
    leaf_of: np.ndarray
    cosines: np.ndarray
    set_aside: dict[str, int]  # As in a training record.

    def documents(self, leaves: np.ndarray) -> list[int]:
        """The positions of those in the leaves that are marked, the most typical first."""
        rows = np.flatnonzero(leaves[self.leaf_of])
        typicality = self.cosines[rows] @ (leaves * np.bincount(self.tree.leaf_of)).astype("f4")
        return self.positions[rows[np.argsort(-typicality, kind="stable")]].tolist()


def cluster(
    corpus: Source, knowledge: Knowledge, fields: Sequence[str] = (TEXT,)
) -> ClusteredCorpus | None:
    """None if no text has a known word."""
    with open_spill() as spill, open_workers(1) as workers, ThreadPoolExecutor(1) as threads:
        dataset = Dataset(
            (("\n".join(texts),) for texts in unlabelled(corpus, fields)),
            [TEXT],
            term_space(LabelTerms([], []), knowledge, Mode()),
            _UniformTeacher(),
            example_count=0,
            class_count=1,
            encoder=None,
            spill=spill,
            workers=workers,
            threads=threads,
            may_be_rare=None,
        )
        field = dataset.fields[TEXT]
        sample = dataset.take(
            np.random.default_rng(0).permutation(len(dataset))[:SAMPLED_DOCUMENTS]
        )
        sample = sample.where(sample.usable)
        if not len(sample.documents):
            return None
        project = Projection.fit(sample.features[TEXT], field, knowledge.dense())
        points = project(sample.features[TEXT])
        tree = Hierarchy.of(points)

        def compare(shard: Shard) -> tuple[np.ndarray, np.ndarray]:
            shard = shard.where(shard.usable)
            cosines = project(shard.features[TEXT]) @ tree.centres.T
            return shard.documents, cosines.astype(np.float16)

        documents, cosines = map(np.concatenate, zip(*dataset.map(compare), strict=True))
        texts = [both_ends(text) for (text,) in dataset.texts(sample.documents)]
    leaf_of = cosines.argmax(axis=1)
    leaf_of[documents.searchsorted(sample.documents)] = tree.leaf_of
    own_texts = map(field.vocabulary.without_boilerplate, grouped(texts, len, CHARACTERS_AT_ONCE))
    words = CorpusWords(list(chain.from_iterable(own_texts)), knowledge)
    positions, set_aside = dataset.positions[documents], dataset.findings["set_aside"]
    return ClusteredCorpus(tree, points, words, positions, leaf_of, cosines, set_aside)


class _UniformTeacher:
    """A teacher for which no recurring passage is content, so that none can make a group."""

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        return np.zeros((len(texts), 1))

    def rows(self, vocabulary: Vocabulary, weights: np.ndarray) -> np.ndarray:
        return np.zeros((len(vocabulary), 1), np.float32)
