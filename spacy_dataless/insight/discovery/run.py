"""From a corpus to its named groups."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.errors import DatalessError
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.insight.corpus_words import CorpusWords
from spacy_dataless.insight.discovery.hierarchy import Hierarchy
from spacy_dataless.insight.discovery.naming import group_name
from spacy_dataless.insight.discovery.projection import Projection
from spacy_dataless.insight.discovery.result import Discovery, Group
from spacy_dataless.insight.discovery.selection import Choice, Fit, first_list, missed_clusters
from spacy_dataless.insight.meaning import concept_titles
from spacy_dataless.insight.subject import Subject, component_of, knowledge_of, labels_only
from spacy_dataless.io.documents import Source
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.models.decision import Mode
from spacy_dataless.models.label_table import Knowledge, term_space
from spacy_dataless.models.label_terms import LabelTerms
from spacy_dataless.parallel import open_workers
from spacy_dataless.storage.spill import open_spill
from spacy_dataless.training.dataset import Dataset, Shard
from spacy_dataless.training.documents import unlabelled
from spacy_dataless.training.screening import both_ends

SAMPLED_DOCUMENTS = 8000
_KEYWORDS, _CONCEPTS = 10, 5
_FEWEST_MENTIONS = 2  # Of a word that the index knows, since a group can be three short texts.


def discover(corpus: Source, labels: Subject | None = None, *, groups: int = 10) -> Discovery:
    """Up to so many groups of texts that fit no label, best first; without labels, a first list.

    docs/discovering.md describes the result.
    """
    if not isinstance(groups, int | np.integer) or groups < 1:
        raise DatalessError(f"The number of groups must be 1 or more, not {groups!r}.")
    component = component_of(labels, may_be_empty=True)
    classifier = None
    if component.labels:
        classifier = component.classifier
        # Training spreads a missing label's texts over the others, so the wording is the judge;
        # but names that came from examples may be mere codes.
        if not (classifier.labels.literal and classifier.examples.labels):
            classifier = labels_only(component)
    fields = list(component.classifier.tables) if classifier else [TEXT]
    clustered = cluster(corpus, knowledge_of(component), fields)
    found = clustered.groups(classifier, groups) if clustered else []
    return Discovery(found, classifier.labels.to_mapping() if classifier else {})


@dataclass(frozen=True, eq=False)
class ClusteredCorpus:
    """All that can be worked out before the labels are known."""

    tree: Hierarchy  # Of a sample,
    points: np.ndarray  # which has these points,
    words: CorpusWords  # and these texts, less their boilerplate.
    index: ConceptIndex | None
    # For each distinct document: its place in the corpus, its leaf and its cosine with each leaf.
    positions: np.ndarray
    leaf_of: np.ndarray
    cosines: np.ndarray

    def groups(self, classifier: Classifier | None, most: int) -> list[Group]:
        if classifier is None:
            return self._described(first_list(self.tree, most), ())
        labels, fit = classifier.labels, Fit.of(classifier, self.words.texts)
        chosen = missed_clusters(self.tree, self.points, fit, len(labels.classes), most)
        if labels.complements:  # "Spam" and "not spam" leave nothing out.
            chosen = [each._replace(confident=False) for each in chosen]
        return self._described(chosen, labels.names)

    def _described(self, chosen: list[Choice], label_names: Sequence[str]) -> list[Group]:
        """Those that have words of their own."""
        if not chosen:
            return []
        leaves = self.tree.clusters[[each.cluster for each in chosen]]
        members = leaves[:, self.tree.leaf_of]
        telling = self.words.telling(
            csr_array(members.T, dtype=np.float32), _KEYWORDS, fewest_mentions=_FEWEST_MENTIONS
        )
        taken, found = {name.casefold() for name in label_names}, []
        for choice, own, rows, keywords in zip(chosen, leaves, members, telling, strict=True):
            if not keywords:
                continue
            shuffled = np.random.default_rng(0).permutation(np.flatnonzero(rows))
            texts = [self.words.texts[row] for row in shuffled]
            name = group_name(keywords, texts, self.words.vocabulary.policy, taken)
            taken.add(name.casefold())
            label = LabelSet({"group": keywords}, literal=True)
            (concepts,) = concept_titles(label, self.index, _CONCEPTS)
            documents = self._documents(own)
            share = len(documents) / len(self.positions)
            found.append(Group(name, keywords, concepts, choice.confident, share, documents))
        return found

    def _documents(self, leaves: np.ndarray) -> list[int]:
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
            _NoOpinion(),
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
    words = CorpusWords(field.vocabulary.without_boilerplate(texts), knowledge)
    positions = dataset.positions[documents]
    return ClusteredCorpus(tree, points, words, knowledge.index, positions, leaf_of, cosines)


class _NoOpinion:
    """A teacher for which no recurring passage is content, so that none can make a group."""

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        return np.zeros((len(texts), 1))

    def rows(self, vocabulary: Vocabulary, weights: np.ndarray) -> np.ndarray:
        return np.zeros((len(vocabulary), 1), np.float32)
